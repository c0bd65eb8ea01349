#include "gstoasisbase.h"

#include "elements.h"
#include "frame-time.h"
#include "meta.h"
#include "outlets.h"
#include "picture.h"
#include "settings.h"
#include "shared-context.h"

/* One stall of the machine must not delay a live pipeline by more than this for good. */
#define MAX_LATENCY GST_SECOND

typedef struct {
    GstOasisOutlets *outlets;

    /* Under the object lock. */
    GstOasisSettings settings;
    gboolean settings_changed;
    GstClockTime latency;

    /* The streaming thread's, from start to stop. It has its own copy of the settings. */
    char *source;
    GstVideoOrientationMethod orientation, tagged_orientation;
    GstOasisEngine engine;
    GstVideoInfo info;
    guint32 run;
    gboolean is_live, knows_if_live;
} GstOasisBasePrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(GstOasisBase, gst_oasis_base, GST_TYPE_BASE_TRANSFORM)
#define PRIVATE(self) ((GstOasisBasePrivate *)gst_oasis_base_get_instance_private((void *)(self)))

static void set_property(GObject *self, guint id, const GValue *value, GParamSpec *spec)
{
    if (id >= GST_OASIS_FIRST_OUTLET_PROPERTY) {
        gst_oasis_outlets_set(PRIVATE(self)->outlets, id, value);
        return;
    }
    GST_OBJECT_LOCK(self);
    gst_oasis_settings_set(&PRIVATE(self)->settings, id, value);
    PRIVATE(self)->settings_changed = TRUE;
    GST_OBJECT_UNLOCK(self);
}

static void get_property(GObject *self, guint id, GValue *value, GParamSpec *spec)
{
    if (id >= GST_OASIS_FIRST_OUTLET_PROPERTY) {
        gst_oasis_outlets_get(PRIVATE(self)->outlets, id, value);
        return;
    }
    GST_OBJECT_LOCK(self);
    gst_oasis_settings_get(&PRIVATE(self)->settings, id, value);
    GST_OBJECT_UNLOCK(self);
}

/* Copies the properties for the streaming thread, so that no lock is held during a frame. */
static gboolean take_settings(GstBaseTransform *self, GError **error)
{
    GstOasisBasePrivate *priv = PRIVATE(self);
    const GstOasisSettings *settings = &priv->settings;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(GST_OBJECT_GET_LOCK(self));

    if (priv->engine.options && !priv->settings_changed)
        return TRUE;
    priv->settings_changed = FALSE;

    g_free(priv->source);
    priv->source = g_strdup(settings->source_id ? settings->source_id : GST_OBJECT_NAME(self));
    priv->orientation = settings->orientation;
    g_clear_pointer(&priv->engine.options, oasis_options_free);
    priv->engine.options = gst_oasis_settings_to_options(settings, error);
    return priv->engine.options != NULL;
}

static gboolean acquire_context(GstBaseTransform *self, GError **error)
{
    g_autofree char *model_dir = NULL;
    int threads;
    g_object_get(self, "model-dir", &model_dir, "threads", &threads, NULL);
    PRIVATE(self)->engine.context = gst_oasis_context_acquire(model_dir, threads, error);
    return PRIVATE(self)->engine.context != NULL;
}

static gboolean stop(GstBaseTransform *self)
{
    GstOasisBasePrivate *priv = PRIVATE(self);

    gst_oasis_outlets_close(priv->outlets);
    g_clear_pointer(&priv->engine.context, gst_oasis_context_release);
    g_clear_pointer(&priv->engine.options, oasis_options_free);
    g_clear_pointer(&priv->source, g_free);

    GST_OBJECT_LOCK(self);
    priv->latency = 0;
    GST_OBJECT_UNLOCK(self);
    return TRUE;
}

