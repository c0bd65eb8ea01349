#include "gstoasisbase.h"

#include "elements.h"
#include "lines/frame-time.h"
#include "lines/outlets.h"
#include "lines/watchdog.h"
#include "metadata/meta.h"
#include "metadata/result-meta.h"
#include "pictures/picture.h"
#include "settings.h"
#include "shared-context.h"
#include "stats.h"

/* One stall of the machine must not delay a live pipeline by more than this for good. */
#define MAX_LATENCY GST_SECOND

typedef struct {
    GstOasisOutlets *outlets;
    GstOasisWatchdog *watchdog;
    GCancellable *cancellable;

    /* Under the object lock. */
    GstOasisSettings settings;
    gboolean settings_changed;
    GstClockTime latency;

    /* The streaming thread's, from start to stop. It has its own copy of the settings. */
    char *source;
    GstVideoOrientationMethod orientation, tagged_orientation;
    GstOasisEmit emit;
    OasisContext *context;
    OasisStream *stream;
    GstVideoInfo info;
    guint32 run;
    double line_due_at; /* in the stream's seconds */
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

static gboolean open_stream(GstBaseTransform *self, const OasisOptions *options,
                            const OasisStreamSettings *settings, GError **error)
{
    GstOasisBasePrivate *priv = PRIVATE(self);
    const GstOasisBaseClass *klass = GST_OASIS_BASE_GET_CLASS(self);
    g_autofree char *model_dir = NULL;
    int threads;
    g_object_get(self, "model-dir", &model_dir, "threads", &threads, NULL);

    g_autoptr(OasisForm) form = NULL;
    if ((klass->read_form && !(form = klass->read_form(GST_OASIS_BASE(self), options, error))) ||
        !(priv->context = gst_oasis_context_acquire(model_dir, threads, error)))
        return FALSE;
    priv->stream = oasis_stream_new(priv->context, form, options, settings, error);
    return priv->stream != NULL;
}

/* Copies the properties for the streaming thread, so that no lock is held during a frame. */
static gboolean take_settings(GstBaseTransform *self, GError **error)
{
    GstOasisBasePrivate *priv = PRIVATE(self);
    const GstOasisSettings *settings = &priv->settings;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(GST_OBJECT_GET_LOCK(self));
    if (priv->stream && !priv->settings_changed)
        return TRUE;
    priv->settings_changed = FALSE;

    g_free(priv->source);
    priv->source = g_strdup(settings->source_id ? settings->source_id : GST_OBJECT_NAME(self));
    priv->orientation = settings->orientation;
    priv->emit = settings->emit;
    g_autoptr(OasisOptions) options = gst_oasis_settings_to_options(settings, error);
    g_autofree char *zones = g_strdup(settings->zones),
                    *zones_file = g_strdup(settings->zones_file);
    OasisStreamSettings own = {settings->mode == GST_OASIS_MODE_AUTO
                                   ? priv->is_live
                                   : settings->mode == GST_OASIS_MODE_LIVE,
                               !settings->reuse, settings->max_rate, zones, zones_file};
    g_clear_pointer(&locker, g_mutex_locker_free);

    return options && (priv->stream ? oasis_stream_configure(priv->stream, options, &own, error)
                                    : open_stream(self, options, &own, error));
}

static gboolean stop(GstBaseTransform *self)
{
    GstOasisBasePrivate *priv = PRIVATE(self);

    gst_oasis_watchdog_stop(priv->watchdog);
    gst_oasis_outlets_close(priv->outlets);
    g_clear_pointer(&priv->stream, oasis_stream_free);
    g_clear_pointer(&priv->context, gst_oasis_context_release);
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
    priv->line_due_at = 0;
    g_cancellable_reset(priv->cancellable);
    GST_OBJECT_LOCK(self);
    priv->settings.stats = gst_oasis_stats_none();
    GST_OBJECT_UNLOCK(self);

    if (take_settings(self, &error) &&
        gst_oasis_outlets_open(priv->outlets, priv->source, &error)) {
        gst_oasis_watchdog_start(priv->watchdog, &(GstOasisFrameLine){priv->source, priv->run});
        return TRUE;
    }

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

static void ask_if_live(GstBaseTransform *self)
{
    GstOasisBasePrivate *priv = PRIVATE(self);
    g_autoptr(GstQuery) latency = gst_query_new_latency();
    gboolean was_live = priv->is_live;
    priv->knows_if_live = gst_pad_peer_query(self->sinkpad, latency);
    gst_query_parse_latency(latency, &priv->is_live, NULL, NULL);

    GST_OBJECT_LOCK(self);
    priv->settings_changed |= priv->is_live != was_live;
    GST_OBJECT_UNLOCK(self);
}

/* That of the nearest oasisdescribe upstream, or NULL. */
static const OasisRecord *latest_record(GstBuffer *buffer)
{
    const GstOasisResultMeta *latest = NULL;
    gpointer state = NULL;
    for (const GstOasisResultMeta *result; (result = gst_oasis_result_meta_next(buffer, &state));)
        if (result->record &&
            (!latest || gst_meta_compare_seqnum(&result->meta, &latest->meta) > 0))
            latest = result;
    return latest ? latest->record : NULL;
}

/* Fills in what `line` says of the picture and the result. */
static const OasisReport *analyse(GstBaseTransform *self, GstBuffer *buffer,
                                  GstOasisFrameLine *line, GError **error)
{
    GstOasisBasePrivate *priv = PRIVATE(self);
    gboolean by_tag = priv->orientation == GST_VIDEO_ORIENTATION_AUTO;
    GstVideoFrame frame;
    OasisPicture picture;

    if (!gst_oasis_picture_map(&picture, &frame, buffer, GST_MAP_READ, &priv->info,
                               by_tag ? priv->tagged_orientation : priv->orientation, error))
        return NULL;
    const OasisReport *report = oasis_stream_push(priv->stream, &picture, GST_BUFFER_PTS(buffer),
                                                  latest_record(buffer), priv->cancellable, error);
    if (report) {
        line->result_json = GST_OASIS_BASE_GET_CLASS(self)->attach(buffer, report, &picture);
        line->analysed_pts = report->analysed_pts;
        line->width = picture.crop.width;
        line->height = picture.crop.height;
    }
    gst_video_frame_unmap(&frame);

    GST_OBJECT_LOCK(self);
    priv->settings.stats = *oasis_stream_stats(priv->stream);
    GST_OBJECT_UNLOCK(self);
    return report;
}

static gboolean process(GstBaseTransform *self, GstBuffer *buffer, GError **error)
{
    GstOasisBasePrivate *priv = PRIVATE(self);
    const GstOasisBaseClass *klass = GST_OASIS_BASE_GET_CLASS(self);
    GstClockTime began = gst_util_get_timestamp();
    GstOasisFrameLine line = {
        .source = priv->source,
        .run = priv->run,
        .pts = GST_BUFFER_PTS(buffer),
        .time = priv->is_live ? gst_oasis_frame_time(self, buffer) : GST_CLOCK_TIME_NONE,
        .result_key = klass->result_key,
    };
    gboolean was_offline = gst_oasis_watchdog_rest(priv->watchdog);
    const OasisReport *report = analyse(self, buffer, &line, error);
    if (!report || (priv->is_live && !gst_oasis_watchdog_feed(priv->watchdog, &line, error)))
        return FALSE;
    cover_with_latency(self, gst_util_get_timestamp() - began);
    g_autofree char *name = gst_object_get_name(GST_OBJECT(self));
    gst_oasis_meta_attach(buffer, klass->meta_name, name, &line);

    if (priv->emit == GST_OASIS_EMIT_CHANGES && !report->is_news && !was_offline &&
        report->time < priv->line_due_at)
        return TRUE;
    priv->line_due_at = report->time + GST_OASIS_HEARTBEAT_SECONDS - 1e-3;
    g_autofree char *text = gst_oasis_frame_line_format(&line);
    return gst_oasis_outlets_send(priv->outlets, text, error);
}

/* After a tee, `buffer` is a shallow copy: its own metadata on the same pixels. */
static GstFlowReturn transform_ip(GstBaseTransform *self, GstBuffer *buffer)
{
    g_autoptr(GError) error = NULL;

    if (!PRIVATE(self)->knows_if_live)
        ask_if_live(self);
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
        g_cancellable_cancel(priv->cancellable);
        break;
    case GST_EVENT_FLUSH_STOP:
        g_cancellable_reset(priv->cancellable);
        if (priv->stream)
            oasis_stream_interrupt(priv->stream);
        break;
    case GST_EVENT_EOS:
        gst_oasis_watchdog_rest(priv->watchdog);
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
    g_autoptr(GError) error = NULL;
    if (change == GST_STATE_CHANGE_PAUSED_TO_PLAYING &&
        !gst_oasis_watchdog_resume(PRIVATE(self)->watchdog, &error)) {
        gst_oasis_post_error(self, error);
        return GST_STATE_CHANGE_FAILURE;
    }
    /* Before the parent, which waits for the frame in hand. */
    if (change == GST_STATE_CHANGE_PAUSED_TO_READY)
        g_cancellable_cancel(PRIVATE(self)->cancellable);
    return GST_ELEMENT_CLASS(gst_oasis_base_parent_class)->change_state(self, change);
}

static void finalize(GObject *self)
{
    gst_oasis_watchdog_free(PRIVATE(self)->watchdog);
    gst_oasis_outlets_free(PRIVATE(self)->outlets);
    gst_oasis_settings_clear(&PRIVATE(self)->settings);
    g_object_unref(PRIVATE(self)->cancellable);
    G_OBJECT_CLASS(gst_oasis_base_parent_class)->finalize(self);
}

static void gst_oasis_base_init(GstOasisBase *self)
{
    PRIVATE(self)->outlets = gst_oasis_outlets_new(GST_ELEMENT(self));
    PRIVATE(self)->watchdog = gst_oasis_watchdog_new(GST_ELEMENT(self), PRIVATE(self)->outlets);
    gst_oasis_settings_init(&PRIVATE(self)->settings);
    PRIVATE(self)->cancellable = g_cancellable_new();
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
