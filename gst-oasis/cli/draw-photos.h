/* --draw, for photos. */
#pragma once

#include "album.h"
#include "drawing/painter.h"

#include <gdk-pixbuf/gdk-pixbuf.h>

/* The file to save each photo as, given the flag's value. Makes the folders, if it names one. */
GStrv plan_drawings(const char *out, const Album *album, GError **error);

/* Draws on `photo`, and saves it as a file of the plan. */
gboolean save_drawing(GstOasisPainter *painter, GdkPixbuf *photo, const GArray *marks,
                      const char *path, GError **error);