static gboolean start(GstBaseTransform *self)
{
    GstOasisBasePrivate *priv = PRIVATE(self);
    g_autoptr(GError) error = NULL;

    /* Not the global generator, which the application may have seeded. */
    g_autoptr(GRand) random = g_rand_new();
    priv->run = g_rand_int(random);
    g_cancellable_reset(priv->engine.cancellable);

    if (take_settings(self, &error) && acquire_context(self, &error) &&
        GST_OASIS_BASE_GET_CLASS(self)->load(GST_OASIS_BASE(self), &priv->engine, &error) &&
        gst_oasis_outlets_open(priv->outlets, priv->source, &error))
        return TRUE;

    gst_oasis_post_error(GST_ELEMENT(self), error);
    stop(self);
    return FALSE;
}

static gboolean set_caps(GstBaseTransform *self, GstCaps *in, GstCaps *out)
{
    return gst_video_info_from_caps(&PRIVATE(self)->info, in);
}

/* Keeps the reported latency above the time that a frame takes, with room so that it settles. */
static void cover_with_latency(GstBaseTransform *self, GstClockTime took)
{
    GstOasisBasePrivate *priv = PRIVATE(self);

    GST_OBJECT_LOCK(self);
    gboolean grows = priv->latency < MIN(took, MAX_LATENCY);
    if (grows)
        priv->latency = MIN(took + took / 4, MAX_LATENCY);
    GST_OBJECT_UNLOCK(self);

    if (grows && priv->is_live)
        gst_element_post_message(GST_ELEMENT(self), gst_message_new_latency(GST_OBJECT(self)));
}

static gboolean is_live(GstBaseTransform *self)
{
    GstOasisBasePrivate *priv = PRIVATE(self);

    if (!priv->knows_if_live) {
        g_autoptr(GstQuery) latency = gst_query_new_latency();
        priv->knows_if_live = gst_pad_peer_query(self->sinkpad, latency);
        gst_query_parse_latency(latency, &priv->is_live, NULL, NULL);
    }
    return priv->is_live;
}

/* Returns the subclass's JSON, and the part of the frame that it is about. */
static char *analyse(GstBaseTransform *self, GstBuffer *buffer, OasisRect *crop, GError **error)
{
    GstOasisBasePrivate *priv = PRIVATE(self);
    gboolean by_tag = priv->orientation == GST_VIDEO_ORIENTATION_AUTO;
    GstVideoFrame frame;
    OasisPicture picture;

    if (!gst_oasis_picture_map(&picture, &frame, buffer, GST_MAP_READ, &priv->info,
                               by_tag ? priv->tagged_orientation : priv->orientation, error))
        return NULL;
    char *json = GST_OASIS_BASE_GET_CLASS(self)->analyse(GST_OASIS_BASE(self), &priv->engine,
                                                         &picture, buffer, error);
    gst_video_frame_unmap(&frame);
    *crop = picture.crop;
    return json;
}

static gboolean process(GstBaseTransform *self, GstBuffer *buffer, GError **error)
{
    const GstOasisBaseClass *klass = GST_OASIS_BASE_GET_CLASS(self);
    GstClockTime time = is_live(self) ? gst_oasis_frame_time(self, buffer) : GST_CLOCK_TIME_NONE;
    GstClockTime began = gst_util_get_timestamp();

    OasisRect crop;
    g_autofree char *json = analyse(self, buffer, &crop, error);
    if (!json)
        return FALSE;
    cover_with_latency(self, gst_util_get_timestamp() - began);

    GstOasisFrameLine line = {
        .source = PRIVATE(self)->source,
        .run = PRIVATE(self)->run,
        .pts = GST_BUFFER_PTS(buffer),
        .analysed_pts = GST_BUFFER_PTS(buffer),
        .time = time,
        .width = crop.width,
        .height = crop.height,
        .result_key = klass->result_key,
        .result_json = json,
    };
    g_autofree char *name = gst_object_get_name(GST_OBJECT(self));
    gst_oasis_meta_attach(buffer, klass->meta_name, name, &line);
    g_autofree char *text = gst_oasis_frame_line_format(&line);
    return gst_oasis_outlets_send(PRIVATE(self)->outlets, text, error);
}

