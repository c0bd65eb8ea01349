#include "recorder.h"

#include "draft.h"
#include "elements.h"
#include "metadata/result-meta.h"
#include "pictures/picture.h"

#include <math.h>

/* The frame is turned after the drawing, since results are on the axes of the stored frame. */
#define PIPELINE                                                                                   \
    "videoconvert name=first ! video/x-raw,format=I420,colorimetry=bt709,chroma-site=mpeg2 ! "     \
    "oasisoverlay ! videoflip name=turn ! videoscale ! capsfilter name=size ! %s ! "               \
    "filesink name=file async=false"
#define H264 "x264enc speed-preset=veryfast pass=qual quantizer=21 vbv-buf-capacity=0 ! "

#define H264_MIN_SIDE 16
#define USUAL_DURATION (GST_SECOND / 25)

static const struct {
    const char *extension, *encoder;
} formats[] = {
    {".mp4", H264 "mp4mux"},
    {".mov", H264 "qtmux"},
    {".mkv", H264 "matroskamux"},
    {".webm", "vp8enc deadline=1 max-quantizer=20 ! webmmux"},
};

struct Recorder {
    Draft draft;
    GstElement *pipeline;
    GstPad *feed;
    gboolean begun, failed;
    GstCaps *caps; /* of the last frame, as it came */
    GstVideoInfo first;
    GstClockTime last_pts, position; /* of the last frame: in the input, and in the file */
};

static const char *encoder_for(const char *path, GError **error)
{
    for (guint i = 0; i < G_N_ELEMENTS(formats); i++)
        if (has_extension(path, formats[i].extension))
            return formats[i].encoder;
    refuse_draw(error, "takes a .mp4, .mov, .mkv or .webm file, not \"%s\"", path);
    return NULL;
}

static void set(const Recorder *recorder, const char *element, const char *property, ...)
{
    g_autoptr(GstElement) found = gst_bin_get_by_name(GST_BIN(recorder->pipeline), element);
    va_list values;
    va_start(values, property);
    g_object_set_valist(G_OBJECT(found), property, values);
    va_end(values);
}

Recorder *recorder_new(const char *path, char *input, GError **error)
{
    g_autoptr(Recorder) recorder = g_new0(Recorder, 1);
    const char *encoder = encoder_for(path, error);
    if (!encoder ||
        !check_inputs_are_spared((char *[]){input, NULL}, (char *[]){(char *)path, NULL}, "draw",
                                 error) ||
        !draft_begin(&recorder->draft, path, error))
        return NULL;

    g_autofree char *description = g_strdup_printf(PIPELINE, encoder);
    g_autoptr(GError) cause = NULL;
    GstElement *pipeline =
        gst_parse_launch_full(description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &cause);
    if (!pipeline) {
        draft_fail(&recorder->draft, cause->message, error);
        return NULL;
    }
    recorder->pipeline = gst_object_ref_sink(pipeline);
    set(recorder, "file", "location", recorder->draft.temporary, NULL);

    g_autoptr(GstElement) first = gst_bin_get_by_name(GST_BIN(pipeline), "first");
    g_autoptr(GstPad) sink = gst_element_get_static_pad(first, "sink");
    recorder->feed = gst_object_ref_sink(gst_pad_new("feed", GST_PAD_SRC));
    gst_pad_link_full(recorder->feed, sink, GST_PAD_LINK_CHECK_NOTHING);
    gst_pad_set_active(recorder->feed, TRUE);

    /* A failure to start shows at the first frame. */
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    return g_steal_pointer(&recorder);
}

static int encodable(double side)
{
    return GST_ROUND_UP_2((int)round(fmax(side, H264_MIN_SIDE)));
}

/* Muxers take one size, and not every player turns or unsquashes. */
static void fix_shape(const Recorder *recorder, const GstOasisResultMeta *result)
{
    int height = encodable(recorder->first.height);
    int width = encodable(recorder->first.height * result->aspect);
    gboolean swaps = gst_oasis_orientation_swaps_axes(result->orientation);
    g_autoptr(GstCaps) caps = gst_caps_new_simple(
        "video/x-raw", "width", G_TYPE_INT, swaps ? height : width, "height", G_TYPE_INT,
        swaps ? width : height, "pixel-aspect-ratio", GST_TYPE_FRACTION, 1, 1, NULL);
    set(recorder, "size", "caps", caps, NULL);
    set(recorder, "turn", "video-direction", gst_oasis_video_orientation(result->orientation),
        NULL);
}

