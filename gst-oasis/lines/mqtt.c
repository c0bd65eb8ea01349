#include "lines/mqtt.h"

#include "common/messages.h"
#include "common/retry.h"
#include "lines/mqtt-session.h"

#include <gio/gio.h>

#define WINDOW 16 /* lines on their way to the broker at once */
#define TIME_TO_CLOSE (2 * G_TIME_SPAN_SECOND)
#define TIME_TO_END G_TIME_SPAN_SECOND
#define BETWEEN_DROP_WARNINGS G_TIME_SPAN_MINUTE

/* The thread has a reference of its own: nothing can call it back from a name lookup, so closing
 * may leave it behind. */
struct GstOasisMqtt {
    GWeakRef element;
    GstOasisMqttTarget target;
    gboolean retains;
    guint capacity;
    GThread *thread;
    GCancellable *wake; /* cancelled to wake the thread from its poll */

    GMutex lock;
    GCond changed;
    GQueue waiting;
    guint on_their_way;
    guint64 dropped, reported;
    gint64 next_warning;
    gboolean is_down, is_closing, is_abandoned, is_finished;
};

static void clear(gpointer box)
{
    GstOasisMqtt *mqtt = box;
    g_weak_ref_clear(&mqtt->element);
    gst_oasis_mqtt_target_clear(&mqtt->target);
    g_object_unref(mqtt->wake);
    g_mutex_clear(&mqtt->lock);
    g_cond_clear(&mqtt->changed);
    g_queue_clear_full(&mqtt->waiting, g_free);
}

/* Not under the lock, since a bus handler may do anything. */
static void report(GstOasisMqtt *mqtt, GstMessageType type, const char *text)
{
    g_autoptr(GstElement) element = g_weak_ref_get(&mqtt->element);
    if (element)
        gst_oasis_report(element, type, GST_RESOURCE_ERROR_WRITE, mqtt->target.name, text);
}

static void report_drops(GstOasisMqtt *mqtt)
{
    g_mutex_lock(&mqtt->lock);
    guint64 dropped = mqtt->dropped;
    gboolean is_news = dropped > mqtt->reported;
    if (is_news)
        mqtt->next_warning = g_get_monotonic_time() + BETWEEN_DROP_WARNINGS;
    mqtt->reported = dropped;
    g_mutex_unlock(&mqtt->lock);

    g_autofree char *text = g_strdup_printf("lines dropped so far: %" G_GUINT64_FORMAT, dropped);
    if (is_news)
        report(mqtt, GST_MESSAGE_WARNING, text);
}

/* Under the lock. */
static void trim(GstOasisMqtt *mqtt)
{
    for (; mqtt->waiting.length > mqtt->capacity; mqtt->dropped++)
        g_free(g_queue_pop_head(&mqtt->waiting));
}

/* Hands the session what it has room for. Returns whether anyone still cares. */
static gboolean feed(GstOasisMqtt *mqtt, GstOasisMqttSession *session, const GQueue *unconfirmed)
{
    gboolean is_open = gst_oasis_mqtt_session_is_open(session);
    gboolean has_room = is_open && unconfirmed->length < WINDOW;
    GQueue taken = G_QUEUE_INIT;

    g_mutex_lock(&mqtt->lock);
    g_cancellable_reset(mqtt->wake);
    while (is_open && mqtt->waiting.length && unconfirmed->length + taken.length < WINDOW)
        g_queue_push_tail(&taken, g_queue_pop_head(&mqtt->waiting));
    mqtt->on_their_way = unconfirmed->length + taken.length;
    guint64 dropped = mqtt->dropped;
    gboolean is_done = mqtt->is_closing && !mqtt->on_their_way;
    gboolean is_wanted = !mqtt->is_abandoned;
    g_mutex_unlock(&mqtt->lock);

    if (has_room)
        gst_oasis_mqtt_session_tell_dropped(session, dropped);
    while (taken.length)
        gst_oasis_mqtt_session_send(session, g_queue_pop_head(&taken));
    if (is_open && is_done)
        gst_oasis_mqtt_session_leave(session);
    return is_wanted;
}

static void announce_return(GstOasisMqtt *mqtt)
{
    g_mutex_lock(&mqtt->lock);
    gboolean was_down = mqtt->is_down;
    mqtt->is_down = FALSE;
    g_mutex_unlock(&mqtt->lock);

    if (was_down) {
        report(mqtt, GST_MESSAGE_INFO, "connected");
        report_drops(mqtt);
    }
}

/* Runs one session to its end, and returns why it ended. */
static char *converse(GstOasisMqtt *mqtt, int wake_fd, gboolean *was_open)
{
    GQueue unconfirmed = G_QUEUE_INIT;
    g_autoptr(GstOasisMqttSession) session =
        gst_oasis_mqtt_session_new(&mqtt->target, mqtt->retains, &unconfirmed);
    const char *cause = NULL;
    *was_open = FALSE;

    while (!cause && feed(mqtt, session, &unconfirmed)) {
        cause = gst_oasis_mqtt_session_step(session, wake_fd);
        if (!*was_open && (*was_open = gst_oasis_mqtt_session_is_open(session)))
            announce_return(mqtt);
    }

    g_mutex_lock(&mqtt->lock);
    while (unconfirmed.length)
        g_queue_push_head(&mqtt->waiting, g_queue_pop_tail(&unconfirmed));
    mqtt->on_their_way = 0;
    trim(mqtt);
    g_mutex_unlock(&mqtt->lock);
    return g_strdup(cause);
}

