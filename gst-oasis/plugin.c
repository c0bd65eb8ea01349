#include "elements.h"

#define PACKAGE "oasis" /* GST_PLUGIN_DEFINE reads it */

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, oasis, "Scene understanding on the CPU",
                  gst_oasis_register_elements, OASIS_VERSION, "Apache 2.0", "Oasis", "Oasis")
