/* The `objects` section. */
#pragma once

#include "models/masks/mask-head.h"
#include "record/study.h"

/* Starts zeroed. Each is loaded when it is first needed. */
typedef struct {
    Detector *detector;
    MaskHead *mask_head;
} ObjectModels;

/* Loads what `options` need, and checks them against it. */
gboolean objects_load(ObjectModels *models, const Compute *compute, const char *detector_path,
                      const OasisOptions *options, gboolean with_masks, GError **error);
void objects_unload(ObjectModels *models);

/* Sets the record's objects, best first, and the study's candidates and figures. */
gboolean objects_find(const ObjectModels *models, const Compute *compute, Study *study,
                      gboolean with_masks, GError **error);

/* Gives the record's objects their ids and positions, and the study a figure for each. */
void objects_arrange(Study *study);
