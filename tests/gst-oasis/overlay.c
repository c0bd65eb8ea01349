/* Where oasisoverlay draws, and what it leaves alone. */
#include "metadata/result-meta.h"
#include "pictures/picture.h"
#include "support.h"

#define CAT "oasisdescribe classes=cat max-objects=1 masks=false " SMALL

/* One for all, since finding the fonts is slow under the sanitisers. */
static GstHarness *overlay;

static Frame with_cat;

/* The scene, with the cat found in it. */
static const Frame *analysed(void)
{
    if (!with_cat.buffer) {
        g_auto(Frame) plain = scene(GST_VIDEO_FORMAT_RGB, SCENE_WIDTH, SCENE_HEIGHT);
        g_autoptr(GstHarness) harness = harness_new(CAT);
        with_cat = (Frame){plain.info, run(harness, &plain)};
    }
    return &with_cat;
}

static Frame output_of(GstHarness *harness, const Frame *frame)
{
    Frame out = {.buffer = run(harness, frame)};
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(harness->sinkpad);
    g_assert_true(gst_video_info_from_caps(&out.info, caps));
    return out;
}

static Frame through(const char *launch, const Frame *frame)
{
    g_autoptr(GstHarness) harness = harness_new(launch);
    return output_of(harness, frame);
}

/* The bounds, in pixels, of where the first components of two frames differ. */
static Box changed(const Frame *before, const Frame *after)
{
    GstVideoFrame a, b;
    g_assert_true(gst_video_frame_map(&a, &before->info, before->buffer, GST_MAP_READ));
    g_assert_true(gst_video_frame_map(&b, &after->info, after->buffer, GST_MAP_READ));
    Box box = {G_MAXINT, G_MAXINT};
    for (int y = 0; y < a.info.height; y++) {
        for (int x = 0; x < a.info.width; x++) {
            int at =
                y * GST_VIDEO_FRAME_COMP_STRIDE(&a, 0) + x * GST_VIDEO_FRAME_COMP_PSTRIDE(&a, 0);
            if (GST_VIDEO_FRAME_COMP_DATA(&a, 0)[at] != GST_VIDEO_FRAME_COMP_DATA(&b, 0)[at])
                box = (Box){MIN(box.left, x), MIN(box.top, y), MAX(box.right, x + 1),
                            MAX(box.bottom, y + 1)};
        }
    }
    gst_video_frame_unmap(&a);
    gst_video_frame_unmap(&b);
    return box;
}

/* Asserts that the overlay draws the cat's box, with a label on top, on the picture at `area`. */
static void assert_draws_cat(const Frame *frame, OasisRect area)
{
    g_auto(Frame) drawn = output_of(overlay, frame);
    Box ink = changed(frame, &drawn);
    Box cat = find_box(gst_structure_get_string(record_meta(analysed()->buffer), "json"), "cat");
    const double slack = 7;

    g_assert_cmpfloat_with_epsilon(ink.left, area.x + cat.left * area.width / 1000.0, slack);
    g_assert_cmpfloat_with_epsilon(ink.right, area.x + cat.right * area.width / 1000.0, slack);
    g_assert_cmpfloat_with_epsilon(ink.bottom, area.y + cat.bottom * area.height / 1000.0, slack);
    g_assert_cmpfloat_with_epsilon(ink.top + 16, area.y + cat.top * area.height / 1000.0, slack);
}

static void test_every_format_after_scaling(void)
{
    g_autoptr(GstCaps) caps = gst_oasis_picture_caps();
    const GValue *formats = gst_structure_get_value(gst_caps_get_structure(caps, 0), "format");
    for (guint i = 0; i < gst_value_list_get_size(formats); i++) {
        g_autofree char *launch =
            g_strdup_printf("videoconvert ! videoscale ! capsfilter "
                            "caps=video/x-raw,format=%s,width=401,height=301",
                            g_value_get_string(gst_value_list_get_value(formats, i)));
        g_auto(Frame) scaled = through(launch, analysed());
        assert_draws_cat(&scaled, (OasisRect){0, 0, 401, 301});
    }
}

static void test_frames_of_another_shape(void)
{
    static const struct {
        const char *scaler, *size, *stretched;
        OasisRect area;
    } cases[] = {
        {"", "width=352,height=576", "false", {0, 0, 352, 576}},
        {"", "width=800,height=300,pixel-aspect-ratio=1/1", "false", {200, 0, 400, 300}},
        {"", "width=400,height=500,pixel-aspect-ratio=1/1", "false", {0, 100, 400, 300}},
        {"add-borders=false",
         "width=800,height=300,pixel-aspect-ratio=1/1",
         "true",
         {0, 0, 800, 300}},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *scaler = g_strdup_printf("videoscale %s ! capsfilter caps=video/x-raw,%s",
                                                  cases[i].scaler, cases[i].size);
        set_property(overlay, "stretched", cases[i].stretched);
        g_auto(Frame) scaled = through(scaler, analysed());
        assert_draws_cat(&scaled, cases[i].area);
    }
    set_property(overlay, "stretched", "false");
}

static void test_crop_meta(void)
{
    OasisRect area = {100, 50, SCENE_WIDTH, SCENE_HEIGHT};
    g_auto(Frame) frame = scene(GST_VIDEO_FORMAT_NV12, 800, 600);
    gst_buffer_copy_into(frame.buffer, analysed()->buffer, GST_BUFFER_COPY_META, 0, -1);
    gst_buffer_add_video_meta(frame.buffer, 0, GST_VIDEO_FORMAT_NV12, 800, 600);
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(frame.buffer);
    *crop = (GstVideoCropMeta){crop->meta, area.x, area.y, area.width, area.height};
    gst_video_info_set_format(&frame.info, GST_VIDEO_FORMAT_NV12, area.width, area.height);
    assert_draws_cat(&frame, area);
}

