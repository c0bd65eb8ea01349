#include "support.h"

#include "elements.h"
#include "lines/outlets.h"
#include "pictures/photo.h"
#include "shared-context.h"

/* Of 1000. Resampled pixels move an edge a little; a wrong geometry moves it by hundreds. */
#define BOX_TOLERANCE 50

static Frame original;
static char *original_record;

static void paste(GdkPixbuf *canvas, const char *path, int x, int y, double scale)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GdkPixbuf) photo = gst_oasis_photo_load(path, &error);
    g_assert_no_error(error);
    gdk_pixbuf_scale(photo, canvas, x, y, (int)(gdk_pixbuf_get_width(photo) * scale),
                     (int)(gdk_pixbuf_get_height(photo) * scale), x, y, scale, scale,
                     GDK_INTERP_BILINEAR);
}

void init_tests(int *argc, char ***argv)
{
    g_test_init(argc, argv, NULL);
#ifdef __SANITIZE_ADDRESS__
    gst_init(NULL, NULL); /* LeakSanitizer would report the tracer's own factory */
#else
    g_setenv("GST_TRACERS", "leaks", TRUE); /* its warning in gst_deinit() is fatal here */
    gst_init(NULL, NULL);
    g_autolist(GstTracer) tracers = gst_tracing_get_active_tracers();
    g_assert_nonnull(tracers);
#endif
    g_assert_true(gst_oasis_register_elements(NULL));

    g_autoptr(GdkPixbuf) canvas =
        gdk_pixbuf_new(GDK_COLORSPACE_RGB, FALSE, 8, SCENE_WIDTH, SCENE_HEIGHT);
    gdk_pixbuf_fill(canvas, 0x000000ff);
    paste(canvas, SAMPLE_PERSON, 20, 16, 0.55);
    paste(canvas, SAMPLE_CAT, 330, 240, 0.6);
    gst_video_info_set_format(&original.info, GST_VIDEO_FORMAT_RGB, SCENE_WIDTH, SCENE_HEIGHT);
    original.buffer = gst_buffer_new_memdup(gdk_pixbuf_read_pixels(canvas), original.info.size);
}

int run_tests_and_then(void (*tear_down)(void))
{
    /* Holding the shared context saves each test from loading the model again. */
    OasisContext *context = gst_oasis_context_acquire(NULL, 0, NULL);
    int status = g_test_run();
    if (tear_down)
        tear_down();
    gst_oasis_context_release(context);
    frame_clear(&original);
    g_free(original_record);
    gst_deinit();
    return status;
}

void frame_clear(Frame *frame)
{
    gst_clear_buffer(&frame->buffer);
}

Frame scene_as(const GstVideoInfo *info)
{
    Frame frame = {*info, gst_buffer_new_allocate(NULL, info->size, NULL)};
    gst_buffer_memset(frame.buffer, 0, 0xff, info->size);

    GstVideoFrame from, to;
    g_assert_true(gst_video_frame_map(&from, &original.info, original.buffer, GST_MAP_READ));
    g_assert_true(gst_video_frame_map(&to, info, frame.buffer, GST_MAP_WRITE));
    GstVideoConverter *converter = gst_video_converter_new(&original.info, info, NULL);
    gst_video_converter_frame(converter, &from, &to);
    gst_video_converter_free(converter);
    gst_video_frame_unmap(&from);
    gst_video_frame_unmap(&to);
    return frame;
}

Frame scene(GstVideoFormat format, int width, int height)
{
    GstVideoInfo info;
    gst_video_info_set_format(&info, format, width, height);
    return scene_as(&info);
}

GstHarness *harness_new(const char *launch)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GstElement) bin = gst_parse_bin_from_description_full(
        launch, TRUE, NULL, GST_PARSE_FLAG_NO_SINGLE_ELEMENT_BINS, &error);
    g_assert_no_error(error);
    gst_object_ref_sink(bin);
    g_autoptr(GstBus) bus = gst_bus_new();
    gst_element_set_bus(bin, bus);

    GstHarness *harness = gst_harness_new_with_element(bin, "sink", "src");
    gst_harness_set_live(harness, FALSE);
    return harness;
}

void harness_free(GstHarness *harness)
{
    /* A message holds its element, which holds the bus. */
    gst_bus_set_flushing(GST_ELEMENT_BUS(harness->element), TRUE);
    gst_harness_teardown(harness);
}

void restart(GstHarness *harness)
{
    g_assert_cmpint(gst_element_set_state(harness->element, GST_STATE_NULL), ==,
                    GST_STATE_CHANGE_SUCCESS);
    gst_harness_play(harness);

    /* A source that had stopped too would send its caps and segment again. */
    gst_pad_set_active(harness->srcpad, FALSE);
    gst_pad_set_active(harness->srcpad, TRUE);
    g_assert_true(gst_harness_push_event(harness, gst_event_new_stream_start("again")));
}

