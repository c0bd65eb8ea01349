/* Passwords: where they come from, and keeping them out of what is shown. */
#pragma once

#include <glib.h>

/* `text` with each URI cut down to its scheme and host, since cameras take passwords in every other
 * part. */
char *gst_oasis_without_secrets(const char *text);

/* The same for one URI as it was typed, which may have spaces. */
char *gst_oasis_uri_without_secrets(const char *uri);

/* Escapes what no URI may hold, such as a space, which would hide in a message where it ends. */
char *gst_oasis_escape_uri(const char *uri);

/* The first line of a file, as any editor saves it. */
char *gst_oasis_read_password(const char *path, GError **error);