/* Returns whether to try again. */
static gboolean rest(GstOasisMqtt *mqtt, GTimeSpan pause)
{
    gint64 end = g_get_monotonic_time() + pause;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mqtt->lock);
    mqtt->is_down = TRUE;
    while (!mqtt->is_closing && g_cond_wait_until(&mqtt->changed, &mqtt->lock, end))
        continue;
    return !mqtt->is_closing;
}

static gboolean has_delivered_all(GstOasisMqtt *mqtt)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mqtt->lock);
    return mqtt->is_closing && !mqtt->waiting.length;
}

static gpointer deliver(gpointer box)
{
    GstOasisMqtt *mqtt = box;
    int wake_fd = g_cancellable_get_fd(mqtt->wake);
    GstOasisRetry retry = {};

    do {
        gboolean was_open;
        g_autofree char *cause = converse(mqtt, wake_fd, &was_open);
        if (!cause || has_delivered_all(mqtt))
            break;
        if (was_open)
            retry = (GstOasisRetry){};
        g_autofree char *warning = gst_oasis_retry_after(&retry, cause);
        if (warning)
            report(mqtt, GST_MESSAGE_WARNING, warning);
    } while (rest(mqtt, retry.pause));

    g_cancellable_release_fd(mqtt->wake);
    g_mutex_lock(&mqtt->lock);
    mqtt->is_finished = TRUE;
    g_cond_broadcast(&mqtt->changed);
    g_mutex_unlock(&mqtt->lock);
    g_atomic_rc_box_release_full(mqtt, clear);
    return NULL;
}

GstOasisMqtt *gst_oasis_mqtt_open(GstElement *element, const GstOasisMqttSettings *settings,
                                  GError **error)
{
    GstOasisMqtt *mqtt = g_atomic_rc_box_new0(GstOasisMqtt);
    g_weak_ref_init(&mqtt->element, element);
    mqtt->retains = settings->retains;
    mqtt->capacity = settings->capacity;
    mqtt->wake = g_cancellable_new();
    g_mutex_init(&mqtt->lock);
    g_cond_init(&mqtt->changed);

    if (!gst_oasis_mqtt_target_init(&mqtt->target, settings, error)) {
        g_atomic_rc_box_release_full(mqtt, clear);
        return NULL;
    }
    mqtt->thread = g_thread_try_new("mqtt", deliver, g_atomic_rc_box_acquire(mqtt), error);
    if (mqtt->thread)
        return mqtt;
    g_atomic_rc_box_release(mqtt);
    g_atomic_rc_box_release_full(mqtt, clear);
    return NULL;
}

void gst_oasis_mqtt_send(GstOasisMqtt *mqtt, const char *line)
{
    g_mutex_lock(&mqtt->lock);
    g_queue_push_tail(&mqtt->waiting, g_strdup(line));
    trim(mqtt);
    gboolean warns = mqtt->dropped > mqtt->reported && g_get_monotonic_time() >= mqtt->next_warning;
    g_cancellable_cancel(mqtt->wake);
    g_mutex_unlock(&mqtt->lock);

    if (warns)
        report_drops(mqtt);
}

/* Joining matters: OpenSSL crashes if a thread that has used it ends while the process does. */
static void end_thread(GstOasisMqtt *mqtt)
{
    gint64 end = g_get_monotonic_time() + TIME_TO_END;
    g_mutex_lock(&mqtt->lock);
    while (!mqtt->is_finished && g_cond_wait_until(&mqtt->changed, &mqtt->lock, end))
        continue;
    gboolean is_finished = mqtt->is_finished;
    g_mutex_unlock(&mqtt->lock);

    if (is_finished)
        g_thread_join(mqtt->thread);
    else
        g_thread_unref(mqtt->thread);
}

void gst_oasis_mqtt_close(GstOasisMqtt *mqtt)
{
    gint64 end = g_get_monotonic_time() + TIME_TO_CLOSE;
    g_mutex_lock(&mqtt->lock);
    mqtt->is_closing = TRUE;
    g_cond_broadcast(&mqtt->changed);
    g_cancellable_cancel(mqtt->wake);
    while (!mqtt->is_finished && !mqtt->is_down &&
           g_cond_wait_until(&mqtt->changed, &mqtt->lock, end))
        continue;

    mqtt->dropped += mqtt->waiting.length + mqtt->on_their_way;
    g_queue_clear_full(&mqtt->waiting, g_free);
    mqtt->is_abandoned = TRUE;
    g_cancellable_cancel(mqtt->wake);
    g_mutex_unlock(&mqtt->lock);

    report_drops(mqtt);
    g_weak_ref_set(&mqtt->element, NULL);
    end_thread(mqtt);
    g_atomic_rc_box_release_full(mqtt, clear);
}
