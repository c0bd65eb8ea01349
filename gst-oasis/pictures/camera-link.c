#include "pictures/camera-link.h"

#include "common/messages.h"
#include "common/secrets.h"

#include <gst/app/gstappsink.h>
#include <oasis/oasis.h>

/* Room for a burst from the decoder. Under load it is also the lag, in frames. */
#define WAITING_FRAMES 4

#define PIPELINE                                                                                   \
    "uridecodebin name=input caps=video/x-raw(ANY) expose-all-streams=false ! "                    \
    "appsink name=output caps=video/x-raw sync=false enable-last-sample=false "                    \
    "wait-on-eos=false max-buffers=" G_STRINGIFY(WAITING_FRAMES)

struct GstOasisLink {
    const GstOasisCamera *camera;
    GstElement *pipeline, *output;
    gboolean is_live; /* atomic */
};

static gboolean takes_login(const char *scheme)
{
    return scheme && (g_str_has_prefix(scheme, "rtsp") || g_str_has_prefix(scheme, "http"));
}

static void separate_login(GstOasisCamera *camera)
{
    g_autofree char *scheme = NULL, *user = NULL, *password = NULL, *host = NULL;
    g_autofree char *path = NULL, *query = NULL, *fragment = NULL;
    int port;
    GUriFlags flags = G_URI_FLAGS_HAS_PASSWORD | G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED;
    if (!g_uri_split_with_user(camera->uri, flags, &scheme, &user, &password, NULL, &host, &port,
                               &path, &query, &fragment, NULL) ||
        !user || !takes_login(scheme))
        return;

    camera->user = g_uri_unescape_string(user, NULL);
    camera->password = g_uri_unescape_string(password, NULL);
    if (!camera->password) /* a bare % */
        camera->password = g_steal_pointer(&password);
    g_free(camera->uri);
    camera->uri = g_uri_join(flags, scheme, NULL, host, port, path, query, fragment);
}

gboolean gst_oasis_camera_init(GstOasisCamera *camera, const char *uri, const char *password_file,
                               GError **error)
{
    if (!uri || !gst_uri_is_valid(uri)) {
        g_set_error(error, OASIS_ERROR, OASIS_ERROR_OPTIONS,
                    "invalid options: uri must be a URI, such as rtsp://HOST");
        return FALSE;
    }
    camera->uri = gst_oasis_escape_uri(uri);
    separate_login(camera);
    if (!password_file)
        return TRUE;

    if (!camera->user) {
        g_set_error(
            error, OASIS_ERROR, OASIS_ERROR_OPTIONS,
            "invalid options: password-file needs an RTSP or HTTP URI that has USER@ before "
            "its host");
        return FALSE;
    }
    g_free(camera->password);
    camera->password = gst_oasis_read_password(password_file, error);
    return camera->password != NULL;
}

void gst_oasis_camera_clear(GstOasisCamera *camera)
{
    g_free(camera->uri);
    g_free(camera->user);
    g_free(camera->password);
    *camera = (GstOasisCamera){0};
}

static gboolean is_made_by(GstElement *element, const char *factory)
{
    GstElementFactory *maker = gst_element_get_factory(element);
    return maker && g_str_equal(GST_OBJECT_NAME(maker), factory);
}

static void on_source(GstElement *decoder, GstElement *source, const GstOasisLink *link)
{
    const GstOasisCamera *camera = link->camera;
    if (camera->user)
        g_object_set(source, "user-id", camera->user, "user-pw", camera->password, NULL);
    if (is_made_by(source, "rtspsrc"))
        g_object_set(source, "latency", camera->latency_ms, "add-reference-timestamp-meta", TRUE,
                     NULL);
}

static void on_element(GstBin *pipeline, GstBin *parent, GstElement *element, gpointer unused)
{
    /* Otherwise decodebin gathers megabytes, in case a second stream comes. */
    if (is_made_by(element, "multipartdemux"))
        g_object_set(element, "single-stream", TRUE, NULL);
}

static void go_live(GstOasisLink *link)
{
    g_atomic_int_set(&link->is_live, TRUE);
    gst_app_sink_set_drop(GST_APP_SINK(link->output), TRUE);
}

/* MJPEG has no timestamps. */
static GstPadProbeReturn stamp_arrival(GstPad *pad, GstPadProbeInfo *info, gpointer link)
{
    GstBuffer *frame = info->data = gst_buffer_make_writable(info->data);
    GST_BUFFER_PTS(frame) = gst_oasis_link_now(link);
    return GST_PAD_PROBE_OK;
}

