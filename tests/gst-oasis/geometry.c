/* Frames that are turned, squashed, cropped, interlaced, tiny or empty. */
#include "support.h"

/* How a camera might have stored the scene, and the tag that says so. */
typedef struct {
    const char *tag, *method;
    gboolean swaps_axes, reverses_x, reverses_y; /* reversed after the swap */
} Turn;

static const Turn turns[] = {
    {"rotate-90", "90r", TRUE, FALSE, TRUE},
    {"rotate-180", "180", FALSE, TRUE, TRUE},
    {"rotate-270", "90l", TRUE, TRUE, FALSE},
    {"flip-rotate-0", "horiz", FALSE, TRUE, FALSE},
    {"flip-rotate-180", "vert", FALSE, FALSE, TRUE},
    {"flip-rotate-90", "ur-ll", TRUE, TRUE, TRUE},
    {"flip-rotate-270", "ul-lr", TRUE, FALSE, FALSE},
};

static Frame turned_scene(const Turn *turn)
{
    g_auto(Frame) upright = scene(GST_VIDEO_FORMAT_RGBx, SCENE_WIDTH, SCENE_HEIGHT);
    int width = turn->swaps_axes ? SCENE_HEIGHT : SCENE_WIDTH;
    int height = turn->swaps_axes ? SCENE_WIDTH : SCENE_HEIGHT;
    g_autofree guint32 *from = g_malloc(upright.info.size);
    guint32 *to = g_malloc(upright.info.size);
    gst_buffer_extract(upright.buffer, 0, from, upright.info.size);

    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            int u = turn->reverses_x ? width - 1 - x : x, v = turn->reverses_y ? height - 1 - y : y;
            to[y * width + x] = from[turn->swaps_axes ? u * SCENE_WIDTH + v : v * SCENE_WIDTH + u];
        }
    }
    Frame frame = {.buffer = gst_buffer_new_wrapped(to, upright.info.size)};
    gst_video_info_set_format(&frame.info, GST_VIDEO_FORMAT_RGBx, width, height);
    return frame;
}

static Box turned_box(Box box, const Turn *turn)
{
    if (turn->swaps_axes)
        box = (Box){box.top, box.left, box.bottom, box.right};
    if (turn->reverses_x)
        box = (Box){1000 - box.right, box.top, 1000 - box.left, box.bottom};
    if (turn->reverses_y)
        box = (Box){box.left, 1000 - box.bottom, box.right, 1000 - box.top};
    return box;
}

static void push_orientation_tag(GstHarness *harness, const char *tag)
{
    GstTagList *tags = gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION, tag, NULL);
    g_assert_true(gst_harness_push_event(harness, gst_event_new_tag(tags)));
}

static double best_score(const char *record)
{
    g_autoptr(JsonObject) root = parse(record);
    JsonArray *objects = json_object_get_array_member(root, "objects");
    return json_object_get_double_member(json_array_get_object_element(objects, 0), "score");
}

static void test_orientation(gconstpointer data)
{
    const Turn *turn = data;
    g_auto(Frame) frame = turned_scene(turn);
    g_autoptr(GstHarness) harness = harness_new("oasisdescribe " SMALL);

    push_orientation_tag(harness, turn->tag);
    g_autofree char *record = describe(harness, &frame);
    assert_box_near(find_box(record, "person"),
                    turned_box(find_box(scene_record(), "person"), turn));
    assert_box_near(find_box(record, "cat"), turned_box(find_box(scene_record(), "cat"), turn));
    g_assert_cmpfloat_with_epsilon(best_score(record), best_score(scene_record()), 0.02);

    /* The property wins over the tag. */
    push_orientation_tag(harness, "rotate-0");
    g_autofree char *as_stored = describe(harness, &frame);
    g_assert_cmpstr(as_stored, !=, record);
    set_property(harness, "orientation", turn->method);
    g_autofree char *by_property = describe(harness, &frame);
    g_assert_cmpstr(by_property, ==, record);
}

