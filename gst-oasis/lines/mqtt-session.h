/* One connection to an MQTT broker, which keeps its status topic up to date. For one thread. */
#pragma once

#include "lines/mqtt-target.h"

typedef struct GstOasisMqttSession GstOasisMqttSession;

/* Blocks while the host is looked up and reached. A failure shows at the first step.
 * `unconfirmed` holds the lines that the broker has yet to confirm, and keeps them at the end. */
GstOasisMqttSession *gst_oasis_mqtt_session_new(const GstOasisMqttTarget *target, gboolean retains,
                                                GQueue *unconfirmed);
void gst_oasis_mqtt_session_free(GstOasisMqttSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GstOasisMqttSession, gst_oasis_mqtt_session_free)

/* Reads and writes, after waiting up to a second for the broker or `wake_fd`. Returns NULL, or why
 * the session is over. */
const char *gst_oasis_mqtt_session_step(GstOasisMqttSession *session, int wake_fd);

/* Whether the broker has let us in. The rest is for after that. */
gboolean gst_oasis_mqtt_session_is_open(const GstOasisMqttSession *session);

/* Takes `line`. */
void gst_oasis_mqtt_session_send(GstOasisMqttSession *session, char *line);
void gst_oasis_mqtt_session_tell_dropped(GstOasisMqttSession *session, guint64 count);

/* Says "offline", and disconnects once that is confirmed. A later step then ends the session. */
void gst_oasis_mqtt_session_leave(GstOasisMqttSession *session);
