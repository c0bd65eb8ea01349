/* The list of elements, and what they all share. */
#pragma once

#include <gst/gst.h>

GST_DEBUG_CATEGORY_EXTERN(gst_oasis_debug);
#define GST_CAT_DEFAULT gst_oasis_debug

GST_ELEMENT_REGISTER_DECLARE(oasiscamerasrc)
GST_ELEMENT_REGISTER_DECLARE(oasisdescribe)
GST_ELEMENT_REGISTER_DECLARE(oasisform)
GST_ELEMENT_REGISTER_DECLARE(oasisoverlay)
GST_ELEMENT_REGISTER_DECLARE(oasisphotosrc)

/* `plugin` is NULL in a program that links the elements. */
gboolean gst_oasis_register_elements(GstPlugin *plugin);

/* Gives the class a sink and a source pad for the video that the engine takes. */
void gst_oasis_add_video_pads(GstElementClass *element_class);

/* Posts an error of the engine or of a file on the bus, in its own words. */
void gst_oasis_post_error(GstElement *element, const GError *error);

/* The text of an error message from the bus, with its cause where GStreamer gives one. */
char *gst_oasis_explain_error(GstMessage *message);

/* Posts and logs "SUBJECT: TEXT" as an error, a warning or an info, with URIs' secrets taken out.
 */
void gst_oasis_report(GstElement *element, GstMessageType type, GstResourceError code,
                      const char *subject, const char *text);
