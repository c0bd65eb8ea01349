/* The `stats` property. */
#pragma once

#include <gst/gst.h>
#include <oasis/oasis.h>

/* Before the first frame. */
OasisStreamStats gst_oasis_stats_none(void);

GstStructure *gst_oasis_stats_to_structure(const OasisStreamStats *stats);
