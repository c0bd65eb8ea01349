#include "metadata/analytics.h"

#ifdef HAVE_ANALYTICS

#include <cairo.h>
#include <gst/analytics/analytics.h>
#include <gst/video/video.h>
#include <math.h>

#if GST_CHECK_VERSION(1, 26, 0)

/* Masks are drawn for every frame, and a reader scales them to their box. */
#define MAX_MASK_SIDE 160
#define INSIDE 1

static void fill_outlines(cairo_t *cairo, const OasisObject *object)
{
    for (guint i = 0; i < object->n_outlines; i++) {
        const OasisOutline *outline = &object->outlines[i];
        cairo_new_sub_path(cairo);
        for (guint k = 0; k < outline->n_points; k++)
            cairo_line_to(cairo, outline->points[k].x, outline->points[k].y);
    }
    cairo_set_antialias(cairo, CAIRO_ANTIALIAS_NONE);
    cairo_set_source_rgba(cairo, 0, 0, 0, INSIDE / 255.0);
    cairo_fill(cairo);
}

static GstBuffer *draw_mask(const OasisObject *object, OasisRect box, OasisRect crop)
{
    double scale = fmin(1, (double)MAX_MASK_SIDE / MAX(box.width, box.height));
    int width = (int)ceil(box.width * scale), height = (int)ceil(box.height * scale);
    int stride = cairo_format_stride_for_width(CAIRO_FORMAT_A8, width);
    guint8 *pixels = g_malloc0_n(height, stride);

    cairo_surface_t *surface =
        cairo_image_surface_create_for_data(pixels, CAIRO_FORMAT_A8, width, height, stride);
    cairo_t *cairo = cairo_create(surface);
    cairo_scale(cairo, (double)width / box.width, (double)height / box.height);
    cairo_translate(cairo, crop.x - box.x, crop.y - box.y);
    cairo_scale(cairo, crop.width, crop.height);
    fill_outlines(cairo, object);
    cairo_destroy(cairo);
    cairo_surface_destroy(surface);

    GstBuffer *mask = gst_buffer_new_wrapped(pixels, (gsize)height * stride);
    gst_buffer_add_video_meta_full(mask, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_GRAY8, width,
                                   height, 1, (gsize[GST_VIDEO_MAX_PLANES]){0},
                                   (int[GST_VIDEO_MAX_PLANES]){stride});
    return mask;
}

static gboolean add_mask(GstAnalyticsRelationMeta *meta, const OasisObject *object, OasisRect box,
                         OasisRect crop, GstAnalyticsMtd *entry)
{
    return object->n_outlines && box.width > 0 && box.height > 0 &&
           gst_analytics_relation_meta_add_segmentation_mtd(
               meta, draw_mask(object, box, crop), GST_SEGMENTATION_TYPE_INSTANCE, 1,
               (guint[]){INSIDE}, box.x, box.y, box.width, box.height, entry);
}

#endif

static GstAnalyticsRelationMeta *meta_of(GstBuffer *buffer)
{
    GstAnalyticsRelationMeta *meta = gst_buffer_get_analytics_relation_meta(buffer);
    if (meta)
        return meta;
    meta = gst_buffer_add_analytics_relation_meta(buffer);
    /* It must not go back to a pool, and come again on a later frame. */
    GST_META_FLAG_UNSET(meta, GST_META_FLAG_POOLED);
    return meta;
}

static void relate(GstAnalyticsMtd from, GstAnalyticsMtd to)
{
    gst_analytics_relation_meta_set_relation(from.meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, from.id,
                                             to.id);
}

void gst_oasis_analytics_add(GstBuffer *buffer, const OasisObject *object, OasisRect box,
                             OasisRect crop)
{
    GstAnalyticsRelationMeta *meta = meta_of(buffer);
    GQuark name = g_quark_from_string(object->name);
    GstAnalyticsMtd detection, entry;
    if (!gst_analytics_relation_meta_add_od_mtd(meta, name, box.x, box.y, box.width, box.height,
                                                object->score, &detection))
        return;

    if (gst_analytics_relation_meta_add_one_cls_mtd(meta, object->score, name, &entry))
        relate(detection, entry);
    if (object->track && gst_analytics_relation_meta_add_tracking_mtd(
                             meta, object->track, GST_CLOCK_TIME_NONE, &entry)) {
        gst_analytics_tracking_mtd_update_last_seen(&entry, GST_BUFFER_PTS(buffer));
        relate(detection, entry);
    }
#if GST_CHECK_VERSION(1, 26, 0)
    if (add_mask(meta, object, box, crop, &entry))
        relate(detection, entry);
#endif
}

#else

void gst_oasis_analytics_add(GstBuffer *buffer, const OasisObject *object, OasisRect box,
                             OasisRect crop)
{
}

#endif
