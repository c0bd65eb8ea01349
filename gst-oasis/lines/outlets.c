#include "lines/outlets.h"

#include "common/messages.h"
#include "common/secrets.h"
#include "lines/line-log.h"
#include "lines/mqtt.h"

enum {
    LOCATION,
    POST_MESSAGES,
    MQTT,
    MQTT_TOPIC,
    MQTT_PASSWORD_FILE,
    MQTT_CA_FILE,
    MQTT_CERT_FILE,
    MQTT_KEY_FILE,
    MQTT_CLIENT_ID,
    MQTT_RETAIN,
    MQTT_QUEUE,
    N_PROPERTIES,
};

#define AT_START (G_PARAM_READWRITE | GST_PARAM_MUTABLE_READY)
#define ANY_TIME (G_PARAM_READWRITE | GST_PARAM_MUTABLE_PLAYING)

struct GstOasisOutlets {
    GstElement *element;
    GValue values[N_PROPERTIES]; /* under the element's object lock */

    GstOasisMqtt *mqtt; /* from open to close, or NULL */

    GMutex lock; /* over the log; a blocked file holds it for long */
    GstOasisLineLog log;
};

static GParamSpec *new_property(guint index)
{
    switch (index) {
    case LOCATION:
        return g_param_spec_string("location", "Location",
                                   "File to append one JSON line a frame to (-: standard output)",
                                   NULL, ANY_TIME);
    case POST_MESSAGES:
        return g_param_spec_boolean("post-messages", "Post messages",
                                    "Post each frame line on the bus", FALSE, ANY_TIME);
    case MQTT:
        return g_param_spec_string(
            "mqtt", "MQTT broker",
            "Broker to publish each frame line to: mqtt://HOST, or mqtts://HOST for TLS", NULL,
            AT_START);
    case MQTT_TOPIC:
        return g_param_spec_string("mqtt-topic", "MQTT topic",
                                   "Topic of the lines; {source} stands for source-id",
                                   "oasis/{source}", AT_START);
    case MQTT_PASSWORD_FILE:
        return g_param_spec_string("mqtt-password-file", "MQTT password file",
                                   "File with the password of the user in the broker's URI", NULL,
                                   AT_START);
    case MQTT_CA_FILE:
        return g_param_spec_string("mqtt-ca-file", "MQTT authorities",
                                   "PEM file of the authorities to trust, in place of the system's",
                                   NULL, AT_START);
    case MQTT_CERT_FILE:
        return g_param_spec_string("mqtt-cert-file", "MQTT certificate",
                                   "PEM certificate to show to the broker", NULL, AT_START);
    case MQTT_KEY_FILE:
        return g_param_spec_string("mqtt-key-file", "MQTT key",
                                   "PEM key of that certificate, without a passphrase", NULL,
                                   AT_START);
    case MQTT_CLIENT_ID:
        return g_param_spec_string("mqtt-client-id", "MQTT client ID",
                                   "Client ID, for a broker that does not assign one", NULL,
                                   AT_START);
    case MQTT_RETAIN:
        return g_param_spec_boolean("mqtt-retain", "MQTT retain",
                                    "Have the broker keep the last line for new subscribers", FALSE,
                                    AT_START);
    default:
        return g_param_spec_uint(
            "mqtt-queue", "MQTT queue",
            "Lines that may wait for the broker; beyond that the oldest are dropped", 1, G_MAXINT,
            1000, AT_START);
    }
}

void gst_oasis_outlets_install(GObjectClass *object_class)
{
    for (guint i = 0; i < N_PROPERTIES; i++)
        g_object_class_install_property(object_class, GST_OASIS_FIRST_OUTLET_PROPERTY + i,
                                        new_property(i));
}

GstOasisOutlets *gst_oasis_outlets_new(GstElement *element)
{
    GstOasisOutlets *outlets = g_new0(GstOasisOutlets, 1);
    outlets->element = element;
    g_mutex_init(&outlets->lock);
    for (guint i = 0; i < N_PROPERTIES; i++) {
        g_autoptr(GParamSpec) spec = g_param_spec_ref_sink(new_property(i));
        g_param_value_set_default(spec, g_value_init(&outlets->values[i], spec->value_type));
    }
    return outlets;
}

void gst_oasis_outlets_free(GstOasisOutlets *outlets)
{
    for (guint i = 0; i < N_PROPERTIES; i++)
        g_value_unset(&outlets->values[i]);
    g_mutex_clear(&outlets->lock);
    g_free(outlets);
}