/* To GStreamer, an MJPEG camera on HTTP is a file. Only its content type says otherwise. */
static gboolean announces_mjpeg(GstMessage *message)
{
    g_autoptr(GstStructure) headers = NULL;
    if (!gst_message_has_name(message, "http-headers") ||
        !gst_structure_get(gst_message_get_structure(message), "response-headers",
                           GST_TYPE_STRUCTURE, &headers, NULL))
        return FALSE;

    for (int i = 0; i < gst_structure_n_fields(headers); i++) {
        const char *name = gst_structure_nth_field_name(headers, i);
        const char *value = gst_structure_get_string(headers, name);
        if (value && g_ascii_strcasecmp(name, "content-type") == 0)
            return g_ascii_strncasecmp(value, "multipart/", strlen("multipart/")) == 0;
    }
    return FALSE;
}

static GstBusSyncReply keep_errors(GstBus *bus, GstMessage *message, gpointer user_data)
{
    GstOasisLink *link = user_data;
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR)
        return GST_BUS_PASS;

    if (announces_mjpeg(message) && !gst_oasis_link_is_live(link)) {
        go_live(link);
        gst_pad_add_probe(GST_BASE_SINK_PAD(link->output), GST_PAD_PROBE_TYPE_BUFFER, stamp_arrival,
                          link, NULL);
    }
    gst_message_unref(message);
    return GST_BUS_DROP;
}

GstOasisLink *gst_oasis_link_new(const GstOasisCamera *camera, GError **error)
{
    GstElement *pipeline =
        gst_parse_launch_full(PIPELINE, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);
    if (!pipeline)
        return NULL;
    GstOasisLink *link = g_new0(GstOasisLink, 1);
    link->camera = camera;
    link->pipeline = gst_object_ref_sink(pipeline);
    link->output = gst_bin_get_by_name(GST_BIN(pipeline), "output");

    g_autoptr(GstElement) input = gst_bin_get_by_name(GST_BIN(pipeline), "input");
    g_object_set(input, "uri", camera->uri, NULL);
    g_signal_connect(input, "source-setup", G_CALLBACK(on_source), link);
    g_signal_connect(pipeline, "deep-element-added", G_CALLBACK(on_element), NULL);
    gst_bus_set_sync_handler(GST_ELEMENT_BUS(pipeline), keep_errors, link, NULL);

    /* A failure to start is on the bus. */
    GstStateChangeReturn paused = gst_element_set_state(pipeline, GST_STATE_PAUSED);
    if (paused == GST_STATE_CHANGE_NO_PREROLL)
        go_live(link);
    if (paused != GST_STATE_CHANGE_FAILURE)
        gst_element_set_state(pipeline, GST_STATE_PLAYING);
    return link;
}

void gst_oasis_link_free(GstOasisLink *link)
{
    gst_element_set_state(link->pipeline, GST_STATE_NULL);
    gst_object_unref(link->output);
    gst_object_unref(link->pipeline);
    g_free(link);
}

GstMiniObject *gst_oasis_link_pull(GstOasisLink *link, GstClockTime timeout, GError **error)
{
    GstAppSink *output = GST_APP_SINK(link->output);
    GstMiniObject *object = gst_app_sink_try_pull_object(output, timeout);
    if (object)
        return object;

    /* A sink that has not started claims to be at the end, and does not wait. */
    gboolean started = GST_PAD_IS_ACTIVE(GST_BASE_SINK_PAD(output));
    gboolean ended = started && gst_app_sink_is_eos(output);
    g_autoptr(GstMessage) message =
        gst_bus_timed_pop(GST_ELEMENT_BUS(link->pipeline), started ? 0 : timeout);
    if (message) {
        g_autofree char *cause = gst_oasis_explain_error(message);
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED, cause);
    } else if (ended) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_CLOSED, "the stream ended");
    }
    return NULL;
}

gboolean gst_oasis_link_is_live(GstOasisLink *link)
{
    return g_atomic_int_get(&link->is_live);
}

gboolean gst_oasis_link_has_end(GstOasisLink *link)
{
    gint64 duration;
    return !gst_oasis_link_is_live(link) ||
           (gst_element_query_duration(link->output, GST_FORMAT_TIME, &duration) && duration > 0);
}

GstClockTime gst_oasis_link_latency(GstOasisLink *link)
{
    GstClockTime latency = 0;
    g_autoptr(GstQuery) query = gst_query_new_latency();
    if (gst_pad_peer_query(GST_BASE_SINK_PAD(link->output), query))
        gst_query_parse_latency(query, NULL, &latency, NULL);
    return latency;
}

GstClockTime gst_oasis_link_now(GstOasisLink *link)
{
    return gst_element_get_current_running_time(link->output);
}
