#include "metadata/meta.h"

#include "metadata/analytics.h"

#include <gst/video/video.h>
#include <math.h>

void gst_oasis_meta_register(const char *meta_name)
{
    /* Converters, scalers and encoders drop a meta that has tags. */
    static const char *no_tags[] = {NULL};
    gst_meta_register_custom(meta_name, no_tags, NULL, NULL, NULL);
}

void gst_oasis_meta_attach(GstBuffer *buffer, const char *meta_name, const char *element_name,
                           const GstOasisFrameLine *line)
{
    GstCustomMeta *meta = gst_buffer_get_custom_meta(buffer, meta_name);
    if (!meta)
        meta = gst_buffer_add_custom_meta(buffer, meta_name);
    GstStructure *fields = gst_custom_meta_get_structure(meta);

    g_autoptr(GstStructure) by_element = NULL;
    if (!gst_structure_get(fields, "by-element", GST_TYPE_STRUCTURE, &by_element, NULL))
        by_element = gst_structure_new_empty("by-element");
    gst_structure_set(by_element, element_name, G_TYPE_STRING, line->result_json, NULL);

    /* clang-format off */
    gst_structure_set(fields,
                      "json", G_TYPE_STRING, line->result_json,
                      "width", G_TYPE_INT, line->width,
                      "height", G_TYPE_INT, line->height,
                      "analysed-pts", G_TYPE_UINT64, line->analysed_pts,
                      "by-element", GST_TYPE_STRUCTURE, by_element,
                      NULL);
    /* clang-format on */
}

void gst_oasis_meta_attach_regions(GstBuffer *buffer, const OasisRecord *record, OasisRect crop)
{
    guint count;
    const OasisObject *objects = oasis_record_objects(record, &count);

    for (guint i = 0; i < count; i++) {
        const OasisObject *object = &objects[i];
        /* Rounded outwards, so that a small box keeps an area. */
        int left = (int)floorf(object->box.left * crop.width);
        int top = (int)floorf(object->box.top * crop.height);
        int right = (int)ceilf(object->box.right * crop.width);
        int bottom = (int)ceilf(object->box.bottom * crop.height);

        OasisRect box = {crop.x + left, crop.y + top, right - left, bottom - top};
        gst_oasis_analytics_add(buffer, object, box, crop);

        GstVideoRegionOfInterestMeta *region = gst_buffer_add_video_region_of_interest_meta(
            buffer, object->name, box.x, box.y, box.width, box.height);
        region->id = object->id;
        gst_video_region_of_interest_meta_add_param(
            region, gst_structure_new("detection", "confidence", G_TYPE_DOUBLE,
                                      (double)object->score, NULL));
    }
}
