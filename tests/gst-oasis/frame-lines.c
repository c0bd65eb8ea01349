/* The frame line, on the bus and in `location`. */
#include "support.h"

#include <glib/gstdio.h>
#include <unistd.h>

typedef struct {
    GstHarness *harness;
    Frame frame;
    char *folder, *log, *rotated;
} Fixture;

static void set_up(Fixture *f, gconstpointer unused)
{
    f->harness = harness_new("oasisdescribe name=gate post-messages=true " SMALL);
    f->frame = scene(GST_VIDEO_FORMAT_RGB, SCENE_WIDTH, SCENE_HEIGHT);
    f->folder = g_dir_make_tmp("oasis-XXXXXX", NULL);
    f->log = g_build_filename(f->folder, "frames.jsonl", NULL);
    f->rotated = g_strconcat(f->log, ".1", NULL);
}

static void tear_down(Fixture *f, gconstpointer unused)
{
    harness_free(f->harness);
    frame_clear(&f->frame);
    char *paths[] = {f->log, f->rotated, f->folder};
    for (guint i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_remove(paths[i]);
        g_free(paths[i]);
    }
}

static char *next_line(Fixture *f)
{
    gst_buffer_unref(run(f->harness, &f->frame));
    char *line = pop_line(f->harness->element);
    g_assert_nonnull(line);
    return line;
}

static char *next_string(Fixture *f, const char *key)
{
    g_autofree char *line = next_line(f);
    g_autoptr(JsonObject) object = parse(line);
    return g_strdup(json_object_get_string_member(object, key));
}

static void assert_file_holds(const char *path, const char *earlier, const char *line)
{
    g_autofree char *expected = g_strconcat(earlier, line, "\n", NULL);
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_assert_cmpstr(text, ==, expected);
}

static void test_layout(Fixture *f, gconstpointer unused)
{
    GST_BUFFER_PTS(f->frame.buffer) = 1200000000;
    g_autofree char *line = next_line(f);
    g_autofree char *expected = g_strdup_printf(
        "{\"source\":\"gate\",\"run\":\"????????\",\"pts\":1200000000,\"analysed_pts\":1200000000,"
        "\"width\":640,\"height\":480,\"record\":%s}",
        scene_record());
    g_assert_true(g_pattern_match_simple(expected, line));
}

static void test_no_messages_unless_asked(Fixture *f, gconstpointer unused)
{
    set_property(f->harness, "post-messages", "false");
    gst_buffer_unref(run(f->harness, &f->frame));
    g_assert_null(pop_line(f->harness->element));
}

static void test_source_id_stays_text(Fixture *f, gconstpointer unused)
{
    g_object_set(f->harness->element, "source-id", "\"T\xc3\xbcr\" \\ %s\n\x1f\xff", NULL);
    g_autofree char *line = next_line(f);
    g_assert_true(g_str_has_prefix(
        line, "{\"source\":\"\\\"T\xc3\xbcr\\\" \\\\ %s\\n\\u001f\xef\xbf\xbd\",\"run\""));
}

static void test_odd_timestamps(Fixture *f, gconstpointer unused)
{
    static const gint64 stamps[] = {-1, 9 * GST_SECOND, 9 * GST_SECOND, 0, -1, G_MAXINT64};

    for (guint i = 0; i < G_N_ELEMENTS(stamps); i++) {
        GST_BUFFER_PTS(f->frame.buffer) = stamps[i];
        g_autofree char *line = next_line(f);
        g_autoptr(JsonObject) object = parse(line);
        if (stamps[i] < 0)
            g_assert_true(json_object_get_null_member(object, "pts"));
        else
            g_assert_cmpint(json_object_get_int_member(object, "pts"), ==, stamps[i]);
        g_autofree char *record = json_to_string(json_object_get_member(object, "record"), FALSE);
        assert_is_scene(record);
    }
}

static void test_run_is_new_at_each_start(Fixture *f, gconstpointer unused)
{
    g_autofree char *first = next_string(f, "run");
    g_autofree char *second = next_string(f, "run");
    g_assert_cmpstr(first, ==, second);

    restart(f->harness);
    g_autofree char *third = next_string(f, "run");
    g_assert_cmpstr(first, !=, third);
}

static void test_live_time(Fixture *f, gconstpointer unused)
{
    gst_harness_set_live(f->harness, TRUE);
    g_autofree char *local = next_string(f, "time");
    g_assert_true(g_regex_match_simple("^2...-..-..T..:..:..[.]...Z$", local, 0, 0));

    g_autoptr(GstCaps) ntp = gst_caps_new_empty_simple("timestamp/x-ntp");
    GstClockTime since_1900 = G_GUINT64_CONSTANT(3155673600) * GST_SECOND + 250 * GST_MSECOND;
    gst_buffer_add_reference_timestamp_meta(f->frame.buffer, ntp, since_1900, GST_CLOCK_TIME_NONE);
    g_autofree char *camera = next_string(f, "time");
    g_assert_cmpstr(camera, ==, "2000-01-01T00:00:00.250Z");
}

static void test_location_appends(Fixture *f, gconstpointer unused)
{
    g_assert_true(g_file_set_contents(f->log, "{}\n", -1, NULL));
    set_property(f->harness, "location", f->log);
    g_autofree char *line = next_line(f);
    assert_file_holds(f->log, "{}\n", line);
}

static void test_location_after_half_a_line(Fixture *f, gconstpointer unused)
{
    g_assert_true(g_file_set_contents(f->log, "{\"sour", -1, NULL));
    set_property(f->harness, "location", f->log);
    g_autofree char *line = next_line(f);
    assert_file_holds(f->log, "{\"sour\n", line);
}

static void test_location_follows_rotation(Fixture *f, gconstpointer unused)
{
    set_property(f->harness, "location", f->log);
    g_autofree char *before = next_line(f);

    g_assert_cmpint(g_rename(f->log, f->rotated), ==, 0);
    GST_BUFFER_PTS(f->frame.buffer) = 1;
    g_autofree char *after_move = next_line(f);
    assert_file_holds(f->rotated, "", before);
    assert_file_holds(f->log, "", after_move);

    g_assert_cmpint(truncate(f->log, 0), ==, 0); /* logrotate's copytruncate */
    g_autofree char *after_truncation = next_line(f);
    assert_file_holds(f->log, "", after_truncation);
}

static void test_full_disk(Fixture *f, gconstpointer unused)
{
    set_property(f->harness, "location", "/dev/full");
    g_assert_cmpint(push(f->harness, &f->frame), ==, GST_FLOW_ERROR);
    assert_bus_error(f->harness->element, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
                     "cannot write to /dev/full: *");
}

static void add(const char *path, void (*test)(Fixture *, gconstpointer))
{
    g_test_add(path, Fixture, NULL, set_up, test, tear_down);
}

int main(int argc, char **argv)
{
    init_tests(&argc, &argv);
    add("/lines/layout", test_layout);
    add("/lines/no-messages-unless-asked", test_no_messages_unless_asked);
    add("/lines/source-id-stays-text", test_source_id_stays_text);
    add("/lines/odd-timestamps", test_odd_timestamps);
    add("/lines/run-is-new-at-each-start", test_run_is_new_at_each_start);
    add("/lines/live-time", test_live_time);
    add("/lines/location-appends", test_location_appends);
    add("/lines/location-after-half-a-line", test_location_after_half_a_line);
    add("/lines/location-follows-rotation", test_location_follows_rotation);
    add("/lines/full-disk", test_full_disk);
    return run_tests();
}