static void test_new_stream_forgets_the_tag(void)
{
    g_auto(Frame) frame = scene(GST_VIDEO_FORMAT_RGB, SCENE_WIDTH, SCENE_HEIGHT);
    g_autoptr(GstHarness) harness = harness_new("oasisdescribe " SMALL);
    push_orientation_tag(harness, "rotate-180");
    g_assert_true(gst_harness_push_event(harness, gst_event_new_stream_start("next")));
    g_autofree char *record = describe(harness, &frame);
    g_assert_cmpstr(record, ==, scene_record());
}

static void test_pixel_aspect(void)
{
    static const struct {
        int width, height, par_n, par_d;
    } cases[] = {{704, 576, 12, 11}, {352, 576, 24, 11}, {704, 288, 6, 11}};
    g_autoptr(GstHarness) harness = harness_new("oasisdescribe " SMALL);

    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Frame) frame = scene(GST_VIDEO_FORMAT_I420, cases[i].width, cases[i].height);
        frame.info.par_n = cases[i].par_n;
        frame.info.par_d = cases[i].par_d;
        g_autofree char *record = describe(harness, &frame);
        assert_is_scene(record);
    }

    /* The detector copes with squashing, so the boxes alone would not show a ratio ignored. */
    g_auto(Frame) frame = scene(GST_VIDEO_FORMAT_I420, 352, 576);
    g_autofree char *squashed = describe(harness, &frame);
    frame.info.par_n = 2;
    g_autofree char *unsquashed = describe(harness, &frame);
    g_assert_cmpstr(unsquashed, !=, squashed);
}

static void test_crop_meta(void)
{
    const int x = 101, y = 51;
    g_auto(Frame) inner = scene(GST_VIDEO_FORMAT_RGB, SCENE_WIDTH, SCENE_HEIGHT);
    g_auto(Frame) outer = scene(GST_VIDEO_FORMAT_RGB, 800, 600);
    for (int row = 0; row < SCENE_HEIGHT; row++) {
        guint8 pixels[SCENE_WIDTH * 3];
        gst_buffer_extract(inner.buffer, row * sizeof pixels, pixels, sizeof pixels);
        gst_buffer_fill(outer.buffer, ((y + row) * 800 + x) * 3, pixels, sizeof pixels);
    }
    gst_buffer_add_video_meta(outer.buffer, 0, GST_VIDEO_FORMAT_RGB, 800, 600);
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(outer.buffer);
    *crop = (GstVideoCropMeta){crop->meta, x, y, SCENE_WIDTH, SCENE_HEIGHT};
    outer.info = inner.info;

    g_autoptr(GstHarness) harness = harness_new("oasisdescribe " SMALL);
    g_autoptr(GstBuffer) plain = run(harness, &inner);
    restart(harness); /* or the second frame would have tracks */
    g_autoptr(GstBuffer) cropped = run(harness, &outer);
    g_assert_cmpstr(gst_structure_get_string(record_meta(cropped), "json"), ==, scene_record());

    /* Regions are in the pixels of the whole buffer. */
    const GstVideoRegionOfInterestMeta *a =
        gst_buffer_get_video_region_of_interest_meta_id(plain, 1);
    const GstVideoRegionOfInterestMeta *b =
        gst_buffer_get_video_region_of_interest_meta_id(cropped, 1);
    g_assert_cmpint(b->x, ==, a->x + x);
    g_assert_cmpint(b->y, ==, a->y + y);
}

static void test_interlaced(void)
{
    g_auto(Frame) frame = scene(GST_VIDEO_FORMAT_YUY2, 720, 540);
    frame.info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
    g_autoptr(GstHarness) harness = harness_new("oasisdescribe " SMALL);
    g_autofree char *still = describe(harness, &frame);
    assert_is_scene(still);

    /* Whatever has moved by the second field leaves no comb. */
    for (int row = 1; row < frame.info.height; row += 2)
        gst_buffer_memset(frame.buffer, row * frame.info.stride[0], 0, frame.info.stride[0]);
    g_autofree char *moving = describe(harness, &frame);
    g_assert_cmpstr(moving, ==, still);
}

