#include "elements.h"

#include "pictures/picture.h"

gboolean gst_oasis_register_elements(GstPlugin *plugin)
{
    GST_DEBUG_CATEGORY_INIT(gst_oasis_debug, "oasis", 0, "Oasis scene understanding");
    return GST_ELEMENT_REGISTER(oasiscamerasrc, plugin) &&
           GST_ELEMENT_REGISTER(oasisdescribe, plugin) && GST_ELEMENT_REGISTER(oasisform, plugin) &&
           GST_ELEMENT_REGISTER(oasisoverlay, plugin) &&
           GST_ELEMENT_REGISTER(oasisphotosrc, plugin);
}

void gst_oasis_add_video_pads(GstElementClass *element_class)
{
    g_autoptr(GstCaps) caps = gst_oasis_picture_caps();
    GST_MINI_OBJECT_FLAG_SET(caps, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
    gst_element_class_add_pad_template(
        element_class, gst_pad_template_new("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps));
    gst_element_class_add_pad_template(
        element_class, gst_pad_template_new("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps));
}
