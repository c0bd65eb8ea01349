#include "lines/watchdog.h"

#include "common/messages.h"

#define LEAST_SILENCE (5 * G_TIME_SPAN_SECOND)
#define LONGEST_SILENCE (GST_OASIS_HEARTBEAT_SECONDS * G_TIME_SPAN_SECOND)
#define MISSED_FRAMES 3 /* for a camera that sends one only now and then */
#define NEVER G_MAXINT64

struct GstOasisWatchdog {
    GstElement *element;
    GstOasisOutlets *outlets;
    GThread *thread;
    GMutex lock;
    GCond changed;
    gboolean is_stopping, is_offline;
    gint64 fed_at, alarm_at, wakes_at;
    GstOasisFrameLine last; /* it owns the source */
};

GstOasisWatchdog *gst_oasis_watchdog_new(GstElement *element, GstOasisOutlets *outlets)
{
    GstOasisWatchdog *watchdog = g_new(GstOasisWatchdog, 1);
    *watchdog = (GstOasisWatchdog){element, outlets};
    g_mutex_init(&watchdog->lock);
    g_cond_init(&watchdog->changed);
    return watchdog;
}

void gst_oasis_watchdog_free(GstOasisWatchdog *watchdog)
{
    g_free((char *)watchdog->last.source);
    g_cond_clear(&watchdog->changed);
    g_mutex_clear(&watchdog->lock);
    g_free(watchdog);
}

/* A camera that has never answered cannot answer this either. */
static gboolean may_be_live(GstElement *element)
{
    g_autoptr(GstPad) pad = gst_element_get_static_pad(element, "sink");
    g_autoptr(GstQuery) latency = gst_query_new_latency();
    gboolean is_live = TRUE;
    if (gst_pad_peer_query(pad, latency))
        gst_query_parse_latency(latency, &is_live, NULL, NULL);
    return is_live;
}

static void raise_alarm(GstOasisWatchdog *watchdog)
{
    watchdog->alarm_at = g_get_monotonic_time() + GST_OASIS_HEARTBEAT_SECONDS * G_TIME_SPAN_SECOND;
    watchdog->is_offline = TRUE;
    watchdog->last.time = g_get_real_time() * GST_USECOND;
    g_autofree char *text = gst_oasis_frame_line_format(&watchdog->last);
    g_autoptr(GError) error = NULL;
    gboolean is_known_live = watchdog->fed_at != 0;
    g_mutex_unlock(&watchdog->lock);
    if ((is_known_live || may_be_live(watchdog->element)) &&
        !gst_oasis_outlets_send(watchdog->outlets, text, &error))
        gst_oasis_post_error(watchdog->element, error);
    g_mutex_lock(&watchdog->lock);
}

static gboolean is_playing(GstElement *element)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(GST_OBJECT_GET_LOCK(element));
    return GST_STATE(element) == GST_STATE_PLAYING;
}

static gpointer keep_watch(gpointer data)
{
    GstOasisWatchdog *watchdog = data;
    g_mutex_lock(&watchdog->lock);
    while (!watchdog->is_stopping) {
        watchdog->wakes_at = watchdog->alarm_at;
        if (watchdog->alarm_at == NEVER)
            g_cond_wait(&watchdog->changed, &watchdog->lock);
        else if (g_get_monotonic_time() < watchdog->alarm_at)
            g_cond_wait_until(&watchdog->changed, &watchdog->lock, watchdog->alarm_at);
        else if (!is_playing(watchdog->element))
            watchdog->alarm_at += LEAST_SILENCE;
        else
            raise_alarm(watchdog);
    }
    g_mutex_unlock(&watchdog->lock);
    return NULL;
}

static gboolean arm(GstOasisWatchdog *watchdog, gint64 silence, GError **error)
{
    watchdog->alarm_at = g_get_monotonic_time() + silence;
    if (watchdog->alarm_at < watchdog->wakes_at)
        g_cond_signal(&watchdog->changed);
    if (!watchdog->thread)
        watchdog->thread = g_thread_try_new("oasis-watchdog", keep_watch, watchdog, error);
    return watchdog->thread != NULL;
}

static void remember(GstOasisWatchdog *watchdog, const GstOasisFrameLine *line)
{
    g_free((char *)watchdog->last.source);
    watchdog->last = (GstOasisFrameLine){g_strdup(line->source), line->run, GST_CLOCK_TIME_NONE,
                                         GST_CLOCK_TIME_NONE,    0,         line->width,
                                         line->height,           "offline", "true"};
}

void gst_oasis_watchdog_start(GstOasisWatchdog *watchdog, const GstOasisFrameLine *line)
{
    remember(watchdog, line);
    watchdog->alarm_at = watchdog->fed_at = 0;
    watchdog->is_stopping = watchdog->is_offline = FALSE;
}

gboolean gst_oasis_watchdog_resume(GstOasisWatchdog *watchdog, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&watchdog->lock);
    return watchdog->alarm_at == NEVER || arm(watchdog, LEAST_SILENCE, error);
}

gboolean gst_oasis_watchdog_feed(GstOasisWatchdog *watchdog, const GstOasisFrameLine *line,
                                 GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&watchdog->lock);
    gint64 now = g_get_monotonic_time(), gap = watchdog->fed_at ? now - watchdog->fed_at : 0;
    watchdog->fed_at = now;
    watchdog->is_offline = FALSE;
    remember(watchdog, line);
    return arm(watchdog, CLAMP(MISSED_FRAMES * gap, LEAST_SILENCE, LONGEST_SILENCE), error);
}

gboolean gst_oasis_watchdog_rest(GstOasisWatchdog *watchdog)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&watchdog->lock);
    watchdog->alarm_at = NEVER;
    return watchdog->is_offline;
}

void gst_oasis_watchdog_stop(GstOasisWatchdog *watchdog)
{
    g_mutex_lock(&watchdog->lock);
    watchdog->is_stopping = TRUE;
    g_cond_signal(&watchdog->changed);
    g_mutex_unlock(&watchdog->lock);
    g_clear_pointer(&watchdog->thread, g_thread_join);
}
