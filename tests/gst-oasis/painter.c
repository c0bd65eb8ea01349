/* Marks drawn on a grey frame. No model runs here. */
#include "drawing/painter.h"

#include <math.h>

#define GREY 128

static const GstOasisColor red = {1, 0, 0}, green = {0, 1, 0}, blue = {0, 0, 1};
static GstOasisPainter *painter;

typedef struct {
    int width, height;
    guint8 pixels[]; /* RGB */
} Sheet;

static Sheet *paint_squashed(const GstOasisMark *marks, guint count, int width, int height,
                             int par_n)
{
    Sheet *sheet = g_malloc(sizeof(Sheet) + 3 * width * height);
    *sheet = (Sheet){width, height};
    memset(sheet->pixels, GREY, 3 * width * height);

    GstVideoFrame frame = {.data = {sheet->pixels}};
    gst_video_info_set_format(&frame.info, GST_VIDEO_FORMAT_RGB, width, height);
    frame.info.stride[0] = 3 * width;
    frame.info.par_n = par_n;
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(GstOasisMark));
    g_array_append_vals(list, marks, count);
    g_assert_true(gst_oasis_painter_draw(painter, list, &frame, (OasisRect){0, 0, width, height},
                                         OASIS_ORIENTATION_UPRIGHT, NULL));
    return sheet;
}

static Sheet *paint(const GstOasisMark *marks, guint count, int width, int height)
{
    return paint_squashed(marks, count, width, height, 1);
}

static gboolean has_color(const Sheet *sheet, int x, int y, GstOasisColor color)
{
    const guint8 *pixel = &sheet->pixels[3 * (y * sheet->width + x)];
    return fabs(pixel[0] - 255 * color.red) + fabs(pixel[1] - 255 * color.green) +
               fabs(pixel[2] - 255 * color.blue) <
           50;
}

static gboolean is_untouched(const Sheet *sheet, int x, int y)
{
    return memcmp(&sheet->pixels[3 * (y * sheet->width + x)], (guint8[]){GREY, GREY, GREY}, 3) == 0;
}

typedef struct {
    int left, top, right, bottom, count;
} Extent;

static Extent extent_of(const Sheet *sheet, GstOasisColor color)
{
    Extent extent = {G_MAXINT, G_MAXINT};
    for (int y = 0; y < sheet->height; y++)
        for (int x = 0; x < sheet->width; x++)
            if (has_color(sheet, x, y, color))
                extent = (Extent){MIN(extent.left, x), MIN(extent.top, y), MAX(extent.right, x + 1),
                                  MAX(extent.bottom, y + 1), extent.count + 1};
    return extent;
}

/* Nothing but letters is black. */
static Extent letters(const Sheet *sheet)
{
    return extent_of(sheet, (GstOasisColor){0});
}

static Extent letters_of(const char *label, OasisBox box, int width, int height)
{
    g_autofree Sheet *sheet =
        paint(&(GstOasisMark){box, .label = (char *)label, .color = green}, 1, width, height);
    return letters(sheet);
}

static const OasisBox middle = {0.25F, 0.25F, 0.75F, 0.75F};

static void test_box(void)
{
    g_autofree Sheet *sheet =
        paint(&(GstOasisMark){middle, .label = "a", .color = red}, 1, 400, 200);
    Extent box = extent_of(sheet, red);
    g_assert_cmpint(box.left, ==, 100);
    g_assert_cmpint(box.right, ==, 300);
    g_assert_cmpint(box.bottom, ==, 150);
    g_assert_true(has_color(sheet, 200, 50, red));
    g_assert_true(is_untouched(sheet, 200, 100));
    g_assert_cmpint(letters(sheet).bottom, <=, 50);
}

static void test_outlines(void)
{
    static const OasisPoint triangle[] = {{0.5F, 0.3F}, {0.3F, 0.7F}, {0.7F, 0.7F}};
    static const OasisPoint speck[] = {{0.1F, 0.9F}, {0.1F, 0.9001F}, {0.1001F, 0.9F}};
    static const OasisOutline parts[] = {{triangle, 3}, {NULL, 0}, {speck, 3}};
    g_autofree Sheet *sheet = paint(&(GstOasisMark){{0, 0, 1, 1}, parts, 3, "a", red}, 1, 400, 200);

    g_assert_true(has_color(sheet, 200, 140, red));
    g_assert_true(has_color(sheet, 240, 100, red)); /* the side that closes the ring */
    g_assert_true(is_untouched(sheet, 200, 110));
    g_assert_false(is_untouched(sheet, 40, 180));
    g_assert_true(is_untouched(sheet, 120, 120)); /* between the parts */
}

static void test_labels_stay_in_the_frame(void)
{
    static const OasisBox boxes[] = {
        {0, 0, 1, 1}, {0, 0, 0.001F, 0.001F}, {0.999F, 0, 1, 0.001F}, {0.999F, 0.999F, 1, 1}};
    int whole = letters_of("giraffe 99%", middle, 320, 240).count;
    g_assert_cmpint(whole, >, 50);
    for (guint i = 0; i < G_N_ELEMENTS(boxes); i++)
        g_assert_cmpint(letters_of("giraffe 99%", boxes[i], 320, 240).count, ==, whole);

    g_autofree char *endless = g_strnfill(500, 'W');
    Extent cut = letters_of(endless, middle, 320, 240);
    g_assert_cmpint(cut.right - cut.left, >, 280);
    g_assert_cmpint(cut.right, <, 320);
    g_assert_cmpint(cut.bottom - cut.top, <, 16);
}

