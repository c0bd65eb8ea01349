/* oasiscamerasrc: a camera's decoded frames as one stream, however often the camera drops.
 *
 *   gst-launch-1.0 -q oasiscamerasrc uri=rtsp://192.0.2.7/stream ! videoconvert ! \
 *       oasisdescribe location=- ! fakesink
 */
#include "common/retry.h"
#include "common/secrets.h"
#include "elements.h"
#include "pictures/camera-link.h"

#include <gio/gio.h>
#include <gst/base/gstpushsrc.h>

#define LOOK_UP_EVERY (20 * GST_MSECOND) /* from a wait, for a stop or a failure */
/* For a first frame, on top of the timeout: rtspsrc tries UDP for five seconds before TCP. */
#define TIME_TO_CONNECT (6 * GST_SECOND)

enum {
    PROP_URI = 1,
    PROP_PASSWORD_FILE,
    PROP_TIMEOUT,
    PROP_WAIT,
    PROP_LATENCY,
    N_PROPERTIES
};

G_DECLARE_FINAL_TYPE(GstOasisCameraSrc, gst_oasis_camera_src, GST, OASIS_CAMERA_SRC, GstPushSrc)

struct _GstOasisCameraSrc {
    GstPushSrc parent;
    GCancellable *unlocked;

    /* Under the object lock. */
    GValue values[N_PROPERTIES];
    gboolean is_recording;
    GstClockTime latency;

    /* The streaming thread's. */
    struct Run {
        GstOasisCamera camera;
        GstClockTime timeout;
        gboolean retries;
        GstOasisRetry retry;
        gboolean is_endless; /* for good: a camera that is booting may serve a still picture */
        GstOasisLink *link;
        gboolean link_works;
        GstClockTimeDiff offset; /* from the link's running time to ours */
        GstClockTime last_pts;
    } run;
};

G_DEFINE_TYPE(GstOasisCameraSrc, gst_oasis_camera_src, GST_TYPE_PUSH_SRC)
GST_ELEMENT_REGISTER_DEFINE(oasiscamerasrc, "oasiscamerasrc", GST_RANK_NONE,
                            gst_oasis_camera_src_get_type())

static GstStaticPadTemplate src_template =
    GST_STATIC_PAD_TEMPLATE("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS("video/x-raw"));
static GParamSpec *properties[N_PROPERTIES];

static void set_property(GObject *self, guint id, const GValue *value, GParamSpec *spec)
{
    GST_OBJECT_LOCK(self);
    g_value_copy(value, &GST_OASIS_CAMERA_SRC(self)->values[id]);
    GST_OBJECT_UNLOCK(self);
}

static void get_property(GObject *self, guint id, GValue *value, GParamSpec *spec)
{
    GST_OBJECT_LOCK(self);
    g_value_copy(&GST_OASIS_CAMERA_SRC(self)->values[id], value);
    GST_OBJECT_UNLOCK(self);
    if (id == PROP_URI && g_value_get_string(value)) /* graph dumps print what they can read */
        g_value_take_string(value, gst_oasis_uri_without_secrets(g_value_get_string(value)));
}

static gboolean stop(GstBaseSrc *source)
{
    struct Run *run = &GST_OASIS_CAMERA_SRC(source)->run;
    g_clear_pointer(&run->link, gst_oasis_link_free);
    gst_oasis_camera_clear(&run->camera);
    return TRUE;
}

static gboolean start(GstBaseSrc *source)
{
    GstOasisCameraSrc *self = GST_OASIS_CAMERA_SRC(source);

    GST_OBJECT_LOCK(self);
    g_autofree char *uri = g_value_dup_string(&self->values[PROP_URI]);
    g_autofree char *password_file = g_value_dup_string(&self->values[PROP_PASSWORD_FILE]);
    self->is_recording = FALSE;
    self->run = (struct Run){
        .camera.latency_ms = g_value_get_uint(&self->values[PROP_LATENCY]),
        .timeout = g_value_get_double(&self->values[PROP_TIMEOUT]) * GST_SECOND,
        .retries = g_value_get_boolean(&self->values[PROP_WAIT]),
    };
    GST_OBJECT_UNLOCK(self);

    g_autoptr(GError) error = NULL;
    if (gst_oasis_camera_init(&self->run.camera, uri, password_file, &error))
        return TRUE;
    gst_oasis_post_error(GST_ELEMENT(self), error);
    stop(source);
    return FALSE;
}

static void report(GstOasisCameraSrc *self, GstMessageType type, const char *text)
{
    gst_oasis_report(GST_ELEMENT(self), type, GST_RESOURCE_ERROR_READ, self->run.camera.uri, text);
}

static void pass_orientation_on(GstOasisCameraSrc *self, GstEvent *taken)
{
    g_autoptr(GstEvent) event = taken;
    GstTagList *tags;
    g_autofree char *turn = NULL;
    if (GST_EVENT_TYPE(event) != GST_EVENT_TAG)
        return;
    gst_event_parse_tag(event, &tags);
    /* Not gst_element_send_event(): it takes the state lock, which a stop holds while it waits for
     * this thread. */
    if (gst_tag_list_get_string(tags, GST_TAG_IMAGE_ORIENTATION, &turn))
        GST_ELEMENT_GET_CLASS(self)->send_event(
            GST_ELEMENT(self),
            gst_event_new_tag(gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION, turn, NULL)));
}