static void test_resolution_changes(void)
{
    static const int sizes[][2] = {{640, 480}, {1280, 960}, {480, 360}, {640, 480}};
    g_autoptr(GstHarness) harness = harness_new("oasisdescribe " SMALL);

    for (guint i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_auto(Frame) frame = scene(GST_VIDEO_FORMAT_NV12, sizes[i][0], sizes[i][1]);
        g_autoptr(GstBuffer) buffer = run(harness, &frame);
        int width = 0;
        gst_structure_get_int(record_meta(buffer), "width", &width);
        g_assert_cmpint(width, ==, sizes[i][0]);
        assert_is_scene(gst_structure_get_string(record_meta(buffer), "json"));
    }
}

static void assert_nothing_in(GstHarness *harness, const Frame *frame)
{
    g_autofree char *record = describe(harness, frame);
    g_assert_cmpstr(record, ==, "{\"objects\":[]}");
}

static void test_tiny_frames(void)
{
    static const GstVideoFormat formats[] = {GST_VIDEO_FORMAT_I420, GST_VIDEO_FORMAT_NV12,
                                             GST_VIDEO_FORMAT_UYVY, GST_VIDEO_FORMAT_RGB};
    static const int sizes[][2] = {{1, 1}, {1, 300}, {300, 1}};
    g_autoptr(GstHarness) harness = harness_new("oasisdescribe " SMALL);

    for (guint f = 0; f < G_N_ELEMENTS(formats); f++) {
        for (guint s = 0; s < G_N_ELEMENTS(sizes); s++) {
            g_auto(Frame) frame = {0};
            gst_video_info_set_format(&frame.info, formats[f], sizes[s][0], sizes[s][1]);
            frame.buffer = gst_buffer_new_wrapped(g_malloc0(frame.info.size), frame.info.size);
            assert_nothing_in(harness, &frame);
        }
    }
}

static void test_black_flat_and_noisy_frames(void)
{
    static const struct {
        int level, noise;
    } cases[] = {{0, 0}, {128, 0}, {255, 0}, {10, 12}, {0, 255}};
    g_autoptr(GstHarness) harness = harness_new("oasisdescribe sections=objects");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Frame) frame = {0};
        gst_video_info_set_format(&frame.info, GST_VIDEO_FORMAT_RGB, SCENE_WIDTH, SCENE_HEIGHT);
        guint8 *pixels = g_malloc(frame.info.size);
        for (gsize at = 0; at < frame.info.size; at++)
            pixels[at] = cases[i].level + g_rand_int_range(random, 0, cases[i].noise + 1);
        frame.buffer = gst_buffer_new_wrapped(pixels, frame.info.size);
        assert_nothing_in(harness, &frame);
    }
}

int main(int argc, char **argv)
{
    init_tests(&argc, &argv);
    for (guint i = 0; i < G_N_ELEMENTS(turns); i++) {
        g_autofree char *path = g_strconcat("/geometry/orientation/", turns[i].tag, NULL);
        g_test_add_data_func(path, &turns[i], test_orientation);
    }
    g_test_add_func("/geometry/new-stream-forgets-the-tag", test_new_stream_forgets_the_tag);
    g_test_add_func("/geometry/pixel-aspect", test_pixel_aspect);
    g_test_add_func("/geometry/crop-meta", test_crop_meta);
    g_test_add_func("/geometry/interlaced", test_interlaced);
    g_test_add_func("/geometry/resolution-changes", test_resolution_changes);
    g_test_add_func("/geometry/tiny-frames", test_tiny_frames);
    g_test_add_func("/geometry/black-flat-and-noisy-frames", test_black_flat_and_noisy_frames);
    return run_tests();
}
