/* Every pixel format and memory layout gives what clean RGB gives. */
#include "pictures/picture.h"
#include "support.h"

static void test_scene(void)
{
    /* Each lies in the photo that was pasted for it. */
    Box person = find_box(scene_record(), "person"), cat = find_box(scene_record(), "cat");
    g_assert_cmpint(person.right, <, 520);
    g_assert_cmpint(person.bottom, <, 700);
    g_assert_cmpint(cat.left, >, 480);
    g_assert_cmpint(cat.top, >, 470);
}

/* With padding all round, which only the video meta tells of. */
static Frame padded_scene(GstVideoFormat format, int width, int height)
{
    GstVideoInfo info, padded;
    gst_video_info_set_format(&info, format, width, height);
    padded = info;
    GstVideoAlignment padding = {2, 6, 16, 50};
    g_assert_true(gst_video_info_align(&padded, &padding));

    Frame frame = scene_as(&padded);
    gst_buffer_add_video_meta_full(frame.buffer, 0, format, width, height,
                                   GST_VIDEO_INFO_N_PLANES(&info), padded.offset, padded.stride);
    frame.info = info;
    return frame;
}

static void test_format(gconstpointer name)
{
    GstVideoFormat format = gst_video_format_from_string(name);
    g_autoptr(GstHarness) harness = harness_new("oasisdescribe " SMALL);

    g_auto(Frame) odd = scene(format, 641, 481);
    g_autofree char *record = describe(harness, &odd);
    assert_is_scene(record);

    g_auto(Frame) padded = padded_scene(format, 641, 481);
    g_autofree char *padded_record = describe(harness, &padded);
    g_assert_cmpstr(padded_record, ==, record);
}

static void test_rgb_orders_are_exact(void)
{
    static const GstVideoFormat orders[] = {GST_VIDEO_FORMAT_BGR, GST_VIDEO_FORMAT_RGBx,
                                            GST_VIDEO_FORMAT_BGRx, GST_VIDEO_FORMAT_xRGB,
                                            GST_VIDEO_FORMAT_xBGR};
    g_autoptr(GstHarness) harness = harness_new("oasisdescribe " SMALL);

    for (guint i = 0; i < G_N_ELEMENTS(orders); i++) {
        g_auto(Frame) frame = scene(orders[i], SCENE_WIDTH, SCENE_HEIGHT);
        g_autofree char *record = describe(harness, &frame);
        g_assert_cmpstr(record, ==, scene_record());
    }
}

/* A detector hardly minds colour, so swapped chroma would pass a comparison of boxes. */
static void test_chroma_order(void)
{
    g_auto(Frame) i420 = scene(GST_VIDEO_FORMAT_I420, SCENE_WIDTH, SCENE_HEIGHT);
    g_auto(Frame) yv12 = scene(GST_VIDEO_FORMAT_YV12, SCENE_WIDTH, SCENE_HEIGHT);
    g_autoptr(GstHarness) harness = harness_new("oasisdescribe " SMALL);
    g_autofree char *from_i420 = describe(harness, &i420);
    g_autofree char *from_yv12 = describe(harness, &yv12);
    g_assert_cmpstr(from_yv12, ==, from_i420);
}

static void test_colorimetry(void)
{
    static const struct {
        const char *colorimetry;
        OasisMatrix matrix;
        gboolean full_range;
    } cases[] = {
        {"bt601", OASIS_MATRIX_BT601, FALSE},   {"bt709", OASIS_MATRIX_BT709, FALSE},
        {"bt2020", OASIS_MATRIX_BT2020, FALSE}, {"smpte240m", OASIS_MATRIX_BT709, FALSE},
        {"1:4:0:0", OASIS_MATRIX_BT601, TRUE}, /* JPEG's */
    };
    g_auto(Frame) frame = scene(GST_VIDEO_FORMAT_NV12, 16, 16);

    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        gst_video_colorimetry_from_string(&frame.info.colorimetry, cases[i].colorimetry);
        OasisPicture picture;
        GstVideoFrame mapped;
        g_assert_true(gst_oasis_picture_map(&picture, &mapped, frame.buffer, GST_MAP_READ,
                                            &frame.info, GST_VIDEO_ORIENTATION_IDENTITY, NULL));
        g_assert_cmpint(picture.matrix, ==, cases[i].matrix);
        g_assert_cmpint(picture.full_range, ==, cases[i].full_range);
        gst_video_frame_unmap(&mapped);
    }
}

