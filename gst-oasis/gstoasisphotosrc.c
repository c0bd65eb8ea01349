/* oasisphotosrc: a photo as one upright RGB frame. GStreamer's own image decoders ignore EXIF
 * rotation, refuse CMYK and keep the colours that transparency hides.
 *
 *   gst-launch-1.0 -q oasisphotosrc location=photo.jpg ! oasisdescribe location=- ! fakesink
 */
#include "elements.h"
#include "pictures/photo.h"

#include <gst/base/gstpushsrc.h>
#include <gst/video/video.h>

G_DECLARE_FINAL_TYPE(GstOasisPhotoSrc, gst_oasis_photo_src, GST, OASIS_PHOTO_SRC, GstPushSrc)

struct _GstOasisPhotoSrc {
    GstPushSrc parent;
    char *location; /* under the object lock */
    gboolean sent;
};

G_DEFINE_TYPE(GstOasisPhotoSrc, gst_oasis_photo_src, GST_TYPE_PUSH_SRC)
GST_ELEMENT_REGISTER_DEFINE(oasisphotosrc, "oasisphotosrc", GST_RANK_NONE,
                            gst_oasis_photo_src_get_type())

static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE(
    "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS(GST_VIDEO_CAPS_MAKE("RGB")));

static void set_location(GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
    GstOasisPhotoSrc *self = GST_OASIS_PHOTO_SRC(object);
    GST_OBJECT_LOCK(self);
    g_free(self->location);
    self->location = g_value_dup_string(value);
    GST_OBJECT_UNLOCK(self);
}

static void get_location(GObject *object, guint id, GValue *value, GParamSpec *spec)
{
    GST_OBJECT_LOCK(object);
    g_value_set_string(value, GST_OASIS_PHOTO_SRC(object)->location);
    GST_OBJECT_UNLOCK(object);
}

static gboolean start(GstBaseSrc *source)
{
    GST_OASIS_PHOTO_SRC(source)->sent = FALSE;
    return TRUE;
}

/* The size is known only after decoding, so create() sets the caps. */
static gboolean negotiate(GstBaseSrc *source)
{
    return TRUE;
}

static GstFlowReturn create(GstPushSrc *source, GstBuffer **buffer)
{
    GstOasisPhotoSrc *self = GST_OASIS_PHOTO_SRC(source);
    if (self->sent)
        return GST_FLOW_EOS;

    g_autofree char *location = NULL;
    g_object_get(self, "location", &location, NULL);
    if (!location) {
        GST_ELEMENT_ERROR(self, RESOURCE, NOT_FOUND, ("no photo: set the location"), (NULL));
        return GST_FLOW_ERROR;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(GdkPixbuf) photo = gst_oasis_photo_load(location, &error);
    if (!photo) {
        gst_oasis_post_error(GST_ELEMENT(self), error);
        return GST_FLOW_ERROR;
    }

    GstVideoInfo info;
    gst_video_info_set_format(&info, GST_VIDEO_FORMAT_RGB, gdk_pixbuf_get_width(photo),
                              gdk_pixbuf_get_height(photo));
    g_autoptr(GstCaps) caps = gst_video_info_to_caps(&info);
    if (!gst_base_src_set_caps(GST_BASE_SRC(self), caps))
        return GST_PAD_IS_FLUSHING(GST_BASE_SRC_PAD(self)) ? GST_FLOW_FLUSHING
                                                           : GST_FLOW_NOT_NEGOTIATED;

    /* A copy, since a pixbuf's rows need not be padded as GStreamer expects. */
    guint8 *pixels = g_try_malloc0(info.size);
    if (!pixels) {
        GST_ELEMENT_ERROR(self, RESOURCE, FAILED,
                          ("out of memory: cannot get %zu MB", info.size >> 20), (NULL));
        return GST_FLOW_ERROR;
    }
    const guint8 *rows = gdk_pixbuf_read_pixels(photo);
    gsize stride = gdk_pixbuf_get_rowstride(photo);
    for (gsize y = 0; y < (gsize)info.height; y++)
        memcpy(pixels + y * info.stride[0], rows + y * stride, info.width * 3);
    *buffer = gst_buffer_new_wrapped(pixels, info.size);
    GST_BUFFER_PTS(*buffer) = 0;
    self->sent = TRUE;
    return GST_FLOW_OK;
}

static void finalize(GObject *object)
{
    g_free(GST_OASIS_PHOTO_SRC(object)->location);
    G_OBJECT_CLASS(gst_oasis_photo_src_parent_class)->finalize(object);
}

static void gst_oasis_photo_src_init(GstOasisPhotoSrc *self)
{
    gst_base_src_set_format(GST_BASE_SRC(self), GST_FORMAT_TIME);
}

static void gst_oasis_photo_src_class_init(GstOasisPhotoSrcClass *klass)
{
    GObjectClass *object_class = G_OBJECT_CLASS(klass);
    object_class->set_property = set_location;
    object_class->get_property = get_location;
    object_class->finalize = finalize;
    g_object_class_install_property(
        object_class, 1,
        g_param_spec_string("location", "Location", "The photo's file", NULL,
                            G_PARAM_READWRITE | GST_PARAM_MUTABLE_READY));

    gst_element_class_add_static_pad_template(GST_ELEMENT_CLASS(klass), &src_template);
    gst_element_class_set_static_metadata(GST_ELEMENT_CLASS(klass), "Oasis photo source",
                                          "Source/File/Image", "Reads a photo as one upright frame",
                                          "The Oasis authors");

    GST_BASE_SRC_CLASS(klass)->start = start;
    GST_BASE_SRC_CLASS(klass)->negotiate = negotiate;
    GST_PUSH_SRC_CLASS(klass)->create = create;
}
