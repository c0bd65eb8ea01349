#include "commands.h"
#include "draft.h"
#include "elements.h"
#include "gstoasisbase.h"
#include "outlets.h"
#include "output.h"
#include "recorder.h"

#include <glib-unix.h>

/* No text of the user's goes in these: it is all set as properties. */
#define ANALYSE                                                                                    \
    " ! queue name=queue max-size-buffers=1 max-size-bytes=0 max-size-time=0 ! videoconvert ! "    \
    "%s name=analyser post-messages=true ! fakesink sync=false"
#define PHOTO_PIPELINE "oasisphotosrc name=input" ANALYSE
#define VIDEO_PIPELINE                                                                             \
    "uridecodebin name=input caps=video/x-raw(ANY) expose-all-streams=false" ANALYSE

#define STOP_MESSAGE "oasis-stop"
#define RTSP_BUFFER_MS 200 /* rtspsrc would hold every frame back for two seconds */

typedef struct {
    GstElement *pipeline;
    GMainLoop *loop;
    const char *source; /* the input, fit to be shown */
    GError *error;      /* the first one */
} Watch;

static char *input_to_uri(const char *input, GError **error)
{
    if (g_str_has_prefix(input, "/dev/video") || g_str_has_prefix(input, "/dev/v4l/"))
        return g_strconcat("v4l2://", input, NULL);
    /* A space would hide from without_secrets() where the URI ends. */
    if (strstr(input, "://") && gst_uri_is_valid(input))
        return g_uri_escape_string(input, G_URI_RESERVED_CHARS_ALLOWED_IN_PATH "?#[]%", FALSE);
    g_autofree char *path = g_canonicalize_filename(input, NULL);
    return g_filename_to_uri(path, NULL, error);
}

static gboolean set_from_text(GstElement *element, const char *name, const char *text,
                              GError **error)
{
    const GParamSpec *spec = g_object_class_find_property(G_OBJECT_GET_CLASS(element), name);
    g_auto(GValue) value = G_VALUE_INIT;
    g_value_init(&value, spec->value_type);

    if (G_VALUE_HOLDS_STRING(&value)) {
        g_value_set_string(&value, text);
    } else if (!gst_value_deserialize(&value, text) ||
               g_param_value_validate((GParamSpec *)spec, &value)) {
        g_set_error(error, OASIS_ERROR, OASIS_ERROR_OPTIONS, "invalid options: %s cannot be \"%s\"",
                    name, text);
        return FALSE;
    }
    g_object_set_property(G_OBJECT(element), name, &value);
    return TRUE;
}

/* Every flag of this command but --draw is a property of the element. */
static gboolean configure_analyser(const Watch *watch, const Arguments *arguments, GError **error)
{
    g_autoptr(GstElement) analyser = gst_bin_get_by_name(GST_BIN(watch->pipeline), "analyser");
    g_object_set(analyser, "source-id", watch->source, NULL);

    GHashTableIter iterator;
    gpointer name, text;
    g_hash_table_iter_init(&iterator, arguments->flags);
    while (g_hash_table_iter_next(&iterator, &name, &text)) {
        const char *property = g_str_equal(name, "schema") ? "schema-file" : name;
        gboolean is_printed_anyway = g_str_equal(name, "location") && g_str_equal(text, "-");
        if (!g_str_equal(name, "draw") && !is_printed_anyway &&
            !set_from_text(analyser, property, text, error))
            return FALSE;
    }
    return TRUE;
}

static GstPadProbeReturn record_frame(GstPad *pad, GstPadProbeInfo *info, gpointer recorder)
{
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pad);
    /* A pad that is being stopped has lost its caps. */
    if (caps && !recorder_add(recorder, GST_PAD_PROBE_INFO_BUFFER(info), caps))
        gst_element_post_message(
            GST_PAD_PARENT(pad),
            gst_message_new_application(NULL, gst_structure_new_empty(STOP_MESSAGE)));
    return GST_PAD_PROBE_OK;
}

static Recorder *attach_recorder(const Watch *watch, const char *path, const char *uri,
                                 GError **error)
{
    g_autofree char *input = g_filename_from_uri(uri, NULL, NULL);
    Recorder *recorder = recorder_new(path, input, error);
    if (recorder) {
        g_autoptr(GstElement) analyser = gst_bin_get_by_name(GST_BIN(watch->pipeline), "analyser");
        gst_pad_add_probe(GST_BASE_TRANSFORM_SRC_PAD(analyser), GST_PAD_PROBE_TYPE_BUFFER,
                          record_frame, recorder, NULL);
    }
    return recorder;
}

static void on_source_setup(GstElement *decoder, GstElement *source, gpointer unused)
{
    if (g_str_equal(GST_OBJECT_NAME(gst_element_get_factory(source)), "rtspsrc"))
        g_object_set(source, "latency", RTSP_BUFFER_MS, "add-reference-timestamp-meta", TRUE, NULL);
}

static gboolean is_photo(const char *path)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFileInfo) info = g_file_query_info(file, G_FILE_ATTRIBUTE_STANDARD_CONTENT_TYPE,
                                                  G_FILE_QUERY_INFO_NONE, NULL, NULL);
    return info && g_str_has_prefix(g_file_info_get_content_type(info), "image/");
}

