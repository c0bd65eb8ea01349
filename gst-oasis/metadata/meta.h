/* The metadata that results travel in. */
#pragma once

#include "lines/frame-line.h"

#include <oasis/oasis.h>

void gst_oasis_meta_register(const char *meta_name);

/* Adds the custom meta, or updates the one that an element upstream has added. */
void gst_oasis_meta_attach(GstBuffer *buffer, const char *meta_name, const char *element_name,
                           const GstOasisFrameLine *line);

/* Adds a region of interest and GstAnalytics entries for each object. `crop` is where the picture
 * lies in the frame. */
void gst_oasis_meta_attach_regions(GstBuffer *buffer, const OasisRecord *record, OasisRect crop);
