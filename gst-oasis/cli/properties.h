/* The properties of the elements that `oasis watch` runs, as its flags. */
#pragma once

#include "flags.h"

#include <gst/gst.h>

/* Starts GStreamer, and returns the GParamSpecs for a Syntax. */
GPtrArray *list_properties(GError **error);

/* Sets each flag on whichever element has it. `camera` is NULL for a file. */
gboolean set_properties(GstElement *analyser, GstElement *camera, const Arguments *arguments,
                        GError **error);
