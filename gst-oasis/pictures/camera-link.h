/* One connection to a camera, from its URI to decoded frames. It is a pipeline of its own, so that
 * its failures and its end reach nothing else. */
#pragma once

#include <gst/gst.h>

typedef struct {
    char *uri;             /* without the next two, so that GStreamer's logs do not quote them */
    char *user, *password; /* or NULL */
    guint latency_ms;
} GstOasisCamera;

/* `password_file` may be NULL. */
gboolean gst_oasis_camera_init(GstOasisCamera *camera, const char *uri, const char *password_file,
                               GError **error);
void gst_oasis_camera_clear(GstOasisCamera *camera);

typedef struct GstOasisLink GstOasisLink;

/* Does not wait for the camera. `camera` must outlive the link. */
GstOasisLink *gst_oasis_link_new(const GstOasisCamera *camera, GError **error);
void gst_oasis_link_free(GstOasisLink *link);

/* Waits for a GstSample or a GstEvent. Returns NULL after `timeout`, or with `error` when the
 * connection is over. The end of the stream is G_IO_ERROR_CLOSED. */
GstMiniObject *gst_oasis_link_pull(GstOasisLink *link, GstClockTime timeout, GError **error);

/* The rest is known after the first sample. */

/* A live source does not wait: frames that are not pulled in time give way to newer ones. */
gboolean gst_oasis_link_is_live(GstOasisLink *link);

/* Whether it is a recording of a known length, even if it is played live. */
gboolean gst_oasis_link_has_end(GstOasisLink *link);

GstClockTime gst_oasis_link_latency(GstOasisLink *link);

/* The clock of the samples' running times, or none. */
GstClockTime gst_oasis_link_now(GstOasisLink *link);
