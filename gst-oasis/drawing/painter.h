/* Draws marks on pixels, for the overlay and for the command line. Needs no gst_init(). */
#pragma once

#include "marks.h"

#include <gst/video/video.h>

/* Holds the fonts, which are slow to find. For one thread at a time. */
typedef struct GstOasisPainter GstOasisPainter;

GstOasisPainter *gst_oasis_painter_new(void);
void gst_oasis_painter_free(GstOasisPainter *painter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GstOasisPainter, gst_oasis_painter_free)

/* Draws within `area` of `frame`, which is where the picture lies. Labels come out upright and
 * unsquashed for a viewer who applies `orientation` and the frame's pixel aspect ratio. */
gboolean gst_oasis_painter_draw(GstOasisPainter *painter, const GArray *marks, GstVideoFrame *frame,
                                OasisRect area, OasisOrientation orientation, GError **error);