/* The link's next frame. NULL without an error when the element is unlocked. */
static GstSample *receive(GstOasisCameraSrc *self, GError **error)
{
    struct Run *run = &self->run;
    GstClockTime patience = run->timeout + (run->link_works ? 0 : TIME_TO_CONNECT);
    GstClockTime began = gst_util_get_timestamp();

    while (!*error && !g_cancellable_is_cancelled(self->unlocked)) {
        GstMiniObject *object = gst_oasis_link_pull(run->link, LOOK_UP_EVERY, error);
        if (GST_IS_SAMPLE(object))
            return GST_SAMPLE(object);
        if (object)
            pass_orientation_on(self, GST_EVENT(object));
        else if (!*error && gst_util_get_timestamp() - began > patience)
            g_set_error(error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT, "no frame for %.0f ms",
                        (double)patience / GST_MSECOND);
    }
    return NULL;
}

static GstClockTime running_time(GstOasisCameraSrc *self)
{
    GstClockTime now = gst_element_get_current_running_time(GST_ELEMENT(self));
    return GST_CLOCK_TIME_IS_VALID(now) ? now : self->run.last_pts;
}

static void take_up_link(GstOasisCameraSrc *self)
{
    struct Run *run = &self->run;
    run->is_endless |= !gst_oasis_link_has_end(run->link);
    GstClockTime latency = gst_oasis_link_latency(run->link);
    GST_OBJECT_LOCK(self);
    self->is_recording = !run->is_endless && !gst_oasis_link_is_live(run->link);
    self->latency = latency;
    GST_OBJECT_UNLOCK(self);
    gst_element_post_message(GST_ELEMENT(self), gst_message_new_latency(GST_OBJECT(self)));

    if (run->retry.pause)
        report(self, GST_MESSAGE_INFO, "connected");
    run->offset = GST_CLOCK_DIFF(gst_oasis_link_now(run->link), running_time(self));
    run->link_works = TRUE;
    run->retries = run->is_endless;
    run->retry = (GstOasisRetry){};
}

/* A live frame's time keeps the camera's spacing, but always lies between the last one and now. */
static GstClockTime live_pts(GstOasisCameraSrc *self, GstClockTime linked)
{
    struct Run *run = &self->run;
    GstClockTime now = MAX(running_time(self), run->last_pts + 1);
    if (!GST_CLOCK_TIME_IS_VALID(linked))
        return run->last_pts = now;

    GstClockTimeDiff pts = (GstClockTimeDiff)linked + run->offset;
    if (pts <= (GstClockTimeDiff)run->last_pts || pts > (GstClockTimeDiff)now)
        run->offset = GST_CLOCK_DIFF(linked, now);
    return run->last_pts = linked + run->offset;
}

static GstFlowReturn hand_on(GstOasisCameraSrc *self, GstSample *sample, GstBuffer **frame)
{
    /* A camera may come back during a pause, in which the running time is not to be had. */
    GstFlowReturn playing = gst_base_src_wait_playing(GST_BASE_SRC(self));
    if (playing != GST_FLOW_OK)
        return playing;

    gboolean is_first = !self->run.link_works;
    if (is_first)
        take_up_link(self);
    if (!gst_base_src_set_caps(GST_BASE_SRC(self), gst_sample_get_caps(sample)))
        return GST_PAD_IS_FLUSHING(GST_BASE_SRC_PAD(self)) ? GST_FLOW_FLUSHING
                                                           : GST_FLOW_NOT_NEGOTIATED;

    *frame = gst_buffer_copy(gst_sample_get_buffer(sample)); /* not of the pixels */
    const GstSegment *segment = gst_sample_get_segment(sample);
    GstClockTime pts = segment->format == GST_FORMAT_TIME
                           ? gst_segment_to_running_time(segment, GST_FORMAT_TIME, (*frame)->pts)
                           : GST_CLOCK_TIME_NONE;
    GST_BUFFER_PTS(*frame) = self->is_recording ? pts : live_pts(self, pts);
    GST_BUFFER_DTS(*frame) = GST_CLOCK_TIME_NONE;
    if (is_first)
        GST_BUFFER_FLAG_SET(*frame, GST_BUFFER_FLAG_DISCONT);
    return GST_FLOW_OK;
}

static void drop_link(GstOasisCameraSrc *self, const GError *cause)
{
    struct Run *run = &self->run;
    g_autofree char *warning = gst_oasis_retry_after(&run->retry, cause->message);
    if (warning)
        report(self, GST_MESSAGE_WARNING, warning);
    run->link_works = FALSE;
    g_clear_pointer(&run->link, gst_oasis_link_free);

    for (GstClockTime slept = 0; slept < (GstClockTime)run->retry.pause * GST_USECOND &&
                                 !g_cancellable_is_cancelled(self->unlocked);
         slept += LOOK_UP_EVERY)
        g_usleep(GST_TIME_AS_USECONDS(LOOK_UP_EVERY));
}

