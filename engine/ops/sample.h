#pragma once

#include "ops/tensor.h"

#include <oasis/oasis.h>

#define MAX_SAMPLED_SIDE 64

/* A part of a tensor of bytes, from 0 to 1 on each axis. Past the edge, the edge repeats. */
typedef struct {
    const Tensor *tensor;
    OasisBox region;
} Cutout;

static inline Cutout cutout_whole(const Tensor *tensor)
{
    return (Cutout){tensor, {0, 0, 1, 1}};
}

/* Stretches each cutout over `output` by bilinear sampling, with their channels side by side. */
void sample_and_join(const Compute *compute, const Cutout *cutouts, int count,
                     const Tensor *output);

/* Where `at` lies among `length` samples that are `step` apart and cover 0 to 1. */
static inline Between between(float at, int length, ptrdiff_t step)
{
    float place = at * (float)length - 0.5f;
    place = place > 0 ? MIN(place, (float)(length - 1)) : 0;
    int before = (int)place;
    return (Between){before * step, MIN(before + 1, length - 1) * step, place - (float)before};
}
