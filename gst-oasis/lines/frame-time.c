#include "lines/frame-time.h"

#define NTP_TO_UNIX (G_GUINT64_CONSTANT(2208988800) * GST_SECOND) /* from 1900 to 1970 */

static GstClockTime camera_time(GstBuffer *buffer)
{
    gpointer state = NULL;
    GstMeta *meta;

    while ((meta = gst_buffer_iterate_meta_filtered(buffer, &state,
                                                    GST_REFERENCE_TIMESTAMP_META_API_TYPE))) {
        const GstReferenceTimestampMeta *stamp = (GstReferenceTimestampMeta *)meta;
        const GstStructure *clock = gst_caps_get_structure(stamp->reference, 0);
        if (gst_structure_has_name(clock, "timestamp/x-unix"))
            return stamp->timestamp;
        if (gst_structure_has_name(clock, "timestamp/x-ntp") && stamp->timestamp >= NTP_TO_UNIX)
            return stamp->timestamp - NTP_TO_UNIX;
    }
    return GST_CLOCK_TIME_NONE;
}

/* How long the frame has been on its way through the pipeline; 0 if that cannot be told. */
static GstClockTime frame_age(GstBaseTransform *transform, GstBuffer *buffer)
{
    if (transform->segment.format != GST_FORMAT_TIME)
        return 0;
    GstClockTime now = gst_element_get_current_running_time(GST_ELEMENT(transform));
    GstClockTime captured =
        gst_segment_to_running_time(&transform->segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer));
    return GST_CLOCK_TIME_IS_VALID(now) && captured < now ? now - captured : 0;
}

GstClockTime gst_oasis_frame_time(GstBaseTransform *transform, GstBuffer *buffer)
{
    GstClockTime time = camera_time(buffer);
    if (GST_CLOCK_TIME_IS_VALID(time))
        return time;
    return g_get_real_time() * GST_USECOND - frame_age(transform, buffer);
}
