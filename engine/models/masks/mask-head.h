/* Our own mask head: a small U-Net on the detector's features in and around each box.
 * weights/training/masks/network.py is the same network. */
#pragma once

#include "models/detector/detector.h"

#define MASK_GRID 40

typedef struct MaskHead MaskHead;

typedef struct {
    OasisBox region;                    /* the box and a margin, on the upright picture */
    float logits[MASK_GRID][MASK_GRID]; /* at the centres of the region's cells */
} MaskLogits;

/* The weights are built in as floats, and are quantised here to suit the detector's bytes. */
MaskHead *mask_head_new(const Compute *compute, const Detector *detector, GError **error);
void mask_head_free(MaskHead *head);

/* Fills in one of `masks` for each of `detections`, which came with `features`. */
gboolean mask_head_run(MaskHead *head, const Compute *compute, const DetectorFeatures *features,
                       const Detection *detections, guint count, MaskLogits *masks, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(MaskHead, mask_head_free)