void gst_oasis_outlets_set(GstOasisOutlets *outlets, guint id, const GValue *value)
{
    GST_OBJECT_LOCK(outlets->element);
    g_value_copy(value, &outlets->values[id - GST_OASIS_FIRST_OUTLET_PROPERTY]);
    GST_OBJECT_UNLOCK(outlets->element);
}

void gst_oasis_outlets_get(GstOasisOutlets *outlets, guint id, GValue *value)
{
    GST_OBJECT_LOCK(outlets->element);
    g_value_copy(&outlets->values[id - GST_OASIS_FIRST_OUTLET_PROPERTY], value);
    GST_OBJECT_UNLOCK(outlets->element);
    if (id == GST_OASIS_FIRST_OUTLET_PROPERTY + MQTT && g_value_get_string(value))
        g_value_take_string(value, gst_oasis_uri_without_secrets(g_value_get_string(value)));
}

static char *dup_text(GstOasisOutlets *outlets, guint index)
{
    GST_OBJECT_LOCK(outlets->element);
    char *text = g_value_dup_string(&outlets->values[index]);
    GST_OBJECT_UNLOCK(outlets->element);
    return text;
}

static gboolean is_on(GstOasisOutlets *outlets, guint index)
{
    GST_OBJECT_LOCK(outlets->element);
    gboolean on = g_value_get_boolean(&outlets->values[index]);
    GST_OBJECT_UNLOCK(outlets->element);
    return on;
}

static gboolean open_mqtt(GstOasisOutlets *outlets, const char *source, GError **error)
{
    GValue values[N_PROPERTIES] = {0};
    GST_OBJECT_LOCK(outlets->element);
    for (guint i = 0; i < N_PROPERTIES; i++)
        g_value_copy(&outlets->values[i], g_value_init(&values[i], outlets->values[i].g_type));
    GST_OBJECT_UNLOCK(outlets->element);

    GstOasisMqttSettings settings = {
        .uri = g_value_get_string(&values[MQTT]),
        .topic = g_value_get_string(&values[MQTT_TOPIC]),
        .source = source,
        .password_file = g_value_get_string(&values[MQTT_PASSWORD_FILE]),
        .ca_file = g_value_get_string(&values[MQTT_CA_FILE]),
        .cert_file = g_value_get_string(&values[MQTT_CERT_FILE]),
        .key_file = g_value_get_string(&values[MQTT_KEY_FILE]),
        .client_id = g_value_get_string(&values[MQTT_CLIENT_ID]),
        .retains = g_value_get_boolean(&values[MQTT_RETAIN]),
        .capacity = g_value_get_uint(&values[MQTT_QUEUE]),
    };
    gboolean is_wanted = settings.uri != NULL;
    if (is_wanted)
        outlets->mqtt = gst_oasis_mqtt_open(outlets->element, &settings, error);
    for (guint i = 0; i < N_PROPERTIES; i++)
        g_value_unset(&values[i]);
    return !is_wanted || outlets->mqtt;
}

gboolean gst_oasis_outlets_open(GstOasisOutlets *outlets, const char *source, GError **error)
{
    g_autofree char *location = dup_text(outlets, LOCATION);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&outlets->lock);
    return (!location || gst_oasis_line_log_follow(&outlets->log, location, error)) &&
           open_mqtt(outlets, source, error);
}

gboolean gst_oasis_outlets_send(GstOasisOutlets *outlets, const char *line, GError **error)
{
    GST_LOG_OBJECT(outlets->element, "%s", line);
    if (outlets->mqtt)
        gst_oasis_mqtt_send(outlets->mqtt, line);
    if (is_on(outlets, POST_MESSAGES)) {
        GstStructure *fields =
            gst_structure_new(GST_OASIS_MESSAGE_NAME, "json", G_TYPE_STRING, line, NULL);
        gst_element_post_message(outlets->element,
                                 gst_message_new_element(GST_OBJECT(outlets->element), fields));
    }

    g_autofree char *location = dup_text(outlets, LOCATION);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&outlets->lock);
    if (location)
        return gst_oasis_line_log_append(&outlets->log, location, line, error);
    gst_oasis_line_log_close(&outlets->log);
    return TRUE;
}

void gst_oasis_outlets_close(GstOasisOutlets *outlets)
{
    g_clear_pointer(&outlets->mqtt, gst_oasis_mqtt_close);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&outlets->lock);
    gst_oasis_line_log_close(&outlets->log);
}
