#include "stats.h"

OasisStreamStats gst_oasis_stats_none(void)
{
    OasisStreamStats stats = {};
    for (int stage = 0; stage < OASIS_N_STAGES; stage++)
        stats.stages[stage].age = -1;
    return stats;
}

GstStructure *gst_oasis_stats_to_structure(const OasisStreamStats *stats)
{
    static const char *const names[OASIS_N_STAGES][3] = {
        [OASIS_STAGE_DETECTOR] = {"detector-runs", "detector-seconds", "detector-age"},
        [OASIS_STAGE_READER] = {"reader-runs", "reader-seconds", "reader-age"},
        [OASIS_STAGE_LANGUAGE] = {"language-runs", "language-seconds", "language-age"},
        [OASIS_STAGE_FORM] = {"form-runs", "form-seconds", "form-age"},
    };
    GstStructure *structure =
        gst_structure_new("oasis-stats", "frames", G_TYPE_UINT64, stats->frames, NULL);
    for (int stage = 0; stage < OASIS_N_STAGES; stage++)
        gst_structure_set(structure, names[stage][0], G_TYPE_UINT64, stats->stages[stage].runs,
                          names[stage][1], G_TYPE_DOUBLE, stats->stages[stage].seconds,
                          names[stage][2], G_TYPE_DOUBLE, stats->stages[stage].age, NULL);
    return structure;
}