void set_property(GstHarness *harness, const char *name, const char *text)
{
    gst_util_set_object_arg(G_OBJECT(harness->element), name, text);
}

GstFlowReturn push(GstHarness *harness, const Frame *frame)
{
    g_autoptr(GstCaps) caps = gst_video_info_to_caps(&frame->info);
    g_autoptr(GstCaps) current = gst_pad_get_current_caps(harness->srcpad);
    if (!current || !gst_caps_is_equal(caps, current))
        gst_harness_set_src_caps(harness, g_steal_pointer(&caps));
    return gst_harness_push(harness, gst_buffer_ref(frame->buffer));
}

GstBuffer *run(GstHarness *harness, const Frame *frame)
{
    g_assert_cmpstr(gst_flow_get_name(push(harness, frame)), ==, "ok");
    GstBuffer *buffer = gst_harness_try_pull(harness);
    g_assert_nonnull(buffer);
    return buffer;
}

char *describe(GstHarness *harness, const Frame *frame)
{
    g_autoptr(GstBuffer) buffer = run(harness, frame);
    g_autoptr(GRegex) track = g_regex_new(",\"track\":\\d+", 0, 0, NULL);
    const char *json = gst_structure_get_string(record_meta(buffer), "json");
    return g_regex_replace_literal(track, json, -1, 0, "", 0, NULL);
}

const GstStructure *record_meta(GstBuffer *buffer)
{
    GstCustomMeta *meta = gst_buffer_get_custom_meta(buffer, "OasisRecordMeta");
    g_assert_nonnull(meta);
    return gst_custom_meta_get_structure(meta);
}

char *pop_line(GstElement *element)
{
    g_autoptr(GstMessage) message =
        gst_bus_pop_filtered(GST_ELEMENT_BUS(element), GST_MESSAGE_ELEMENT);
    if (!message)
        return NULL;
    g_assert_true(gst_message_has_name(message, GST_OASIS_MESSAGE_NAME));
    return g_strdup(gst_structure_get_string(gst_message_get_structure(message), "json"));
}

void assert_bus_error(GstElement *element, GQuark domain, int code, const char *pattern)
{
    g_autoptr(GstMessage) message =
        gst_bus_pop_filtered(GST_ELEMENT_BUS(element), GST_MESSAGE_ERROR);
    g_assert_nonnull(message);
    g_autoptr(GError) error = NULL;
    gst_message_parse_error(message, &error, NULL);
    g_assert_error(error, domain, code);
    if (!g_pattern_match_simple(pattern, error->message))
        g_error("\"%s\" does not match \"%s\"", error->message, pattern);
}

JsonObject *parse(const char *json)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(JsonNode) root = json_from_string(json, &error);
    g_assert_no_error(error);
    g_assert_true(JSON_NODE_HOLDS_OBJECT(root));
    return json_node_dup_object(root);
}

Box find_box(const char *record, const char *name)
{
    g_autoptr(JsonObject) root = parse(record);
    JsonArray *objects = json_object_get_array_member(root, "objects");

    for (guint i = 0; i < json_array_get_length(objects); i++) {
        JsonObject *object = json_array_get_object_element(objects, i);
        JsonArray *box = json_object_get_array_member(object, "bbox");
        if (g_str_equal(json_object_get_string_member(object, "name"), name))
            return (Box){json_array_get_int_element(box, 0), json_array_get_int_element(box, 1),
                         json_array_get_int_element(box, 2), json_array_get_int_element(box, 3)};
    }
    g_error("no %s in %s", name, record);
}

void assert_box_near(Box box, Box expected)
{
    g_assert_cmpfloat_with_epsilon(box.left, expected.left, BOX_TOLERANCE);
    g_assert_cmpfloat_with_epsilon(box.top, expected.top, BOX_TOLERANCE);
    g_assert_cmpfloat_with_epsilon(box.right, expected.right, BOX_TOLERANCE);
    g_assert_cmpfloat_with_epsilon(box.bottom, expected.bottom, BOX_TOLERANCE);
}

const char *scene_record(void)
{
    if (!original_record) {
        g_autoptr(GstHarness) harness = harness_new("oasisdescribe " SMALL);
        original_record = describe(harness, &original);
    }
    return original_record;
}

void assert_is_scene(const char *record)
{
    assert_box_near(find_box(record, "person"), find_box(scene_record(), "person"));
    assert_box_near(find_box(record, "cat"), find_box(scene_record(), "cat"));
}