static void test_planes_in_separate_memories(void)
{
    g_auto(Frame) whole = scene(GST_VIDEO_FORMAT_NV12, SCENE_WIDTH, SCENE_HEIGHT);
    gsize luma = whole.info.offset[1];
    GstBufferCopyFlags deep = GST_BUFFER_COPY_MEMORY | GST_BUFFER_COPY_DEEP;
    g_auto(Frame) split = {
        whole.info, gst_buffer_append(gst_buffer_copy_region(whole.buffer, deep, 0, luma),
                                      gst_buffer_copy_region(whole.buffer, deep, luma, luma / 2))};
    gst_buffer_add_video_meta(split.buffer, 0, GST_VIDEO_FORMAT_NV12, SCENE_WIDTH, SCENE_HEIGHT);

    g_autoptr(GstHarness) harness = harness_new("oasisdescribe " SMALL);
    g_autofree char *expected = describe(harness, &whole);
    g_autofree char *record = describe(harness, &split);
    g_assert_cmpstr(record, ==, expected);
}

static void assert_refused(const Frame *frame)
{
    g_autoptr(GstHarness) harness = harness_new("oasisdescribe " SMALL);
    g_assert_cmpint(push(harness, frame), ==, GST_FLOW_ERROR);
    assert_bus_error(harness->element, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
                     "invalid image: *");
}

static void test_short_buffer(void)
{
    g_auto(Frame) frame = scene(GST_VIDEO_FORMAT_I420, 64, 48);
    gst_buffer_set_size(frame.buffer, 64 * 48);
    assert_refused(&frame);
}

static void test_stride_past_the_end(void)
{
    g_auto(Frame) frame = scene(GST_VIDEO_FORMAT_NV12, 64, 48);
    gst_buffer_add_video_meta(frame.buffer, 0, GST_VIDEO_FORMAT_NV12, 64, 48)->stride[1] = 128;
    assert_refused(&frame);
}

static void test_crop_past_the_edge(void)
{
    g_auto(Frame) frame = scene(GST_VIDEO_FORMAT_NV12, 64, 48);
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(frame.buffer);
    crop->x = crop->y = 32;
    crop->width = crop->height = 40;
    assert_refused(&frame);
}

int main(int argc, char **argv)
{
    static const char *const formats[] = {"I420", "YV12", "NV12", "NV21", "Y42B", "Y444", "YUY2",
                                          "UYVY", "RGB",  "BGR",  "RGBx", "RGBA", "BGRx", "BGRA",
                                          "xRGB", "ARGB", "xBGR", "ABGR", "GRAY8"};
    init_tests(&argc, &argv);
    g_test_add_func("/formats/scene", test_scene);
    for (guint i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autofree char *path = g_strconcat("/formats/odd-and-padded/", formats[i], NULL);
        g_test_add_data_func(path, formats[i], test_format);
    }
    g_test_add_func("/formats/rgb-orders-are-exact", test_rgb_orders_are_exact);
    g_test_add_func("/formats/chroma-order", test_chroma_order);
    g_test_add_func("/formats/colorimetry", test_colorimetry);
    g_test_add_func("/formats/planes-in-separate-memories", test_planes_in_separate_memories);
    g_test_add_func("/formats/short-buffer", test_short_buffer);
    g_test_add_func("/formats/stride-past-the-end", test_stride_past_the_end);
    g_test_add_func("/formats/crop-past-the-edge", test_crop_past_the_edge);
    return run_tests();
}
