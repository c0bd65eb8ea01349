/* The picture upright and in grey, at its own size and halved again and again. */
#pragma once

#include "ops/resize.h"

#define MAX_LEVELS 10

/* Starts zeroed. */
typedef struct {
    Tensor levels[MAX_LEVELS];
    int n_levels;
    Tensor colour;
    Arena memory, scratch;
} Pyramid;

gboolean pyramid_build(Pyramid *pyramid, const Compute *compute, const OasisPicture *picture,
                       GError **error);
void pyramid_clear(Pyramid *pyramid);
