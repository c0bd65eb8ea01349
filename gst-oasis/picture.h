/* A video buffer as the engine's picture, without a copy. */
#pragma once

#include <gst/video/video.h>
#include <oasis/oasis.h>

/* All the video that gst_oasis_picture_map() takes. */
GstCaps *gst_oasis_picture_caps(void);

/* Maps `buffer` for reading, and leaves it writable for metadata. The picture's crop is always
 * filled in. On success, the pixels last until gst_video_frame_unmap(frame). */
gboolean gst_oasis_picture_map(OasisPicture *picture, GstVideoFrame *frame, GstBuffer *buffer,
                               const GstVideoInfo *info, GstVideoOrientationMethod orientation,
                               GError **error);
