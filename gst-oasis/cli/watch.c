#include "commands.h"
#include "common/secrets.h"
#include "draft.h"
#include "elements.h"
#include "gstoasisbase.h"
#include "interrupt.h"
#include "lines/outlets.h"
#include "output.h"
#include "progress.h"
#include "properties.h"
#include "recorder.h"

/* No text of the user's goes in these: it is all set as properties. */
#define PIPELINE "%s ! videoconvert ! %s name=analyser post-messages=true ! fakesink sync=false"
#define PHOTO "oasisphotosrc name=input"
#define CAMERA "oasiscamerasrc name=input"
#define VIDEO                                                                                      \
    "uridecodebin name=input caps=video/x-raw(ANY) expose-all-streams=false ! "                    \
    "queue max-size-buffers=1 max-size-bytes=0 max-size-time=0"

#define STOP_MESSAGE "oasis-stop"

typedef struct {
    GstElement *pipeline;
    GstElement *camera; /* NULL for a file */
    GMainLoop *loop;
    const char *source; /* the input, fit to be shown */
    GError *error;      /* the first one */
} Watch;

static char *input_to_uri(const char *input, GError **error)
{
    if (g_str_has_prefix(input, "/dev/video") || g_str_has_prefix(input, "/dev/v4l/"))
        return g_strconcat("v4l2://", input, NULL);
    if (strstr(input, "://") && gst_uri_is_valid(input))
        return gst_oasis_escape_uri(input);
    g_autofree char *path = g_canonicalize_filename(input, NULL);
    return g_filename_to_uri(path, NULL, error);
}

static gboolean configure(const Watch *watch, const Arguments *arguments, GError **error)
{
    g_autoptr(GstElement) analyser = gst_bin_get_by_name(GST_BIN(watch->pipeline), "analyser");
    g_object_set(analyser, "source-id", watch->source, NULL);
    return set_properties(analyser, watch->camera, arguments, error);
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
    const char *source = photo ? PHOTO : path ? VIDEO : CAMERA;
    g_autofree char *launch = g_strdup_printf(PIPELINE, source, analyser);
    GstElement *pipeline = gst_parse_launch_full(launch, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);
    if (!pipeline)
        return NULL;

    g_autoptr(GstElement) input = gst_bin_get_by_name(GST_BIN(pipeline), "input");
    g_object_set(input, photo ? "location" : "uri", photo ? path : uri, NULL);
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
    else
        progress_count(TRUE);
    gst_message_unref(message);
    return GST_BUS_DROP;
}

/* Their messages are meant for people. */
static gboolean is_from_ours(const Watch *watch, GstMessage *message)
{
    return GST_IS_OASIS_BASE(message->src) || message->src == GST_OBJECT(watch->camera);
}

static gboolean is_news(GstMessage *message)
{
    return message->type == GST_MESSAGE_WARNING || message->type == GST_MESSAGE_INFO;
}

static void tell(GstMessage *message)
{
    g_autoptr(GError) news = NULL;
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_WARNING)
        gst_message_parse_warning(message, &news, NULL);
    else
        gst_message_parse_info(message, &news, NULL);
    say("%s", news->message);
}

static void keep_first_error(Watch *watch, GstMessage *message)
{
    if (watch->error)
        return;
    gst_message_parse_error(message, &watch->error, NULL);

    if (g_error_matches(watch->error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS)) {
        watch->error->domain = OASIS_ERROR;
        watch->error->code = OASIS_ERROR_OPTIONS;
    } else if (!is_from_ours(watch, message)) {
        g_autofree char *explanation = gst_oasis_explain_error(message);
        g_free(watch->error->message);
        watch->error->message = g_strdup_printf("%s: %s", watch->source, explanation);
    }
}

static gboolean on_message(GstBus *bus, GstMessage *message, gpointer user_data)
{
    Watch *watch = user_data;

    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR)
        keep_first_error(watch, message);
    if (is_news(message) && is_from_ours(watch, message))
        tell(message);
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_LATENCY)
        gst_bin_recalculate_latency(GST_BIN(watch->pipeline));
    if (watch->error || GST_MESSAGE_TYPE(message) == GST_MESSAGE_EOS ||
        gst_message_has_name(message, STOP_MESSAGE))
        g_main_loop_quit(watch->loop);
    return G_SOURCE_CONTINUE;
}

static gboolean on_interrupt(GCancellable *interrupted, gpointer loop)
{
    g_main_loop_quit(loop);
    return G_SOURCE_REMOVE;
}

static void play(Watch *watch)
{
    g_autoptr(GstBus) bus = gst_element_get_bus(watch->pipeline);
    gst_bus_set_sync_handler(bus, print_frame_line, NULL, NULL);
    gst_bus_add_watch(bus, on_message, watch);
    g_autoptr(GSource) interrupt = g_cancellable_source_new(catch_interrupts());
    g_source_set_callback(interrupt, G_SOURCE_FUNC(on_interrupt), watch->loop, NULL);
    g_source_attach(interrupt, NULL);

    progress_begin("line", 0);
    gst_element_set_state(watch->pipeline, GST_STATE_PLAYING); /* a failure is on the bus */
    g_main_loop_run(watch->loop);

    /* What the elements say as they stop, before NULL empties the bus. */
    gst_element_set_state(watch->pipeline, GST_STATE_READY);
    gst_bus_remove_watch(bus);
    for (GstMessage *message; (message = gst_bus_pop(bus)); gst_message_unref(message))
        if (is_news(message) && is_from_ours(watch, message))
            tell(message);
    gst_element_set_state(watch->pipeline, GST_STATE_NULL);
    progress_end();
}

int command_watch(const Arguments *arguments)
{
    g_autoptr(GError) error = NULL;
    const char *input = arguments->operands[0];
    g_autofree char *uri = input_to_uri(input, &error);
    const char *analyser = arguments_value(arguments, "schema") ? "oasisform" : "oasisdescribe";
    g_autoptr(GstElement) pipeline = uri ? new_pipeline(uri, analyser, &error) : NULL;
    if (!pipeline)
        return fail(error);

    g_autofree char *source = gst_oasis_without_secrets(strstr(input, "://") ? uri : input);
    g_autoptr(GMainLoop) loop = g_main_loop_new(NULL, FALSE);
    g_autofree char *path = g_filename_from_uri(uri, NULL, NULL);
    g_autoptr(GstElement) camera = path ? NULL : gst_bin_get_by_name(GST_BIN(pipeline), "input");
    Watch watch = {pipeline, camera, loop, source};
    char *inputs[] = {path, NULL}, *logs[] = {(char *)arguments_value(arguments, "location"), NULL};
    if (!check_inputs_are_spared(inputs, logs, "location", &error) ||
        !configure(&watch, arguments, &error))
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