static GstFlowReturn create(GstPushSrc *source, GstBuffer **frame)
{
    GstOasisCameraSrc *self = GST_OASIS_CAMERA_SRC(source);
    struct Run *run = &self->run;

    while (!g_cancellable_is_cancelled(self->unlocked)) {
        g_autoptr(GError) error = NULL;
        if (!run->link)
            run->link = gst_oasis_link_new(&run->camera, &error);
        g_autoptr(GstSample) sample = run->link ? receive(self, &error) : NULL;
        if (sample)
            return hand_on(self, sample, frame);
        if (!error)
            break;
        if (run->link_works && !run->is_endless &&
            g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CLOSED))
            return GST_FLOW_EOS;
        if (!run->retries) {
            report(self, GST_MESSAGE_ERROR, error->message);
            return GST_FLOW_ERROR;
        }
        drop_link(self, error);
    }
    return GST_FLOW_FLUSHING;
}

/* The caps come with the frames. */
static gboolean negotiate(GstBaseSrc *source)
{
    return TRUE;
}

static gboolean query(GstBaseSrc *source, GstQuery *question)
{
    GstOasisCameraSrc *self = GST_OASIS_CAMERA_SRC(source);
    if (GST_QUERY_TYPE(question) != GST_QUERY_LATENCY)
        return GST_BASE_SRC_CLASS(gst_oasis_camera_src_parent_class)->query(source, question);

    GST_OBJECT_LOCK(self);
    gst_query_set_latency(question, !self->is_recording, self->latency, GST_CLOCK_TIME_NONE);
    GST_OBJECT_UNLOCK(self);
    return TRUE;
}

static gboolean unlock(GstBaseSrc *source)
{
    g_cancellable_cancel(GST_OASIS_CAMERA_SRC(source)->unlocked);
    return TRUE;
}

static gboolean unlock_stop(GstBaseSrc *source)
{
    g_cancellable_reset(GST_OASIS_CAMERA_SRC(source)->unlocked);
    return TRUE;
}

static void finalize(GObject *object)
{
    GstOasisCameraSrc *self = GST_OASIS_CAMERA_SRC(object);
    for (guint id = PROP_URI; id < N_PROPERTIES; id++)
        g_value_unset(&self->values[id]);
    g_object_unref(self->unlocked);
    G_OBJECT_CLASS(gst_oasis_camera_src_parent_class)->finalize(object);
}

static void gst_oasis_camera_src_init(GstOasisCameraSrc *self)
{
    for (guint id = PROP_URI; id < N_PROPERTIES; id++)
        g_param_value_set_default(properties[id],
                                  g_value_init(&self->values[id], properties[id]->value_type));
    self->unlocked = g_cancellable_new();
    gst_base_src_set_format(GST_BASE_SRC(self), GST_FORMAT_TIME);
    gst_base_src_set_live(GST_BASE_SRC(self), TRUE);
}

static void install_properties(GObjectClass *object_class)
{
    GParamFlags flags = G_PARAM_READWRITE | GST_PARAM_MUTABLE_READY;
    properties[PROP_URI] = g_param_spec_string(
        "uri", "URI", "The camera; it reads back as its scheme and host only", NULL, flags);
    properties[PROP_PASSWORD_FILE] =
        g_param_spec_string("password-file", "Password file",
                            "File with the password of the user in the camera's URI", NULL, flags);
    properties[PROP_TIMEOUT] = g_param_spec_double(
        "timeout", "Timeout", "Seconds without a frame after which the camera is connected anew",
        0.1, 86400, 10, flags);
    properties[PROP_WAIT] = g_param_spec_boolean(
        "wait", "Wait", "Keep trying a camera that has not worked yet", FALSE, flags);
    properties[PROP_LATENCY] = g_param_spec_uint(
        "latency", "Latency", "Milliseconds to wait for an RTSP camera's late packets", 0, 60000,
        200, flags);
    g_object_class_install_properties(object_class, N_PROPERTIES, properties);
}

static void gst_oasis_camera_src_class_init(GstOasisCameraSrcClass *klass)
{
    GObjectClass *object_class = G_OBJECT_CLASS(klass);
    object_class->set_property = set_property;
    object_class->get_property = get_property;
    object_class->finalize = finalize;
    install_properties(object_class);

    gst_element_class_add_static_pad_template(GST_ELEMENT_CLASS(klass), &src_template);
    gst_element_class_set_static_metadata(
        GST_ELEMENT_CLASS(klass), "Oasis camera source", "Source/Network/Video",
        "Decodes an RTSP, MJPEG or other camera, and connects again when it drops or falls silent",
        "The Oasis authors");

    GstBaseSrcClass *source_class = GST_BASE_SRC_CLASS(klass);
    source_class->start = start;
    source_class->stop = stop;
    source_class->negotiate = negotiate;
    source_class->query = query;
    source_class->unlock = unlock;
    source_class->unlock_stop = unlock_stop;
    GST_PUSH_SRC_CLASS(klass)->create = create;
}
