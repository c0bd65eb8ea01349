/* What the elements add to the engine's streams: modes, which frames get lines, and statistics. */
#include "support.h"

#define QUICK "sections=objects size=320"
#define PATIENCE (120 * GST_SECOND) /* only a hang takes this long */

static guint64 statistic(GstHarness *harness, const char *name)
{
    g_autoptr(GstStructure) stats = NULL;
    guint64 value;
    g_object_get(harness->element, "stats", &stats, NULL);
    g_assert_true(gst_structure_get_uint64(stats, name, &value));
    return value;
}

/* The frame's line, or NULL if it gets none. */
static char *line_at(GstHarness *harness, const Frame *frame, GstClockTime pts)
{
    GST_BUFFER_PTS(frame->buffer) = pts;
    g_free(describe(harness, frame));
    return pop_line(harness->element);
}

static void test_changes_and_heartbeat(void)
{
    g_auto(Frame) frame = scene(GST_VIDEO_FORMAT_I420, SCENE_WIDTH, SCENE_HEIGHT);
    g_autoptr(GstHarness) harness =
        harness_new("oasisdescribe post-messages=true emit=changes " QUICK);
    g_autoptr(GString) seconds = g_string_new(NULL);
    for (int second = 0; second < 70; second++) {
        g_autofree char *line = line_at(harness, &frame, second * GST_SECOND);
        if (line)
            g_string_append_printf(seconds, "%d ", second);
    }
    g_assert_cmpstr(seconds->str, ==, "0 1 61 "); /* found, given tracks, and a minute later */
    g_assert_cmpuint(statistic(harness, "frames"), ==, 70);
    g_assert_cmpuint(statistic(harness, "detector-runs"), ==, 7);
    g_assert_cmpuint(statistic(harness, "language-runs"), ==, 0);
}

static void test_tracks_outlast_a_change_of_properties(void)
{
    g_auto(Frame) frame = scene(GST_VIDEO_FORMAT_RGB, SCENE_WIDTH, SCENE_HEIGHT);
    g_autoptr(GstHarness) harness = harness_new("oasisdescribe classes=cat " QUICK);
    g_free(describe(harness, &frame));
    g_free(describe(harness, &frame));
    set_property(harness, "source-id", "yard");
    g_free(describe(harness, &frame));
    g_assert_cmpuint(statistic(harness, "detector-runs"), ==, 1);

    set_property(harness, "conf", "0.4");
    g_autoptr(GstBuffer) buffer = run(harness, &frame);
    const char *record = gst_structure_get_string(record_meta(buffer), "json");
    g_assert_nonnull(strstr(record, "\"track\":1}"));
    g_assert_cmpuint(statistic(harness, "detector-runs"), ==, 2);

    set_property(harness, "zones", "{\"door\":[1,2]}");
    g_assert_cmpint(push(harness, &frame), ==, GST_FLOW_ERROR);
    assert_bus_error(harness->element, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
                     "invalid options: zone \"door\": *");
}

static void test_a_new_zone_leaves_the_others_alone(void)
{
    g_auto(Frame) frame = scene(GST_VIDEO_FORMAT_RGB, SCENE_WIDTH, SCENE_HEIGHT);
    g_autoptr(GstHarness) harness = harness_new("oasisdescribe size=320 sections=events");
    set_property(harness, "zones", "{\"a\":[0,0,1000,0,1000,1000,0,1000]}");
    g_free(describe(harness, &frame));
    g_autofree char *before = describe(harness, &frame);
    g_assert_nonnull(strstr(before, "\"zone\":\"a\""));

    set_property(harness, "zones",
                 "{\"b\":[0,0,1000,0,1000,1000,0,1000],\"a\":[0,0,1000,0,1000,1000,0,1000]}");
    g_autofree char *after = describe(harness, &frame);
    g_assert_nonnull(strstr(after, "\"zone\":\"b\""));
    g_assert_null(strstr(after, "\"zone\":\"a\""));
}

static void test_a_live_source_is_not_held_up_and_its_silence_is_reported(void)
{
    g_auto(Frame) frame = scene(GST_VIDEO_FORMAT_NV12, SCENE_WIDTH, SCENE_HEIGHT);
    g_autoptr(GstHarness) harness =
        harness_new("oasisdescribe name=gate post-messages=true emit=changes " QUICK);
    gst_harness_set_live(harness, TRUE);
    g_autofree char *first = line_at(harness, &frame, 0);
    g_assert_true(g_pattern_match_simple("*\"analysed_pts\":null,*{\"objects\":[]}}", first));

    g_autoptr(GstMessage) message = gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(harness->element),
                                                               PATIENCE, GST_MESSAGE_ELEMENT);
    const char *offline = gst_structure_get_string(gst_message_get_structure(message), "json");
    g_assert_true(
        g_pattern_match_simple("{\"source\":\"gate\",*\"time\":*,\"offline\":true}", offline));

    g_autofree char *back = line_at(harness, &frame, 6 * GST_SECOND);
    g_assert_true(g_pattern_match_simple("*\"analysed_pts\":0,*\"cat\"*\"track\"*", back));
}

static void test_stopping_abandons_live_work(void)
{
    g_auto(Frame) frame = scene(GST_VIDEO_FORMAT_YUY2, 641, 481);
    g_autoptr(GstHarness) harness = harness_new("oasisdescribe mode=live " QUICK);
    for (int i = 0; i < 20; i++) {
        g_free(describe(harness, &frame));
        g_assert_true(gst_buffer_is_writable(frame.buffer)); /* nothing holds on to it */
        g_usleep(i * 500);
        restart(harness);
    }
    set_property(harness, "mode", "every-frame");
    g_autofree char *record = describe(harness, &frame);
    assert_is_scene(record);
}

int main(int argc, char **argv)
{
    init_tests(&argc, &argv);
    g_test_add_func("/video/changes-and-heartbeat", test_changes_and_heartbeat);
    g_test_add_func("/video/tracks-outlast-a-change-of-properties",
                    test_tracks_outlast_a_change_of_properties);
    g_test_add_func("/video/a-new-zone", test_a_new_zone_leaves_the_others_alone);
    g_test_add_func("/video/live-source",
                    test_a_live_source_is_not_held_up_and_its_silence_is_reported);
    g_test_add_func("/video/stopping-abandons-live-work", test_stopping_abandons_live_work);
    return run_tests();
}
