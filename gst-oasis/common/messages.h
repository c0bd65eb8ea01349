/* The log, and errors and warnings on the bus. */
#pragma once

#include <gst/gst.h>

GST_DEBUG_CATEGORY_EXTERN(gst_oasis_debug);
#define GST_CAT_DEFAULT gst_oasis_debug

/* Posts an error of the engine or of a file on the bus, in its own words. */
void gst_oasis_post_error(GstElement *element, const GError *error);

/* The text of an error message from the bus, with its cause where GStreamer gives one. */
char *gst_oasis_explain_error(GstMessage *message);

/* Posts and logs "SUBJECT: TEXT" as an error, a warning or an info, with URIs' secrets taken out.
 */
void gst_oasis_report(GstElement *element, GstMessageType type, GstResourceError code,
                      const char *subject, const char *text);
