/* What a buffer carries out of the element, and that its pixels are left alone. */
#include "support.h"

static void test_custom_meta(void)
{
    g_auto(Frame) frame = scene(GST_VIDEO_FORMAT_RGB, SCENE_WIDTH, SCENE_HEIGHT);
    GST_BUFFER_PTS(frame.buffer) = 5 * GST_SECOND;
    g_autoptr(GstHarness) harness = harness_new("oasisdescribe " SMALL);
    g_autoptr(GstBuffer) buffer = run(harness, &frame);

    int width = 0, height = 0;
    guint64 pts = 0;
    g_assert_true(gst_structure_get(record_meta(buffer), "width", G_TYPE_INT, &width, "height",
                                    G_TYPE_INT, &height, "analysed-pts", G_TYPE_UINT64, &pts,
                                    NULL));
    g_assert_cmpint(width, ==, SCENE_WIDTH);
    g_assert_cmpint(height, ==, SCENE_HEIGHT);
    g_assert_cmpuint(pts, ==, 5 * GST_SECOND);
}

static void test_regions_match_the_record(void)
{
    g_auto(Frame) frame = scene(GST_VIDEO_FORMAT_RGB, 1000, 1000); /* pixels are thousandths */
    g_autoptr(GstHarness) harness = harness_new("oasisdescribe " SMALL);
    g_autoptr(GstBuffer) buffer = run(harness, &frame);
    g_autoptr(JsonObject) record = parse(gst_structure_get_string(record_meta(buffer), "json"));
    JsonArray *objects = json_object_get_array_member(record, "objects");

    guint count = gst_buffer_get_n_meta(buffer, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE);
    g_assert_cmpuint(count, ==, json_array_get_length(objects));
    g_assert_cmpuint(count, >=, 2);
    for (guint i = 0; i < count; i++) {
        JsonObject *object = json_array_get_object_element(objects, i);
        GstVideoRegionOfInterestMeta *region = gst_buffer_get_video_region_of_interest_meta_id(
            buffer, (int)json_object_get_int_member(object, "id"));
        g_assert_cmpstr(g_quark_to_string(region->roi_type), ==,
                        json_object_get_string_member(object, "name"));

        const gint64 edges[] = {region->x, region->y, region->x + region->w, region->y + region->h};
        JsonArray *box = json_object_get_array_member(object, "bbox");
        for (guint e = 0; e < G_N_ELEMENTS(edges); e++)
            g_assert_cmpint(ABS(edges[e] - json_array_get_int_element(box, e)), <=, 1);

        double confidence = 0;
        gst_structure_get_double(gst_video_region_of_interest_meta_get_param(region, "detection"),
                                 "confidence", &confidence);
        g_assert_cmpfloat_with_epsilon(confidence, json_object_get_double_member(object, "score"),
                                       0.001);
    }
}

static void test_two_elements(void)
{
    g_auto(Frame) frame = scene(GST_VIDEO_FORMAT_RGB, SCENE_WIDTH, SCENE_HEIGHT);
    g_autoptr(GstHarness) harness = harness_new("oasisdescribe name=all " SMALL
                                                " ! oasisdescribe name=pets classes=cat " SMALL);
    g_autoptr(GstBuffer) buffer = run(harness, &frame);

    g_autoptr(GstStructure) by_element = NULL;
    gst_structure_get(record_meta(buffer), "by-element", GST_TYPE_STRUCTURE, &by_element, NULL);
    const char *pets = gst_structure_get_string(by_element, "pets");
    g_assert_cmpstr(gst_structure_get_string(by_element, "all"), ==, scene_record());
    g_assert_cmpstr(gst_structure_get_string(record_meta(buffer), "json"), ==, pets);
    g_assert_nonnull(strstr(pets, "cat"));
    g_assert_null(strstr(pets, "person"));
}

static void test_no_copy_after_a_tee(void)
{
    g_auto(Frame) frame = scene(GST_VIDEO_FORMAT_NV12, SCENE_WIDTH, SCENE_HEIGHT);
    g_autoptr(GstHarness) harness =
        harness_new("tee name=t ! fakesink async=false t. ! oasisdescribe " SMALL);
    g_autoptr(GstBuffer) buffer = run(harness, &frame);

    g_assert_true(gst_buffer_peek_memory(buffer, 0) == gst_buffer_peek_memory(frame.buffer, 0));
    assert_is_scene(gst_structure_get_string(record_meta(buffer), "json"));
    g_assert_null(gst_buffer_get_custom_meta(frame.buffer, "OasisRecordMeta"));
}

static void test_record_survives_conversion(void)
{
    g_auto(Frame) frame = scene(GST_VIDEO_FORMAT_RGB, SCENE_WIDTH, SCENE_HEIGHT);
    g_autoptr(GstHarness) harness =
        harness_new("oasisdescribe " SMALL " ! videoconvert ! videoscale ! "
                    "video/x-raw,format=I420,width=320,height=240 ! jpegenc");
    g_autofree char *record = describe(harness, &frame);
    g_assert_cmpstr(record, ==, scene_record());
}

static void test_pooled_buffer_forgets_results(void)
{
    g_auto(Frame) frame = scene(GST_VIDEO_FORMAT_RGB, SCENE_WIDTH, SCENE_HEIGHT);
    g_autoptr(GstHarness) harness = harness_new("oasisdescribe " SMALL);
    gst_buffer_unref(run(harness, &frame));

    g_autoptr(GstBufferPool) pool = gst_buffer_pool_new();
    GstStructure *config = gst_buffer_pool_get_config(pool);
    gst_buffer_pool_config_set_params(config, NULL, frame.info.size, 1, 1);
    g_assert_true(gst_buffer_pool_set_config(pool, config));
    g_assert_true(gst_buffer_pool_set_active(pool, TRUE));

    for (int round = 0; round < 2; round++) {
        GstBuffer *buffer;
        GstMapInfo map;
        g_assert_cmpint(gst_buffer_pool_acquire_buffer(pool, &buffer, NULL), ==, GST_FLOW_OK);
        g_assert_null(gst_buffer_iterate_meta(buffer, &(gpointer){NULL}));
        gst_buffer_map(buffer, &map, GST_MAP_WRITE);
        gst_buffer_extract(frame.buffer, 0, map.data, map.size);
        gst_buffer_unmap(buffer, &map);

        g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, buffer);
        g_assert_true(out == buffer);
        g_assert_nonnull(gst_buffer_get_video_region_of_interest_meta_id(out, 1));
    }
    gst_buffer_pool_set_active(pool, FALSE);
}

int main(int argc, char **argv)
{
    init_tests(&argc, &argv);
    g_test_add_func("/metadata/custom-meta", test_custom_meta);
    g_test_add_func("/metadata/regions-match-the-record", test_regions_match_the_record);
    g_test_add_func("/metadata/two-elements", test_two_elements);
    g_test_add_func("/metadata/no-copy-after-a-tee", test_no_copy_after_a_tee);
    g_test_add_func("/metadata/record-survives-conversion", test_record_survives_conversion);
    g_test_add_func("/metadata/pooled-buffer-forgets-results", test_pooled_buffer_forgets_results);
    return run_tests();
}
