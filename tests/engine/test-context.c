/* The public API with the real model, which `oasis fetch` must have packed. */
#include "random.h"

#include <oasis/oasis.h>

#define WIDTH 97
#define HEIGHT 61
#define EVERYTHING "{\"sections\":[\"objects\"],\"conf\":0.0005,\"size\":128}"

static OasisContext *context;
static OasisOptions *options;
static OasisPicture noise = {OASIS_FORMAT_RGB, WIDTH, HEIGHT, .strides = {3 * WIDTH}};

static gpointer describe_noise(gpointer in)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(OasisRecord) record = oasis_describe(in, &noise, options, NULL, &error);
    g_assert_no_error(error);
    guint count = 0;
    oasis_record_objects(record, &count);
    g_assert_cmpuint(count, >, 0);
    return g_strdup(oasis_record_json(record));
}

static void test_callers_and_threads_agree(void)
{
    g_autofree char *expected = describe_noise(context);
    g_autoptr(OasisContext) other = oasis_context_new(NULL, 5, NULL);
    GThread *callers[6];
    for (gsize i = 0; i < G_N_ELEMENTS(callers); i++)
        callers[i] = g_thread_new("caller", describe_noise, i % 2 ? context : other);
    for (gsize i = 0; i < G_N_ELEMENTS(callers); i++) {
        g_autofree char *actual = g_thread_join(callers[i]);
        g_assert_cmpstr(actual, ==, expected);
    }
}

static gpointer cancel_soon(gpointer cancellable)
{
    g_usleep(2000);
    g_cancellable_cancel(cancellable);
    return NULL;
}

/* The first round is cancelled while it loads, and the second while it runs. */
static void test_cancelling_leaves_no_trace(void)
{
    g_autofree char *expected = describe_noise(context);
    g_autoptr(OasisContext) fresh = oasis_context_new(NULL, 0, NULL);
    g_autoptr(OasisOptions) slow = oasis_options_new("{\"size\":1333}", NULL);
    for (int round = 0; round < 2; round++) {
        g_autoptr(GCancellable) cancellable = g_cancellable_new();
        g_autoptr(GError) error = NULL;
        GThread *thread = g_thread_new("canceller", cancel_soon, cancellable);
        while (!error)
            oasis_record_unref(oasis_describe(fresh, &noise, slow, cancellable, &error));
        g_thread_join(thread);
        g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
        g_autofree char *actual = describe_noise(fresh);
        g_assert_cmpstr(actual, ==, expected);
    }
}

static void test_extreme_shapes(void)
{
    static const int shapes[][2] = {{1, 1}, {OASIS_MAX_SIDE, 1}, {1, OASIS_MAX_SIDE}, {3, 700}};
    for (gsize i = 0; i < G_N_ELEMENTS(shapes); i++) {
        int width = shapes[i][0], height = shapes[i][1];
        g_autofree guint8 *pixels = random_bytes(width * height);
        OasisPicture picture = {OASIS_FORMAT_GRAY8, width, height, {pixels}, {width}};
        g_autoptr(OasisRecord) record = oasis_describe(context, &picture, options, NULL, NULL);
        g_assert_true(record && g_str_has_prefix(oasis_record_json(record), "{\"objects\":["));
    }
}

#define ASSERT_REFUSED(change, cause)                                                              \
    G_STMT_START                                                                                   \
    {                                                                                              \
        OasisPicture picture = noise;                                                              \
        g_autoptr(GError) error = NULL;                                                            \
        (void)(change);                                                                            \
        g_assert_null(oasis_describe(context, &picture, NULL, NULL, &error));                      \
        g_assert_error(error, OASIS_ERROR, OASIS_ERROR_IMAGE);                                     \
        g_assert_true(g_pattern_match_simple("invalid image: *" cause "*", error->message));       \
    }                                                                                              \
    G_STMT_END

static void test_bad_pictures(void)
{
    ASSERT_REFUSED(picture.width = 0, "no pixels");
    ASSERT_REFUSED(picture.height = G_MAXINT, "past the limit");
    ASSERT_REFUSED(picture.width = picture.height = OASIS_MAX_SIDE, "past the limit");
    ASSERT_REFUSED(picture.strides[0]--, "stride of plane 0");
    ASSERT_REFUSED(picture.format = OASIS_FORMAT_NV12, "plane 1 is missing");
    ASSERT_REFUSED(picture.format = 15, "pixel format");
    ASSERT_REFUSED(picture.matrix = 3, "colour matrix");
    ASSERT_REFUSED(picture.orientation = 8, "orientation");
    ASSERT_REFUSED(picture.pixel_aspect = -1, "aspect");
    ASSERT_REFUSED(picture.crop = ((OasisRect){1, 0, WIDTH, HEIGHT}), "crop");
    ASSERT_REFUSED(picture.crop = ((OasisRect){G_MAXINT, 0, G_MAXINT, 1}), "crop");
}

static void test_models_load_only_when_needed(void)
{
    g_autoptr(OasisContext) empty = oasis_context_new("/nonexistent", 1, NULL);
    g_autoptr(OasisOptions) nothing = oasis_options_new("{\"sections\":[]}", NULL);
    g_autoptr(OasisRecord) record = oasis_describe(empty, &noise, nothing, NULL, NULL);
    g_assert_cmpstr(oasis_record_json(record), ==, "{}");
    g_autoptr(GError) error = NULL;
    g_assert_false(oasis_context_load(empty, NULL, &error));
    g_assert_error(error, OASIS_ERROR, OASIS_ERROR_MODEL_MISSING);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_autofree guint8 *pixels = g_malloc(3 * WIDTH * HEIGHT);
    g_autoptr(GRand) generator = g_rand_new_with_seed(1);
    for (int i = 0; i < 3 * WIDTH * HEIGHT; i++)
        pixels[i] = (guint8)g_rand_int(generator);
    noise.planes[0] = pixels;
    context = oasis_context_new(NULL, 1, NULL);
    options = oasis_options_new(EVERYTHING, NULL);

    g_test_add_func("/callers-and-threads-agree", test_callers_and_threads_agree);
    g_test_add_func("/cancelling-leaves-no-trace", test_cancelling_leaves_no_trace);
    g_test_add_func("/extreme-shapes", test_extreme_shapes);
    g_test_add_func("/bad-pictures", test_bad_pictures);
    g_test_add_func("/models-load-only-when-needed", test_models_load_only_when_needed);
    int status = g_test_run();
    oasis_options_free(options);
    oasis_context_unref(context);
    return status;
}
