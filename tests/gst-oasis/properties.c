/* The engine's options as properties, and what a bad value does. */
#include "support.h"

#include <oasis/oasis.h>

static void test_every_option_is_a_property(void)
{
    g_autoptr(GstElement) element =
        gst_object_ref_sink(gst_element_factory_make("oasisdescribe", NULL));
    g_assert_nonnull(oasis_option_spec(0));

    for (guint i = 0; oasis_option_spec(i); i++) {
        const OasisOptionSpec *spec = oasis_option_spec(i);
        GParamSpec *property =
            g_object_class_find_property(G_OBJECT_GET_CLASS(element), spec->name);
        g_assert_nonnull(property);

        g_auto(GValue) value = G_VALUE_INIT;
        g_object_get_property(G_OBJECT(element), spec->name, &value);
        g_assert_true(g_param_value_defaults(property, &value));
    }
}

static void test_values_read_back(void)
{
    g_autoptr(GstHarness) harness =
        harness_new("oasisdescribe conf=0.45 max-objects=7 nms=true classes=cat,dog");
    double conf;
    int max_objects;
    gboolean nms;
    g_autofree char *classes = NULL;
    g_object_get(harness->element, "conf", &conf, "max-objects", &max_objects, "nms", &nms,
                 "classes", &classes, NULL);
    g_assert_cmpfloat(conf, ==, 0.45);
    g_assert_cmpint(max_objects, ==, 7);
    g_assert_true(nms);
    g_assert_cmpstr(classes, ==, "cat,dog");
}

static void test_change_while_playing(void)
{
    g_auto(Frame) frame = scene(GST_VIDEO_FORMAT_RGB, SCENE_WIDTH, SCENE_HEIGHT);
    g_autoptr(GstHarness) harness = harness_new("oasisdescribe " SMALL);
    g_autofree char *all = describe(harness, &frame);
    assert_is_scene(all);

    set_property(harness, "options", "{\"classes\":[\"cat\"],\"fields\":[],\"max_objects\":1}");
    g_autofree char *by_json = describe(harness, &frame);
    g_assert_cmpstr(by_json, ==, "{\"objects\":[{\"id\":1,\"name\":\"cat\"}]}");

    set_property(harness, "classes", "person");
    g_autofree char *overridden = describe(harness, &frame);
    g_assert_cmpstr(overridden, ==, "{\"objects\":[{\"id\":1,\"name\":\"person\"}]}");

    g_object_set(harness->element, "options", NULL, "classes", NULL, NULL);
    g_autofree char *restored = describe(harness, &frame);
    g_assert_cmpstr(restored, ==, all);
}

static void test_bad_value_while_playing(void)
{
    g_auto(Frame) frame = scene(GST_VIDEO_FORMAT_RGB, 64, 48);
    g_autoptr(GstHarness) harness = harness_new("oasisdescribe " SMALL);
    set_property(harness, "conf", "30");
    g_assert_cmpint(push(harness, &frame), ==, GST_FLOW_ERROR);
    assert_bus_error(harness->element, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
                     "invalid options: *conf*");
}

static void assert_start_fails(const char *property, GQuark domain, int code, const char *pattern)
{
    g_autofree char *launch =
        g_strconcat("fakesrc ! oasisdescribe ", property, " ! fakesink", NULL);
    g_autoptr(GstElement) pipeline = gst_object_ref_sink(gst_parse_launch(launch, NULL));
    g_assert_cmpint(gst_element_set_state(pipeline, GST_STATE_PAUSED), ==,
                    GST_STATE_CHANGE_FAILURE);
    assert_bus_error(pipeline, domain, code, pattern);
    gst_element_set_state(pipeline, GST_STATE_NULL);
}

static void test_bad_values_fail_the_start(void)
{
    static const char *const cases[][2] = {
        {"conf=2", "invalid options: *conf*"},
        {"size=-1", "invalid options: *size*"},
        {"threads=-1", "invalid options: *threads*"},
        {"sections=object", "invalid options: *objects*"},
        {"classes=persn", "invalid options: *person*"},
        {"roi=1,2,3", "invalid options: *roi*"},
        {"options=nonsense", "invalid options: *"},
        {"orientation=custom", "invalid options: orientation*"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_start_fails(cases[i][0], GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS, cases[i][1]);
}

static void test_missing_model(void)
{
    assert_start_fails("model-dir=/nonexistent", GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
                       "invalid model: *oasis fetch*");
}

static void test_unwritable_location(void)
{
    assert_start_fails("location=/nonexistent/frames.jsonl", GST_RESOURCE_ERROR,
                       GST_RESOURCE_ERROR_WRITE, "cannot write to /nonexistent/frames.jsonl: *");
}

int main(int argc, char **argv)
{
    init_tests(&argc, &argv);
    g_test_add_func("/properties/every-option-is-a-property", test_every_option_is_a_property);
    g_test_add_func("/properties/values-read-back", test_values_read_back);
    g_test_add_func("/properties/change-while-playing", test_change_while_playing);
    g_test_add_func("/properties/bad-value-while-playing", test_bad_value_while_playing);
    g_test_add_func("/properties/bad-values-fail-the-start", test_bad_values_fail_the_start);
    g_test_add_func("/properties/missing-model", test_missing_model);
    g_test_add_func("/properties/unwritable-location", test_unwritable_location);
    return run_tests();
}