/* Leaves out what a muxer would refuse to see change. */
static void send_caps(Recorder *recorder, GstCaps *caps)
{
    gst_caps_replace(&recorder->caps, caps);
    g_autoptr(GstCaps) steady = gst_caps_copy(caps);
    gst_caps_set_simple(steady, "framerate", GST_TYPE_FRACTION, recorder->first.fps_n,
                        recorder->first.fps_d, "interlace-mode", G_TYPE_STRING, "progressive",
                        NULL);
    gst_pad_push_event(recorder->feed, gst_event_new_caps(steady));
}

static void begin(Recorder *recorder, GstBuffer *buffer, GstCaps *caps)
{
    gst_video_info_from_caps(&recorder->first, caps);
    fix_shape(recorder, gst_oasis_result_meta_next(buffer, &(gpointer){NULL}));

    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    gst_pad_push_event(recorder->feed, gst_event_new_stream_start("drawn"));
    send_caps(recorder, caps);
    gst_pad_push_event(recorder->feed, gst_event_new_segment(&segment));
    recorder->begun = TRUE;
}

/* The file's time starts at zero and only goes forward, whatever the input's does. */
static GstBuffer *restamp(Recorder *recorder, GstBuffer *buffer)
{
    GstClockTime pts = GST_BUFFER_PTS(buffer), duration = GST_BUFFER_DURATION(buffer);
    if (!GST_CLOCK_TIME_IS_VALID(duration) || duration == 0)
        duration = USUAL_DURATION;
    if (recorder->begun) {
        gboolean advances = GST_CLOCK_TIME_IS_VALID(pts) && pts > recorder->last_pts;
        recorder->position += advances ? pts - recorder->last_pts : duration;
    }
    recorder->last_pts = pts;

    GstBuffer *copy = gst_buffer_copy(buffer);
    GST_BUFFER_PTS(copy) = recorder->position;
    GST_BUFFER_DTS(copy) = GST_CLOCK_TIME_NONE;
    GST_BUFFER_DURATION(copy) = duration;
    return copy;
}

gboolean recorder_add(Recorder *recorder, GstBuffer *buffer, GstCaps *caps)
{
    if (recorder->failed)
        return FALSE;
    if (!recorder->begun && !gst_oasis_result_meta_next(buffer, &(gpointer){NULL}))
        return TRUE;

    GstBuffer *frame = restamp(recorder, buffer);
    if (!recorder->begun)
        begin(recorder, buffer, caps);
    else if (caps != recorder->caps)
        send_caps(recorder, caps);
    recorder->failed = gst_pad_push(recorder->feed, frame) != GST_FLOW_OK;
    return !recorder->failed;
}

gboolean recorder_finish(Recorder *recorder, GError **error)
{
    if (!recorder->begun)
        return TRUE;

    gboolean is_ending =
        !recorder->failed && gst_pad_push_event(recorder->feed, gst_event_new_eos());
    g_autoptr(GstMessage) message = gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(recorder->pipeline),
                                                               is_ending ? GST_CLOCK_TIME_NONE : 0,
                                                               GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
    if (!message)
        return draft_fail(&recorder->draft, "the encoder does not take this video", error);
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
        g_autofree char *cause = gst_oasis_explain_error(message);
        return draft_fail(&recorder->draft, cause, error);
    }
    gst_element_set_state(recorder->pipeline, GST_STATE_NULL);
    return draft_commit(&recorder->draft, error);
}

void recorder_free(Recorder *recorder)
{
    if (recorder->pipeline)
        gst_element_set_state(recorder->pipeline, GST_STATE_NULL);
    gst_clear_object(&recorder->pipeline);
    gst_clear_object(&recorder->feed);
    gst_clear_caps(&recorder->caps);
    draft_clear(&recorder->draft);
    g_free(recorder);
}
