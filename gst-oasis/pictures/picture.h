/* A video buffer as the engine's picture, without a copy. */
#pragma once

#include <gst/video/video.h>
#include <oasis/oasis.h>

/* All the video that gst_oasis_picture_map() takes. */
GstCaps *gst_oasis_picture_caps(void);

/* Maps `buffer`, and leaves it writable for metadata. The picture's crop is always
 * filled in. On success, the pixels last until gst_video_frame_unmap(frame). */
gboolean gst_oasis_picture_map(OasisPicture *picture, GstVideoFrame *frame, GstBuffer *buffer,
                               GstMapFlags access, const GstVideoInfo *info,
                               GstVideoOrientationMethod orientation, GError **error);

/* The width of a mapped picture over its height, unsquashed but not turned. */
double gst_oasis_picture_aspect(const OasisPicture *picture);

GstVideoOrientationMethod gst_oasis_video_orientation(OasisOrientation orientation);
gboolean gst_oasis_orientation_swaps_axes(OasisOrientation orientation);