/* uridecodebin would ignore a photo's EXIF rotation, and never reach the end of a GIF. */
static GstElement *new_pipeline(const char *uri, const char *analyser, GError **error)
{
    g_autofree char *path = g_filename_from_uri(uri, NULL, NULL);
    gboolean photo = path && is_photo(path);
    g_autofree char *launch = g_strdup_printf(photo ? PHOTO_PIPELINE : VIDEO_PIPELINE, analyser);
    GstElement *pipeline = gst_parse_launch_full(launch, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);
    if (!pipeline)
        return NULL;

    g_autoptr(GstElement) input = gst_bin_get_by_name(GST_BIN(pipeline), "input");
    if (photo) {
        g_object_set(input, "location", path, NULL);
    } else {
        g_object_set(input, "uri", uri, NULL);
        g_signal_connect(input, "source-setup", G_CALLBACK(on_source_setup), NULL);
    }
    return gst_object_ref_sink(pipeline);
}

/* In the streaming thread, so that a slow reader holds the video back and no lines pile up. */
static GstBusSyncReply print_frame_line(GstBus *bus, GstMessage *message, gpointer unused)
{
    if (!gst_message_has_name(message, GST_OASIS_MESSAGE_NAME))
        return GST_BUS_PASS;

    g_autoptr(GError) error = NULL;
    if (!print_line(gst_structure_get_string(gst_message_get_structure(message), "json"), &error))
        gst_bus_post(bus, gst_message_new_error(GST_MESSAGE_SRC(message), error, NULL));
    gst_message_unref(message);
    return GST_BUS_DROP;
}

static void keep_first_error(Watch *watch, GstMessage *message)
{
    if (watch->error)
        return;
    gst_message_parse_error(message, &watch->error, NULL);

    if (g_error_matches(watch->error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS)) {
        watch->error->domain = OASIS_ERROR;
        watch->error->code = OASIS_ERROR_OPTIONS;
    } else if (!GST_IS_OASIS_BASE(GST_MESSAGE_SRC(message))) {
        g_autofree char *explanation = explain_bus_error(message);
        g_free(watch->error->message);
        watch->error->message = g_strdup_printf("%s: %s", watch->source, explanation);
    }
}

static gboolean on_message(GstBus *bus, GstMessage *message, gpointer user_data)
{
    Watch *watch = user_data;

    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR)
        keep_first_error(watch, message);
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_LATENCY)
        gst_bin_recalculate_latency(GST_BIN(watch->pipeline));
    if (watch->error || GST_MESSAGE_TYPE(message) == GST_MESSAGE_EOS ||
        gst_message_has_name(message, STOP_MESSAGE))
        g_main_loop_quit(watch->loop);
    return G_SOURCE_CONTINUE;
}

static gboolean on_interrupt(gpointer loop)
{
    g_main_loop_quit(loop);
    return G_SOURCE_CONTINUE;
}

static gint64 stop_began;

static void kill_if_late(int number)
{
    if (g_get_monotonic_time() - stop_began > G_USEC_PER_SEC) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

/* A second Ctrl-C kills, should a blocked reader or camera hold up the stop. Not at once: `timeout`
 * sends every signal twice, which would cut off the video of --draw. */
static void kill_on_a_later_signal(void)
{
    stop_began = g_get_monotonic_time();
    struct sigaction action = {.sa_handler = kill_if_late, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

static void play(Watch *watch)
{
    g_autoptr(GstBus) bus = gst_element_get_bus(watch->pipeline);
    gst_bus_set_sync_handler(bus, print_frame_line, NULL, NULL);
    gst_bus_add_watch(bus, on_message, watch);
    g_unix_signal_add(SIGINT, on_interrupt, watch->loop);
    g_unix_signal_add(SIGTERM, on_interrupt, watch->loop);

    /* A live source does not wait, so the frames that come during an analysis give way to the
     * newest. A failure to start is on the bus. */
    GstStateChangeReturn paused = gst_element_set_state(watch->pipeline, GST_STATE_PAUSED);
    if (paused == GST_STATE_CHANGE_NO_PREROLL) {
        g_autoptr(GstElement) queue = gst_bin_get_by_name(GST_BIN(watch->pipeline), "queue");
        gst_util_set_object_arg(G_OBJECT(queue), "leaky", "downstream");
    }
    if (paused != GST_STATE_CHANGE_FAILURE)
        gst_element_set_state(watch->pipeline, GST_STATE_PLAYING);
    g_main_loop_run(watch->loop);

    kill_on_a_later_signal();
    gst_element_set_state(watch->pipeline, GST_STATE_NULL);
    gst_bus_remove_watch(bus);
}

int command_watch(const Arguments *arguments)
{
    g_autoptr(GError) error = NULL;
    if (!gst_init_check(NULL, NULL, &error))
        return fail(error);
    gst_oasis_register_elements(NULL);

    const char *input = arguments->operands[0];
    g_autofree char *uri = input_to_uri(input, &error);
    const char *analyser = arguments_value(arguments, "schema") ? "oasisform" : "oasisdescribe";
    g_autoptr(GstElement) pipeline = uri ? new_pipeline(uri, analyser, &error) : NULL;
    if (!pipeline)
        return fail(error);

    g_autofree char *source = without_secrets(strstr(input, "://") ? uri : input);
    g_autoptr(GMainLoop) loop = g_main_loop_new(NULL, FALSE);
    Watch watch = {pipeline, loop, source};
    g_autofree char *path = g_filename_from_uri(uri, NULL, NULL);
    char *inputs[] = {path, NULL}, *logs[] = {(char *)arguments_value(arguments, "location"), NULL};
    if (!check_inputs_are_spared(inputs, logs, "location", &error) ||
        !configure_analyser(&watch, arguments, &error))
        return fail(error);

    const char *out = arguments_value(arguments, "draw");
    g_autoptr(Recorder) recorder = out ? attach_recorder(&watch, out, uri, &error) : NULL;
    if (error)
        return fail(error);

    play(&watch);
    int status = watch.error ? fail(watch.error) : EXIT_SUCCESS;
    g_clear_error(&watch.error);
    return recorder && !recorder_finish(recorder, &error) ? fail(error) : status;
}