#define NAME_ROWS 12
#define NAME_ROW_BYTES (3 * 24)

/* The pixels of the name, at the top left of what was drawn. */
static guint8 *name_in(const Frame *plain, const Frame *drawn)
{
    Box ink = changed(plain, drawn);
    guint8 *pixels = g_malloc(NAME_ROWS * NAME_ROW_BYTES);
    for (int y = 0; y < NAME_ROWS; y++)
        gst_buffer_extract(drawn->buffer,
                           (ink.top + y) * drawn->info.stride[0] + 3 * (ink.left + 2),
                           pixels + y * NAME_ROW_BYTES, NAME_ROW_BYTES);
    return pixels;
}

/* The name as a viewer sees it, who turns the frame upright. */
static guint8 *name_as_seen(OasisOrientation orientation)
{
    g_auto(Frame) stored = {analysed()->info,
                            gst_buffer_new_allocate(NULL, analysed()->info.size, NULL)};
    gst_buffer_memset(stored.buffer, 0, 128, stored.info.size);
    OasisPicture picture = {
        .orientation = orientation, .pixel_aspect = 1, .crop = {0, 0, SCENE_WIDTH, SCENE_HEIGHT}};
    OasisRecord *record = gst_oasis_result_meta_next(analysed()->buffer, &(gpointer){NULL})->record;
    gst_oasis_result_meta_attach(stored.buffer, record, &picture);
    g_auto(Frame) drawn = output_of(overlay, &stored);

    g_autofree char *turn =
        g_strdup_printf("videoflip video-direction=%d", gst_oasis_video_orientation(orientation));
    g_auto(Frame) before = through(turn, &stored);
    g_auto(Frame) after = through(turn, &drawn);
    return name_in(&before, &after);
}

static void test_labels_are_upright_for_the_viewer(void)
{
    g_autofree guint8 *expected = name_as_seen(OASIS_ORIENTATION_UPRIGHT);
    for (int turn = OASIS_ORIENTATION_TURN_90; turn <= OASIS_ORIENTATION_TRANSVERSE; turn++) {
        g_autofree guint8 *name = name_as_seen(turn);
        for (int at = 0; at < NAME_ROWS * NAME_ROW_BYTES; at++)
            g_assert_cmpfloat_with_epsilon(name[at], expected[at], 32);
    }
}

static void test_nothing_to_draw(void)
{
    g_auto(Frame) plain = scene(GST_VIDEO_FORMAT_I420, SCENE_WIDTH, SCENE_HEIGHT);
    const char *launches[] = {"oasisoverlay", "oasisdescribe classes=bus " SMALL " ! oasisoverlay"};
    for (guint i = 0; i < G_N_ELEMENTS(launches); i++) {
        g_auto(Frame) out = through(launches[i], &plain);
        g_assert_true(gst_buffer_peek_memory(out.buffer, 0) ==
                      gst_buffer_peek_memory(plain.buffer, 0));
    }
}

static void test_other_branch_of_a_tee(void)
{
    g_auto(Frame) plain = scene(GST_VIDEO_FORMAT_RGB, SCENE_WIDTH, SCENE_HEIGHT);
    g_auto(Frame) other =
        through(CAT " ! tee name=t ! oasisoverlay ! fakesink async=false t. ! identity", &plain);
    g_auto(Frame) fresh = scene(GST_VIDEO_FORMAT_RGB, SCENE_WIDTH, SCENE_HEIGHT);
    g_assert_cmpint(changed(&fresh, &other).right, ==, 0);
    g_assert_cmpint(changed(&fresh, &plain).right, ==, 0);
}

static void test_results_of_two_elements(void)
{
    g_auto(Frame) drawn =
        through("oasisdescribe classes=person " SMALL " ! oasisoverlay", analysed());
    Box ink = changed(analysed(), &drawn);
    g_assert_cmpint(ink.left, <, SCENE_WIDTH / 4);
    g_assert_cmpint(ink.right, >, SCENE_WIDTH * 3 / 4);
}

static void test_short_buffer(void)
{
    g_auto(Frame) frame = {analysed()->info, gst_buffer_copy(analysed()->buffer)};
    gst_buffer_set_size(frame.buffer, 100);
    gst_buffer_add_video_meta(frame.buffer, 0, GST_VIDEO_FORMAT_RGB, SCENE_WIDTH, SCENE_HEIGHT);
    g_autoptr(GstHarness) harness = harness_new("oasisoverlay");
    g_assert_cmpint(push(harness, &frame), ==, GST_FLOW_ERROR);
    assert_bus_error(harness->element, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
                     "invalid image: *");
}

static void tear_down(void)
{
    harness_free(overlay);
    frame_clear(&with_cat);
}

int main(int argc, char **argv)
{
    init_tests(&argc, &argv);
    g_test_add_func("/overlay/every-format-after-scaling", test_every_format_after_scaling);
    g_test_add_func("/overlay/frames-of-another-shape", test_frames_of_another_shape);
    g_test_add_func("/overlay/crop-meta", test_crop_meta);
    g_test_add_func("/overlay/labels-are-upright-for-the-viewer",
                    test_labels_are_upright_for_the_viewer);
    g_test_add_func("/overlay/nothing-to-draw", test_nothing_to_draw);
    g_test_add_func("/overlay/other-branch-of-a-tee", test_other_branch_of_a_tee);
    g_test_add_func("/overlay/results-of-two-elements", test_results_of_two_elements);
    g_test_add_func("/overlay/short-buffer", test_short_buffer);

    overlay = harness_new("oasisoverlay");
    return run_tests_and_then(tear_down);
}
