/* Photo files, as people have them. Needs no gst_init(). */
#pragma once

#include <gdk-pixbuf/gdk-pixbuf.h>

/* The photo as 8-bit RGB without alpha: upright, and on white where it was transparent. Fails with
 * OASIS_ERROR_IMAGE. */
GdkPixbuf *gst_oasis_photo_load(const char *path, GError **error);
