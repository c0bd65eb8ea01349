#include "lines/mqtt-session.h"

#include <errno.h>
#include <mosquitto.h>

#define AT_LEAST_ONCE 1
#define KEEPALIVE_SECONDS 15
#define LOGIN_SECONDS 10
#define STEP_MS 1000

struct GstOasisMqttSession {
    const GstOasisMqttTarget *target;
    gboolean retains;
    struct mosquitto *client;
    GQueue *unconfirmed;
    GQueue line_ids; /* one for each of those, in the same order */
    int farewell_id; /* or 0 */
    gint64 began;
    gboolean is_open, has_told_dropped;
    guint64 dropped;
    char *failure; /* the first */
};

static void fail(GstOasisMqttSession *session, const char *cause)
{
    if (!session->failure)
        session->failure = g_strdup(cause);
}

static void check(GstOasisMqttSession *session, int result)
{
    if (result == MOSQ_ERR_ERRNO)
        fail(session, g_strerror(errno));
    else if (result != MOSQ_ERR_SUCCESS)
        fail(session, mosquitto_strerror(result));
}

/* Returns the message's id. */
static int publish(GstOasisMqttSession *session, const char *topic, const char *text,
                   gboolean retains)
{
    int id = 0;
    check(session, mosquitto_publish(session->client, &id, topic, (int)strlen(text), text,
                                     AT_LEAST_ONCE, retains));
    return id;
}

/* Only the log tells a wrong host name from an unknown authority. */
static void on_log(struct mosquitto *client, void *session, int level, const char *text)
{
    if (level == MOSQ_LOG_ERR)
        fail(session, text);
}

static void on_connect(struct mosquitto *client, void *user_data, int refusal)
{
    GstOasisMqttSession *session = user_data;
    if (refusal) {
        fail(session, mosquitto_connack_string(refusal));
        return;
    }
    session->is_open = TRUE;
    publish(session, session->target->status_topic, "online", TRUE);
    check(session, mosquitto_subscribe(client, NULL, session->target->status_topic, 0));
}

/* The will of an earlier connection may fall due while this one is well. */
static void on_status(struct mosquitto *client, void *user_data,
                      const struct mosquitto_message *message)
{
    GstOasisMqttSession *session = user_data;
    if (!session->farewell_id && g_strcmp0(message->payload, "offline") == 0)
        publish(session, session->target->status_topic, "online", TRUE);
}

static void on_confirmed(struct mosquitto *client, void *user_data, int id)
{
    GstOasisMqttSession *session = user_data;
    int place = g_queue_index(&session->line_ids, GINT_TO_POINTER(id));
    if (place >= 0) {
        g_queue_pop_nth(&session->line_ids, place);
        g_free(g_queue_pop_nth(session->unconfirmed, place));
    }
    if (id == session->farewell_id)
        mosquitto_disconnect(client);
}

static gpointer initialise_library(gpointer unused)
{
    mosquitto_lib_init();
    return NULL;
}

GstOasisMqttSession *gst_oasis_mqtt_session_new(const GstOasisMqttTarget *target, gboolean retains,
                                                GQueue *unconfirmed)
{
    static GOnce once = G_ONCE_INIT;
    g_once(&once, initialise_library, NULL);

    GstOasisMqttSession *session = g_new(GstOasisMqttSession, 1);
    *session = (GstOasisMqttSession){target, retains, .unconfirmed = unconfirmed};
    struct mosquitto *client = session->client = mosquitto_new(target->client_id, TRUE, session);
    if (!client) {
        fail(session, g_strerror(errno));
        return session;
    }
    mosquitto_log_callback_set(client, on_log);
    mosquitto_connect_callback_set(client, on_connect);
    mosquitto_message_callback_set(client, on_status);
    mosquitto_publish_callback_set(client, on_confirmed);
    mosquitto_int_option(client, MOSQ_OPT_TCP_NODELAY, TRUE);
    check(session, gst_oasis_mqtt_target_apply(target, client));
    check(session, mosquitto_will_set(client, target->status_topic, strlen("offline"), "offline",
                                      AT_LEAST_ONCE, TRUE));
    if (!session->failure)
        check(session, mosquitto_connect(client, target->host, target->port, KEEPALIVE_SECONDS));
    session->began = g_get_monotonic_time();
    return session;
}

void gst_oasis_mqtt_session_free(GstOasisMqttSession *session)
{
    mosquitto_destroy(session->client);
    g_queue_clear(&session->line_ids);
    g_free(session->failure);
    g_free(session);
}

/* Not mosquitto_loop(), whose select() cannot be woken and fails on a descriptor above 1023. */
const char *gst_oasis_mqtt_session_step(GstOasisMqttSession *session, int wake_fd)
{
    struct mosquitto *client = session->client;
    if (session->failure)
        return session->failure;

    GPollFD waits[] = {
        {mosquitto_socket(client), G_IO_IN | (mosquitto_want_write(client) ? G_IO_OUT : 0)},
        {wake_fd, G_IO_IN},
    };
    g_poll(waits, G_N_ELEMENTS(waits), STEP_MS);
    check(session, mosquitto_loop_read(client, 1));
    if (!session->failure)
        check(session, mosquitto_loop_write(client, 1));
    if (!session->failure)
        check(session, mosquitto_loop_misc(client));

    if (waits[0].revents & (G_IO_HUP | G_IO_ERR))
        check(session, MOSQ_ERR_CONN_LOST);
    if (!session->is_open &&
        g_get_monotonic_time() - session->began > LOGIN_SECONDS * G_USEC_PER_SEC)
        fail(session, "the broker does not answer");
    return session->failure;
}

gboolean gst_oasis_mqtt_session_is_open(const GstOasisMqttSession *session)
{
    return session->is_open;
}

void gst_oasis_mqtt_session_send(GstOasisMqttSession *session, char *line)
{
    int id = publish(session, session->target->topic, line, session->retains);
    g_queue_push_tail(session->unconfirmed, line);
    g_queue_push_tail(&session->line_ids, GINT_TO_POINTER(id));
}

void gst_oasis_mqtt_session_tell_dropped(GstOasisMqttSession *session, guint64 count)
{
    if (session->has_told_dropped && count == session->dropped)
        return;
    session->has_told_dropped = TRUE;
    session->dropped = count;
    g_autofree char *text = g_strdup_printf("%" G_GUINT64_FORMAT, count);
    publish(session, session->target->dropped_topic, text, TRUE);
}

void gst_oasis_mqtt_session_leave(GstOasisMqttSession *session)
{
    if (!session->farewell_id)
        session->farewell_id = publish(session, session->target->status_topic, "offline", TRUE);
}