static void test_labels_are_legible_at_any_size(void)
{
    static const int sizes[][2] = {{96, 64}, {640, 480}, {1080, 1920}};
    for (guint i = 0; i < G_N_ELEMENTS(sizes); i++) {
        Extent letter = letters_of("H", middle, sizes[i][0], sizes[i][1]);
        g_assert_cmpint(letter.bottom - letter.top, >=, MAX(7, sizes[i][1] / 100));
    }
}

static void test_labels_are_unsquashed(void)
{
    GstOasisMark mark = {middle, .label = "HHHHHHHH", .color = green};
    g_autofree Sheet *square = paint(&mark, 1, 1280, 960);
    g_autofree Sheet *squashed = paint_squashed(&mark, 1, 640, 1920, 4);
    Extent a = letters(square), b = letters(squashed);
    g_assert_cmpfloat_with_epsilon(2 * (b.right - b.left), a.right - a.left, 4);
    g_assert_cmpfloat_with_epsilon(b.bottom - b.top, 2 * (a.bottom - a.top), 3);
}

static void test_labels_avoid_each_other(void)
{
    GstOasisMark marks[] = {{middle, .label = "cow", .color = green},
                            {middle, .label = "cow", .color = green},
                            {middle, .label = "cow", .color = green}};
    g_autofree Sheet *sheet = paint(marks, 3, 320, 240);
    g_assert_cmpint(letters(sheet).count, ==, 3 * letters_of("cow", middle, 320, 240).count);
}

static void test_labels_leave_writing_in_view(void)
{
    GstOasisMark marks[] = {
        {{0, 0, 0.5F, 0.1F}, .label = "EXIT", .color = blue, .keep_clear = TRUE}};
    g_autofree Sheet *sheet = paint(marks, 1, 320, 240);
    g_assert_cmpint(letters(sheet).count, >, 0);
    g_assert_cmpint(letters(sheet).top, >=, 24);
}

static void test_text_is_not_markup(void)
{
    Extent plain = letters_of("H", middle, 640, 480);
    Extent tagged = letters_of("<span size='90000'>H</span> &amp; <", middle, 640, 480);
    g_assert_cmpint(tagged.right - tagged.left, >, 20 * (plain.right - plain.left));
    g_assert_cmpint(tagged.bottom - tagged.top, <, 2 * (plain.bottom - plain.top));
}

static void test_tiny_frames(void)
{
    static const int sizes[][2] = {{1, 1}, {1, 300}, {300, 1}, {OASIS_MAX_SIDE, 2}};
    for (guint i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_autofree Sheet *sheet = paint(&(GstOasisMark){{0, 0, 1, 1}, .label = "cat", .color = red},
                                        1, sizes[i][0], sizes[i][1]);
        g_assert_false(is_untouched(sheet, 0, 0));
    }
}

static void test_a_track_has_its_number_and_its_own_color(void)
{
    g_autoptr(GArray) list = gst_oasis_marks_new();
    gst_oasis_marks_add_object(list, &(OasisObject){.name = "car", .score = 0.9F});
    gst_oasis_marks_add_object(list, &(OasisObject){.name = "car", .score = 0.9F, .track = 4});
    gst_oasis_marks_add_object(list, &(OasisObject){.name = "truck", .score = 0.5F, .track = 4});
    gst_oasis_marks_add_object(list, &(OasisObject){.name = "car", .score = 0.9F, .track = 5});

    const GstOasisMark *marks = (void *)list->data;
    g_assert_cmpstr(marks[0].label, ==, "car 90%");
    g_assert_cmpstr(marks[1].label, ==, "car #4 90%");
    GstOasisColor four = marks[1].color, five = marks[3].color;
    g_assert_cmpmem(&four, sizeof four, &marks[2].color, sizeof four);
    g_assert_cmpfloat(fabs(four.red - five.red) + fabs(four.green - five.green) +
                          fabs(four.blue - five.blue),
                      >, 0.5);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/painter/box", test_box);
    g_test_add_func("/painter/outlines", test_outlines);
    g_test_add_func("/painter/labels-stay-in-the-frame", test_labels_stay_in_the_frame);
    g_test_add_func("/painter/labels-are-legible-at-any-size", test_labels_are_legible_at_any_size);
    g_test_add_func("/painter/labels-are-unsquashed", test_labels_are_unsquashed);
    g_test_add_func("/painter/labels-avoid-each-other", test_labels_avoid_each_other);
    g_test_add_func("/painter/labels-leave-writing-in-view", test_labels_leave_writing_in_view);
    g_test_add_func("/painter/text-is-not-markup", test_text_is_not_markup);
    g_test_add_func("/painter/tiny-frames", test_tiny_frames);
    g_test_add_func("/painter/tracks", test_a_track_has_its_number_and_its_own_color);

    painter = gst_oasis_painter_new();
    int status = g_test_run();
    gst_oasis_painter_free(painter);
    return status;
}
