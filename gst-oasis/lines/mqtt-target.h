/* Which MQTT broker and topic the lines go to, and a client that is set up for them. */
#pragma once

#include "lines/mqtt.h"

struct mosquitto;

typedef struct {
    char *name; /* fit to be shown */
    char *host;
    int port;
    char *user, *password, *client_id;
    gboolean uses_tls;
    char *ca_file, *cert_file, *key_file;
    char *topic, *status_topic, *dropped_topic;
} GstOasisMqttTarget;

/* Refuses what could never work. Clear the target after a failure too. */
gboolean gst_oasis_mqtt_target_init(GstOasisMqttTarget *target,
                                    const GstOasisMqttSettings *settings, GError **error);
void gst_oasis_mqtt_target_clear(GstOasisMqttTarget *target);

/* Gives `client` the login and TLS. Returns a MOSQ_ERR_*. */
int gst_oasis_mqtt_target_apply(const GstOasisMqttTarget *target, struct mosquitto *client);