/* After a tee, `buffer` is a shallow copy: its own metadata on the same pixels. */
static GstFlowReturn transform_ip(GstBaseTransform *self, GstBuffer *buffer)
{
    g_autoptr(GError) error = NULL;

    if (take_settings(self, &error) && process(self, buffer, &error))
        return GST_FLOW_OK;
    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return GST_FLOW_FLUSHING;
    gst_oasis_post_error(GST_ELEMENT(self), error);
    return GST_FLOW_ERROR;
}

static gboolean sink_event(GstBaseTransform *self, GstEvent *event)
{
    GstOasisBasePrivate *priv = PRIVATE(self);
    GstTagList *tags;

    switch (GST_EVENT_TYPE(event)) {
    case GST_EVENT_FLUSH_START:
        g_cancellable_cancel(priv->engine.cancellable);
        break;
    case GST_EVENT_FLUSH_STOP:
        g_cancellable_reset(priv->engine.cancellable);
        break;
    case GST_EVENT_STREAM_START:
        priv->tagged_orientation = GST_VIDEO_ORIENTATION_IDENTITY;
        priv->knows_if_live = FALSE;
        break;
    case GST_EVENT_TAG:
        gst_event_parse_tag(event, &tags);
        gst_video_orientation_from_tag(tags, &priv->tagged_orientation);
        break;
    default:
        break;
    }
    return GST_BASE_TRANSFORM_CLASS(gst_oasis_base_parent_class)->sink_event(self, event);
}

static gboolean query(GstBaseTransform *self, GstPadDirection direction, GstQuery *question)
{
    if (!GST_BASE_TRANSFORM_CLASS(gst_oasis_base_parent_class)->query(self, direction, question))
        return FALSE;

    if (direction == GST_PAD_SRC && GST_QUERY_TYPE(question) == GST_QUERY_LATENCY) {
        gboolean live;
        GstClockTime min, max;
        gst_query_parse_latency(question, &live, &min, &max);
        GST_OBJECT_LOCK(self);
        GstClockTime own = PRIVATE(self)->latency;
        GST_OBJECT_UNLOCK(self);
        gst_query_set_latency(question, live, min + own,
                              GST_CLOCK_TIME_IS_VALID(max) ? max + own : max);
    }
    return TRUE;
}

static GstStateChangeReturn change_state(GstElement *self, GstStateChange change)
{
    /* Before the parent, which waits for the frame in hand. */
    if (change == GST_STATE_CHANGE_PAUSED_TO_READY)
        g_cancellable_cancel(PRIVATE(self)->engine.cancellable);
    return GST_ELEMENT_CLASS(gst_oasis_base_parent_class)->change_state(self, change);
}

static void finalize(GObject *self)
{
    gst_oasis_outlets_free(PRIVATE(self)->outlets);
    gst_oasis_settings_clear(&PRIVATE(self)->settings);
    g_object_unref(PRIVATE(self)->engine.cancellable);
    G_OBJECT_CLASS(gst_oasis_base_parent_class)->finalize(self);
}

static void gst_oasis_base_init(GstOasisBase *self)
{
    PRIVATE(self)->outlets = gst_oasis_outlets_new(GST_ELEMENT(self));
    gst_oasis_settings_init(&PRIVATE(self)->settings);
    PRIVATE(self)->engine.cancellable = g_cancellable_new();
}

static void gst_oasis_base_class_init(GstOasisBaseClass *klass)
{
    GObjectClass *object_class = G_OBJECT_CLASS(klass);
    object_class->set_property = set_property;
    object_class->get_property = get_property;
    object_class->finalize = finalize;
    gst_oasis_settings_install(object_class);
    gst_oasis_outlets_install(object_class);

    GstElementClass *element_class = GST_ELEMENT_CLASS(klass);
    element_class->change_state = change_state;
    gst_oasis_add_video_pads(element_class);

    GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS(klass);
    transform_class->start = start;
    transform_class->stop = stop;
    transform_class->set_caps = set_caps;
    transform_class->transform_ip = transform_ip;
    transform_class->sink_event = sink_event;
    transform_class->query = query;
}
