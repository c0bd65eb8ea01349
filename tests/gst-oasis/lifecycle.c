/* Starting, stopping, flushing, and several elements in one process. */
#include "shared-context.h"
#include "support.h"

/* A video meta's map function runs inside the element, just before the engine gets the pixels.
 * That is where these tests interrupt, so that they depend on no timing. */
static struct {
    GstHarness *harness;
    void (*interrupt)(GstHarness *harness);
    gboolean (*map)(GstVideoMeta *, guint, GstMapInfo *, gpointer *, gint *, GstMapFlags);
    GThread *stopper;
} hook;

static gboolean interrupt_and_map(GstVideoMeta *meta, guint plane, GstMapInfo *info, gpointer *data,
                                  gint *stride, GstMapFlags flags)
{
    hook.interrupt(hook.harness);
    return hook.map(meta, plane, info, data, stride, flags);
}

static void assert_cancelled_by(GstHarness *harness, void (*interrupt)(GstHarness *harness))
{
    g_auto(Frame) frame = scene(GST_VIDEO_FORMAT_RGB, SCENE_WIDTH, SCENE_HEIGHT);
    gst_buffer_unref(run(harness, &frame));
    g_free(pop_line(harness->element));

    GstVideoMeta *meta =
        gst_buffer_add_video_meta(frame.buffer, 0, GST_VIDEO_FORMAT_RGB, SCENE_WIDTH, SCENE_HEIGHT);
    hook.harness = harness;
    hook.interrupt = interrupt;
    hook.map = meta->map;
    meta->map = interrupt_and_map;

    g_assert_cmpint(gst_harness_push(harness, g_steal_pointer(&frame.buffer)), ==,
                    GST_FLOW_FLUSHING);
    g_assert_null(gst_bus_pop_filtered(GST_ELEMENT_BUS(harness->element),
                                       GST_MESSAGE_ELEMENT | GST_MESSAGE_ERROR));
}

static void assert_works(GstHarness *harness)
{
    g_auto(Frame) frame = scene(GST_VIDEO_FORMAT_RGB, SCENE_WIDTH, SCENE_HEIGHT);
    g_autofree char *record = describe(harness, &frame);
    g_assert_cmpstr(record, ==, scene_record());
}

static void start_flush(GstHarness *harness)
{
    g_assert_true(gst_harness_push_event(harness, gst_event_new_flush_start()));
}

static void test_flush_cancels(void)
{
    g_autoptr(GstHarness) harness = harness_new("oasisdescribe post-messages=true " SMALL);
    assert_cancelled_by(harness, start_flush);

    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    g_assert_true(gst_harness_push_event(harness, gst_event_new_flush_stop(TRUE)));
    g_assert_true(gst_harness_push_event(harness, gst_event_new_segment(&segment)));
    assert_works(harness);
}

static gpointer stop(gpointer element)
{
    gst_element_set_state(element, GST_STATE_READY);
    return NULL;
}

/* Returns once the stop is under way. It cannot end before the frame in hand does. */
static void start_stop(GstHarness *harness)
{
    hook.stopper = g_thread_new("stopper", stop, harness->element);
    g_autoptr(GstPad) pad = gst_element_get_static_pad(harness->element, "src");
    while (gst_pad_is_active(pad))
        g_usleep(1000);
}

static void test_stop_cancels(void)
{
    g_autoptr(GstHarness) harness = harness_new("oasisdescribe post-messages=true " SMALL);
    assert_cancelled_by(harness, start_stop);
    g_thread_join(hook.stopper);

    restart(harness);
    assert_works(harness);
}

static guint count_open_files(void)
{
    g_autoptr(GDir) folder = g_dir_open("/proc/self/fd", 0, NULL);
    guint count = 0;
    while (g_dir_read_name(folder))
        count++;
    return count;
}

/* Each stop comes at whatever point the analysis has reached. LeakSanitizer watches the memory. */
static void cycle(const char *properties, int times)
{
    g_autofree char *launch = g_strconcat("videotestsrc ! oasisdescribe location=/dev/null ",
                                          properties, " ! fakesink", NULL);
    g_autoptr(GstElement) pipeline = gst_object_ref_sink(gst_parse_launch(launch, NULL));
    guint files = count_open_files();

    for (int i = 0; i < times; i++) {
        g_assert_cmpint(gst_element_set_state(pipeline, GST_STATE_PLAYING), !=,
                        GST_STATE_CHANGE_FAILURE);
        if (i % 20 == 0)
            g_assert_cmpint(gst_element_get_state(pipeline, NULL, NULL, GST_CLOCK_TIME_NONE), ==,
                            GST_STATE_CHANGE_SUCCESS);
        g_usleep(i % 20 * 300);
        g_assert_null(gst_bus_pop_filtered(GST_ELEMENT_BUS(pipeline), GST_MESSAGE_ERROR));
        g_assert_cmpint(gst_element_set_state(pipeline, GST_STATE_NULL), ==,
                        GST_STATE_CHANGE_SUCCESS);
    }
    g_assert_cmpuint(count_open_files(), ==, files);
}

