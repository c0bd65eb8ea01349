/* Objects as upstream's GstAnalytics metadata. On a GStreamer without it, this does nothing. */
#pragma once

#include <gst/gst.h>
#include <oasis/oasis.h>

/* `box` is the object's, and `crop` the picture's, in the buffer's pixels. */
void gst_oasis_analytics_add(GstBuffer *buffer, const OasisObject *object, OasisRect box,
                             OasisRect crop);
