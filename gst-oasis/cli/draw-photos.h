/* --draw, for photos. */
#pragma once

#include "drawing/painter.h"

#include <gdk-pixbuf/gdk-pixbuf.h>

/* The file to save each of `photos` as, given the flag's value. Makes the folder, if it names one.
 * Both lists end in NULL. */
GStrv plan_drawings(const char *out, char *const *photos, GError **error);

/* Draws on `photo`, and saves it as a file of the plan. */
gboolean save_drawing(GstOasisPainter *painter, GdkPixbuf *photo, const GArray *marks,
                      const char *path, GError **error);
