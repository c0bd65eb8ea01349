#include "lines/mqtt-target.h"

#include "common/secrets.h"

#include <errno.h>
#include <mosquitto.h>
#include <oasis/oasis.h>
#include <unistd.h>

#define PLAIN_PORT 1883
#define TLS_PORT 8883

static gboolean G_GNUC_PRINTF(2, 3) refuse(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_set_error(error, OASIS_ERROR, OASIS_ERROR_OPTIONS, "invalid options: %s", reason);
    return FALSE;
}

/* No message quotes the URI, in which a mistyped password may be anywhere. */
static gboolean read_uri(GstOasisMqttTarget *target, const char *text, GError **error)
{
    g_autoptr(GUri) uri = g_uri_parse(text, G_URI_FLAGS_HAS_PASSWORD, NULL);
    const char *scheme = uri ? g_uri_get_scheme(uri) : "";
    target->uses_tls = g_str_equal(scheme, "mqtts");
    target->host = g_strdup(uri ? g_uri_get_host(uri) : NULL);
    if ((!target->uses_tls && !g_str_equal(scheme, "mqtt")) || !target->host || !*target->host ||
        strchr(target->host, '@') || strlen(g_uri_get_path(uri)) > 1 || g_uri_get_query(uri) ||
        g_uri_get_fragment(uri))
        return refuse(error, "mqtt must be mqtt://HOST or mqtts://HOST, with at most a login and a "
                             "port; the topic goes in mqtt-topic");

    int usual_port = target->uses_tls ? TLS_PORT : PLAIN_PORT;
    target->port = g_uri_get_port(uri) > 0 ? g_uri_get_port(uri) : usual_port;
    target->user = g_strdup(g_uri_get_user(uri));
    target->password = g_strdup(g_uri_get_password(uri));
    target->name =
        g_uri_join(G_URI_FLAGS_NONE, scheme, NULL, target->host, target->port, "", NULL, NULL);
    return TRUE;
}

static gboolean read_password(GstOasisMqttTarget *target, const char *path, GError **error)
{
    if (!path)
        return TRUE;
    if (!target->user)
        return refuse(error, "mqtt-password-file needs USER@ before the broker's host");
    g_free(target->password);
    target->password = gst_oasis_read_password(path, error);
    return target->password != NULL;
}

static gboolean take_tls_file(const GstOasisMqttTarget *target, char **field, const char *path,
                              GError **error)
{
    *field = g_strdup(path);
    if (path && !target->uses_tls)
        return refuse(error, "certificates and keys need mqtts://, since mqtt:// is not encrypted");
    if (path && access(path, R_OK) != 0)
        return refuse(error, "cannot read %s: %s", path, g_strerror(errno));
    return TRUE;
}

/* A source is one level of a topic, whatever it is called. */
static char *as_level(const char *source)
{
    g_autofree char *valid = g_utf8_make_valid(*source ? source : "_", -1);
    GString *level = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        g_string_append_unichar(level,
                                g_unichar_isprint(letter) && !strchr("/+#$", *at) ? letter : '_');
    }
    return g_string_free(level, FALSE);
}

static gboolean name_topics(GstOasisMqttTarget *target, const char *pattern, const char *source,
                            GError **error)
{
    g_autofree char *level = as_level(source);
    GString *topic = g_string_new(pattern);
    g_string_replace(topic, "{source}", level, 0);
    target->topic = g_string_free(topic, FALSE);
    target->status_topic = g_strconcat(target->topic, "/status", NULL);
    target->dropped_topic = g_strconcat(target->topic, "/dropped", NULL);

    const char *longest = target->dropped_topic;
    if (!*target->topic || mosquitto_pub_topic_check(longest) != MOSQ_ERR_SUCCESS ||
        mosquitto_validate_utf8(longest, (int)strlen(longest)) != MOSQ_ERR_SUCCESS)
        return refuse(error, "mqtt-topic must be text without + or #, such as oasis/{source}");
    return TRUE;
}

gboolean gst_oasis_mqtt_target_init(GstOasisMqttTarget *target,
                                    const GstOasisMqttSettings *settings, GError **error)
{
    target->client_id = g_strdup(settings->client_id);
    if (!settings->cert_file != !settings->key_file)
        return refuse(error, "mqtt-cert-file and mqtt-key-file go together");
    return read_uri(target, settings->uri, error) &&
           read_password(target, settings->password_file, error) &&
           take_tls_file(target, &target->ca_file, settings->ca_file, error) &&
           take_tls_file(target, &target->cert_file, settings->cert_file, error) &&
           take_tls_file(target, &target->key_file, settings->key_file, error) &&
           name_topics(target, settings->topic, settings->source, error);
}

void gst_oasis_mqtt_target_clear(GstOasisMqttTarget *target)
{
    char *strings[] = {target->name,         target->host,         target->user,
                       target->password,     target->client_id,    target->ca_file,
                       target->cert_file,    target->key_file,     target->topic,
                       target->status_topic, target->dropped_topic};
    for (guint i = 0; i < G_N_ELEMENTS(strings); i++)
        g_free(strings[i]);
    *target = (GstOasisMqttTarget){0};
}

/* OpenSSL would ask on the terminal for the passphrase of an encrypted key. */
static int no_passphrase(char *buffer, int size, int is_writing, void *client)
{
    return 0;
}

int gst_oasis_mqtt_target_apply(const GstOasisMqttTarget *target, struct mosquitto *client)
{
    int result = mosquitto_username_pw_set(client, target->user, target->password);
    if (result != MOSQ_ERR_SUCCESS || !target->uses_tls)
        return result;

    /* The library takes a client's certificate only beside a file or a folder of authorities. */
    mosquitto_int_option(client, MOSQ_OPT_TLS_USE_OS_CERTS, !target->ca_file);
    return mosquitto_tls_set(client, target->ca_file, target->ca_file ? NULL : "/etc/ssl/certs",
                             target->cert_file, target->key_file, no_passphrase);
}
