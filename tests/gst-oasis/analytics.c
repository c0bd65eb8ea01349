/* GstAnalytics metadata, read back with upstream's functions. test_analytics.py builds and runs
 * this, since Debian 12's GStreamer is too old for it. */
#if __has_include(<gst/analytics/gstanalyticssegmentationmtd.h>)

#include "metadata/analytics.h"
#include "support.h"

#include <gst/analytics/analytics.h>

static GstAnalyticsMtd nth_detection(GstBuffer *buffer, int index)
{
    GstAnalyticsRelationMeta *meta = gst_buffer_get_analytics_relation_meta(buffer);
    GstAnalyticsMtd found = {0}, none = {0};
    gpointer state = NULL;
    for (int i = 0; i <= index; i++)
        if (!gst_analytics_relation_meta_iterate(meta, &state, gst_analytics_od_mtd_get_mtd_type(),
                                                 &found))
            return none;
    return found;
}

static GstAnalyticsMtd related(GstAnalyticsMtd detection, GstAnalyticsMtdType type)
{
    GstAnalyticsMtd found = {0}, none = {0};
    return gst_analytics_relation_meta_get_direct_related(
               detection.meta, detection.id, GST_ANALYTICS_REL_TYPE_RELATE_TO, type, NULL, &found)
               ? found
               : none;
}

static void assert_box(GstAnalyticsMtd detection, OasisRect expected)
{
    OasisRect box;
    float confidence;
    g_assert_true(gst_analytics_od_mtd_get_location(&detection, &box.x, &box.y, &box.width,
                                                    &box.height, &confidence));
    g_assert_cmpmem(&box, sizeof box, &expected, sizeof expected);
}

static guint8 mask_at(GstBuffer *mask, double x, double y)
{
    const GstVideoMeta *layout = gst_buffer_get_video_meta(mask);
    guint8 value;
    gsize at = (gsize)(y * layout->height) * layout->stride[0] + (gsize)(x * layout->width);
    g_assert_cmpuint(gst_buffer_extract(mask, at, &value, 1), ==, 1);
    return value;
}

static void test_entries(void)
{
    /* The lower left half of its box, in a picture that lies off the frame's corner. */
    const OasisPoint triangle[] = {{0.25F, 0.5F}, {0.25F, 1}, {0.75F, 1}};
    OasisObject car = {.name = "car",
                       .score = 0.75F,
                       .track = 7,
                       .outlines = &(OasisOutline){triangle, 3},
                       .n_outlines = 1};
    OasisRect crop = {100, 50, 800, 400}, box = {300, 250, 400, 200};
    g_autoptr(GstBuffer) buffer = gst_buffer_new();
    GST_BUFFER_PTS(buffer) = GST_SECOND;
    gst_oasis_analytics_add(buffer, &car, box, crop);
    gst_oasis_analytics_add(buffer, &(OasisObject){.name = "dog"}, box, crop);

    GstAnalyticsMtd detection = nth_detection(buffer, 0);
    assert_box(detection, box);
    GstAnalyticsMtd class = related(detection, gst_analytics_cls_mtd_get_mtd_type());
    g_assert_cmpstr(g_quark_to_string(gst_analytics_cls_mtd_get_quark(&class, 0)), ==, "car");
    g_assert_cmpfloat(gst_analytics_cls_mtd_get_level(&class, 0), ==, 0.75F);

    GstAnalyticsMtd tracking = related(detection, gst_analytics_tracking_mtd_get_mtd_type());
    guint64 track;
    GstClockTime first_seen, last_seen;
    gboolean is_lost;
    gst_analytics_tracking_mtd_get_info(&tracking, &track, &first_seen, &last_seen, &is_lost);
    g_assert_true(track == 7 && last_seen == GST_SECOND && !is_lost);

    GstAnalyticsMtd segment = related(detection, gst_analytics_segmentation_mtd_get_mtd_type());
    int x, y;
    guint width, height;
    g_autoptr(GstBuffer) mask =
        gst_analytics_segmentation_mtd_get_mask(&segment, &x, &y, &width, &height);
    g_assert_true(x == 300 && y == 250 && width == 400 && height == 200);
    guint inside = gst_analytics_segmentation_mtd_get_region_id(&segment, 0);
    for (int tenth = 1; tenth < 10; tenth++) {
        g_assert_cmpuint(mask_at(mask, tenth / 10.0, tenth / 10.0 + 0.03), ==, inside);
        g_assert_cmpuint(mask_at(mask, tenth / 10.0, tenth / 10.0 - 0.03), ==, 0);
    }

    GstAnalyticsMtd plain = nth_detection(buffer, 1);
    g_assert_null(related(plain, gst_analytics_tracking_mtd_get_mtd_type()).meta);
    g_assert_null(related(plain, gst_analytics_segmentation_mtd_get_mtd_type()).meta);
}

/* videoconvert's buffers come from a pool, and each is back in it before the next frame. */
static void test_two_elements_on_pooled_buffers(void)
{
    g_auto(Frame) frame = scene(GST_VIDEO_FORMAT_RGB, SCENE_WIDTH, SCENE_HEIGHT);
    g_autoptr(GstHarness) harness =
        harness_new("videoconvert ! video/x-raw,format=I420 ! "
                    "oasisdescribe classes=cat max-objects=1 " SMALL " ! "
                    "oasisdescribe classes=person max-objects=1 " SMALL);
    for (int i = 0; i < 4; i++) {
        g_autoptr(GstBuffer) buffer = run(harness, &frame);
        g_assert_nonnull(buffer->pool);
        gpointer state = NULL;
        for (int k = 0; k < 2; k++) {
            const GstVideoRegionOfInterestMeta *region = (void *)gst_buffer_iterate_meta_filtered(
                buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE);
            GstAnalyticsMtd detection = nth_detection(buffer, k);
            g_assert_cmpuint(gst_analytics_od_mtd_get_obj_type(&detection), ==, region->roi_type);
            assert_box(detection, (OasisRect){region->x, region->y, region->w, region->h});
        }
        g_assert_null(nth_detection(buffer, 2).meta);
    }
}

int main(int argc, char **argv)
{
    init_tests(&argc, &argv);
    g_test_add_func("/analytics/entries", test_entries);
    g_test_add_func("/analytics/two-elements-on-pooled-buffers",
                    test_two_elements_on_pooled_buffers);
    return run_tests();
}

#endif
