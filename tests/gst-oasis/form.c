/* oasisform in a harness. Under the sanitisers this covers every route of a form. */
#include "support.h"

#define EVERY_ROUTE                                                                                \
    "{\"pet\":{\"enum\":[\"dog\",\"cat\"]},\"box\":{\"x-source\":\"bbox\",\"x-of\":\"pet\"},"      \
    "\"blue cats\":{\"type\":\"integer\"},\"gate\":{\"enum\":[\"open\",\"closed\"]},"              \
    "\"plate\":{\"type\":\"string\",\"pattern\":\"^ZZ\"},\"Is it foggy?\":{\"type\":\"boolean\"}}"

static GstHarness *harness_with(const char *schema)
{
    g_autofree char *escaped = g_strescape(schema, NULL);
    g_autofree char *launch = g_strdup_printf("oasisform size=320 schema=\"%s\"", escaped);
    return harness_new(launch);
}

static void assert_pet_is_cat(GstHarness *harness)
{
    g_auto(Frame) frame = scene(GST_VIDEO_FORMAT_NV12, SCENE_WIDTH, SCENE_HEIGHT);
    g_autoptr(GstBuffer) buffer = run(harness, &frame);
    GstCustomMeta *meta = gst_buffer_get_custom_meta(buffer, "OasisFormMeta");
    g_assert_nonnull(meta);
    g_autoptr(JsonObject) result =
        parse(gst_structure_get_string(gst_custom_meta_get_structure(meta), "json"));
    JsonObject *pet =
        json_object_get_object_member(json_object_get_object_member(result, "form"), "pet");
    g_assert_cmpstr(json_object_get_string_member(pet, "value"), ==, "cat");
}

static void test_every_route(void)
{
    g_autoptr(GstHarness) harness = harness_with(EVERY_ROUTE);
    assert_pet_is_cat(harness);
}

static void test_new_form_at_restart(void)
{
    g_autoptr(GstHarness) harness = harness_with("{\"cars\":{\"type\":\"integer\"}}");
    set_property(harness, "schema", "{\"pet\":{\"enum\":[\"cat\"]}}");
    restart(harness);
    assert_pet_is_cat(harness);
}

int main(int argc, char **argv)
{
    init_tests(&argc, &argv);
    g_test_add_func("/form/every-route", test_every_route);
    g_test_add_func("/form/new-form-at-restart", test_new_form_at_restart);
    return run_tests();
}
