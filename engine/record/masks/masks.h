/* An object's `mask`, `point` and `description`. */
#pragma once

#include "record/masks/field.h"
#include "record/masks/polygon.h"
#include "record/options.h"

typedef struct {
    GPtrArray *rings; /* biggest first; never empty */
    Vertex point;
    GArray *runs; /* for MASK_BITMAP only */
    int width, height;
    OasisOutline *outlines; /* the rings again, for the C API */
    OasisPoint *points;
} ObjectMask;

typedef struct {
    const OasisPicture *picture;
    OasisBox seen;        /* the part that the detector saw */
    const Tensor *pixels; /* that part, upright; or NULL, for no colours */
} MaskSource;

/* An ObjectMask for each of `objects`, whose remaining members are filled in and point into it.
 * NULL if cancelled. */
GArray *masks_make(Team *team, const MaskSource *source, const MaskLogits *logits, GArray *objects,
                   const OasisOptions *options, GError **error);
