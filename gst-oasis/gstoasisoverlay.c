/* oasisoverlay: draws the results that a frame carries on it.
 *
 *   gst-launch-1.0 v4l2src ! videoconvert ! oasisdescribe ! oasisoverlay ! videoconvert ! \
 *       autovideosink
 */
#include "drawing/painter.h"
#include "elements.h"
#include "metadata/result-meta.h"
#include "pictures/picture.h"

#include <gst/base/gstbasetransform.h>
#include <math.h>

/* Not a GstVideoFilter, which would copy a shared frame that has nothing to draw. */
G_DECLARE_FINAL_TYPE(GstOasisOverlay, gst_oasis_overlay, GST, OASIS_OVERLAY, GstBaseTransform)

struct _GstOasisOverlay {
    GstBaseTransform parent;
    gboolean stretched; /* atomic */
    GstVideoInfo info;
    GstOasisPainter *painter;
};

G_DEFINE_TYPE(GstOasisOverlay, gst_oasis_overlay, GST_TYPE_BASE_TRANSFORM)
GST_ELEMENT_REGISTER_DEFINE(oasisoverlay, "oasisoverlay", GST_RANK_NONE,
                            gst_oasis_overlay_get_type())

static void set_stretched(GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
    g_atomic_int_set(&GST_OASIS_OVERLAY(object)->stretched, g_value_get_boolean(value));
}

static void get_stretched(GObject *object, guint id, GValue *value, GParamSpec *spec)
{
    g_value_set_boolean(value, g_atomic_int_get(&GST_OASIS_OVERLAY(object)->stretched));
}

static gboolean start(GstBaseTransform *transform)
{
    GST_OASIS_OVERLAY(transform)->painter = gst_oasis_painter_new();
    return TRUE;
}

static gboolean stop(GstBaseTransform *transform)
{
    g_clear_pointer(&GST_OASIS_OVERLAY(transform)->painter, gst_oasis_painter_free);
    return TRUE;
}

static gboolean set_caps(GstBaseTransform *transform, GstCaps *in, GstCaps *out)
{
    return gst_video_info_from_caps(&GST_OASIS_OVERLAY(transform)->info, in);
}

/* Where videoscale puts a picture of this aspect in a frame of another shape. */
static OasisRect between_borders(const OasisPicture *picture, double aspect)
{
    OasisRect all = picture->crop;
    double narrowing = aspect / gst_oasis_picture_aspect(picture);
    int width = (int)fmax(1, round(all.width * fmin(narrowing, 1)));
    int height = (int)fmax(1, round(all.height / fmax(narrowing, 1)));
    return (OasisRect){all.x + (all.width - width) / 2, all.y + (all.height - height) / 2, width,
                       height};
}

static gboolean draw(GstOasisOverlay *self, GstBuffer *buffer, GError **error)
{
    g_autoptr(GArray) marks = gst_oasis_marks_new();
    const GstOasisResultMeta *last = NULL;
    gpointer state = NULL;
    for (const GstOasisResultMeta *result; (result = gst_oasis_result_meta_next(buffer, &state));) {
        if (result->record)
            gst_oasis_marks_add_record(marks, result->record);
        else
            gst_oasis_marks_add_answers(marks, result->answers);
        last = result;
    }
    if (!last || marks->len == 0)
        return TRUE;

    /* Mapping for writing copies pixels that another branch or a decoder still holds. */
    GstVideoFrame frame;
    OasisPicture picture;
    if (!gst_oasis_picture_map(&picture, &frame, buffer, GST_MAP_READWRITE, &self->info,
                               GST_VIDEO_ORIENTATION_IDENTITY, error))
        return FALSE;
    OasisRect area =
        g_atomic_int_get(&self->stretched) ? picture.crop : between_borders(&picture, last->aspect);
    gboolean drawn =
        gst_oasis_painter_draw(self->painter, marks, &frame, area, last->orientation, error);
    gst_video_frame_unmap(&frame);
    return drawn;
}

static GstFlowReturn transform_ip(GstBaseTransform *transform, GstBuffer *buffer)
{
    g_autoptr(GError) error = NULL;
    if (draw(GST_OASIS_OVERLAY(transform), buffer, &error))
        return GST_FLOW_OK;
    gst_oasis_post_error(GST_ELEMENT(transform), error);
    return GST_FLOW_ERROR;
}

static void gst_oasis_overlay_init(GstOasisOverlay *self) {}

static void gst_oasis_overlay_class_init(GstOasisOverlayClass *klass)
{
    GObjectClass *object_class = G_OBJECT_CLASS(klass);
    object_class->set_property = set_stretched;
    object_class->get_property = get_stretched;
    g_object_class_install_property(
        object_class, 1,
        g_param_spec_boolean("stretched", "Stretched",
                             "A frame whose shape has changed since the analysis was stretched, "
                             "and not given borders",
                             FALSE, G_PARAM_READWRITE | GST_PARAM_MUTABLE_PLAYING));

    gst_oasis_add_video_pads(GST_ELEMENT_CLASS(klass));
    gst_element_class_set_static_metadata(
        GST_ELEMENT_CLASS(klass), "Oasis overlay", "Filter/Editor/Video",
        "Draws the results of oasisdescribe and oasisform on the video", "The Oasis authors");

    GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS(klass);
    transform_class->start = start;
    transform_class->stop = stop;
    transform_class->set_caps = set_caps;
    transform_class->transform_ip = transform_ip;
}
