/* Lines to an MQTT broker, through a bounded queue and a thread that connects as often as it must.
 */
#pragma once

#include <gst/gst.h>
#include <oasis/oasis.h>

/* The element's properties. Those that are not set are NULL. */
typedef struct {
    const char *uri, *topic, *source;
    const char *password_file, *ca_file, *cert_file, *key_file, *client_id;
    gboolean retains;
    guint capacity; /* in lines */
} GstOasisMqttSettings;

typedef struct GstOasisMqtt GstOasisMqtt;

#ifdef HAVE_MQTT

/* Fails only on bad settings. Trouble with the broker comes as warnings from `element`. */
GstOasisMqtt *gst_oasis_mqtt_open(GstElement *element, const GstOasisMqttSettings *settings,
                                  GError **error);

/* Never waits for the broker. A full queue drops its oldest line. */
void gst_oasis_mqtt_send(GstOasisMqtt *mqtt, const char *line);

/* Gives a broker that is not known to be down a moment to take the rest. */
void gst_oasis_mqtt_close(GstOasisMqtt *mqtt);

#else

static inline GstOasisMqtt *
gst_oasis_mqtt_open(GstElement *element, const GstOasisMqttSettings *settings, GError **error)
{
    g_set_error(error, OASIS_ERROR, OASIS_ERROR_OPTIONS,
                "invalid options: mqtt needs a build of Oasis with libmosquitto");
    return NULL;
}

static inline void gst_oasis_mqtt_send(GstOasisMqtt *mqtt, const char *line) {}
static inline void gst_oasis_mqtt_close(GstOasisMqtt *mqtt) {}

#endif