static void test_200_restarts(void)
{
    cycle(SMALL, 200);
}

static void test_restarts_that_reload_the_model(void)
{
    cycle("threads=1 " SMALL, 3); /* nothing else holds a context of one thread */
}

static void test_context_is_shared(void)
{
    OasisContext *contexts[] = {gst_oasis_context_acquire(NULL, 1, NULL),
                                gst_oasis_context_acquire(NULL, 1, NULL),
                                gst_oasis_context_acquire("elsewhere", 1, NULL)};
    g_assert_true(contexts[0] == contexts[1]);
    g_assert_true(contexts[0] != contexts[2]);
    for (guint i = 0; i < G_N_ELEMENTS(contexts); i++)
        gst_oasis_context_release(contexts[i]);
}

static gpointer run_camera(gpointer harness)
{
    assert_works(harness);
    return NULL;
}

static void run_seven_cameras(GstHarness *stalled)
{
    GstHarness *cameras[7];
    GThread *threads[G_N_ELEMENTS(cameras)];
    for (guint i = 0; i < G_N_ELEMENTS(cameras); i++) {
        cameras[i] = harness_new("oasisdescribe " SMALL);
        threads[i] = g_thread_new("camera", run_camera, cameras[i]);
    }
    for (guint i = 0; i < G_N_ELEMENTS(cameras); i++) {
        g_thread_join(threads[i]);
        harness_free(cameras[i]);
    }
    start_flush(stalled);
}

/* The eighth is stuck in the middle of a frame for as long as the others take. */
static void test_one_of_eight_cameras_stalls(void)
{
    scene_record();
    g_autoptr(GstHarness) stalled = harness_new("oasisdescribe post-messages=true " SMALL);
    assert_cancelled_by(stalled, run_seven_cameras);
}

static void test_latency(void)
{
    g_autoptr(GstHarness) harness = harness_new("oasisdescribe " SMALL);
    gst_harness_set_live(harness, TRUE);
    gst_harness_set_upstream_latency(harness, 7 * GST_SECOND);
    g_assert_cmpuint(gst_harness_query_latency(harness), ==, 7 * GST_SECOND);

    assert_works(harness);
    g_autoptr(GstMessage) message =
        gst_bus_pop_filtered(GST_ELEMENT_BUS(harness->element), GST_MESSAGE_LATENCY);
    g_assert_nonnull(message);
    g_assert_cmpuint(gst_harness_query_latency(harness), >, 7 * GST_SECOND);
    g_assert_cmpuint(gst_harness_query_latency(harness), <=, 8 * GST_SECOND);
}

static void test_late_frames_are_not_dropped(void)
{
    g_auto(Frame) frame = scene(GST_VIDEO_FORMAT_RGB, SCENE_WIDTH, SCENE_HEIGHT);
    GST_BUFFER_PTS(frame.buffer) = 0;
    g_autoptr(GstHarness) harness = harness_new("oasisdescribe " SMALL);
    gst_buffer_unref(run(harness, &frame));

    gst_harness_push_upstream_event(
        harness, gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 10, 60 * GST_SECOND, GST_SECOND));
    g_autofree char *record = describe(harness, &frame);
    g_assert_cmpstr(record, ==, scene_record());
}

int main(int argc, char **argv)
{
    init_tests(&argc, &argv);
    g_test_add_func("/lifecycle/flush-cancels", test_flush_cancels);
    g_test_add_func("/lifecycle/stop-cancels", test_stop_cancels);
    g_test_add_func("/lifecycle/200-restarts", test_200_restarts);
    g_test_add_func("/lifecycle/restarts-that-reload-the-model",
                    test_restarts_that_reload_the_model);
    g_test_add_func("/lifecycle/context-is-shared", test_context_is_shared);
    g_test_add_func("/lifecycle/one-of-eight-cameras-stalls", test_one_of_eight_cameras_stalls);
    g_test_add_func("/lifecycle/latency", test_latency);
    g_test_add_func("/lifecycle/late-frames-are-not-dropped", test_late_frames_are_not_dropped);
    return run_tests();
}
