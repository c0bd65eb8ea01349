/* The list of elements, and what they all share. */
#pragma once

#include "common/messages.h"

GST_ELEMENT_REGISTER_DECLARE(oasiscamerasrc)
GST_ELEMENT_REGISTER_DECLARE(oasisdescribe)
GST_ELEMENT_REGISTER_DECLARE(oasisform)
GST_ELEMENT_REGISTER_DECLARE(oasisoverlay)
GST_ELEMENT_REGISTER_DECLARE(oasisphotosrc)

/* `plugin` is NULL in a program that links the elements. */
gboolean gst_oasis_register_elements(GstPlugin *plugin);

/* Gives the class a sink and a source pad for the video that the engine takes. */
void gst_oasis_add_video_pads(GstElementClass *element_class);
