#pragma once

#include <gst/base/gstbasetransform.h>

/* When a live source captured `buffer`, in nanoseconds since 1970: by the camera's own clock where
 * the buffer has its reference timestamp, and otherwise by this machine's. */
GstClockTime gst_oasis_frame_time(GstBaseTransform *transform, GstBuffer *buffer);
