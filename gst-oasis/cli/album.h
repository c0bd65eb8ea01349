/* The photos that a command's operands stand for. A folder stands for all those under it. */
#pragma once

#include <glib.h>

typedef struct {
    GStrv paths;
    GStrv names; /* each photo's path within its folder operand, or else its own name */
    gboolean has_folder;
} Album;

/* `left_out` is a subfolder not to enter, or NULL. A folder that cannot be read, or an operand
 * that holds no photo, is listed itself, so that it gets an error in its place. */
Album album_list(char *const *operands, const char *left_out);

void album_clear(Album *album);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Album, album_clear)
