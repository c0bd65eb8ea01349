/* 3x3 convolutions with fewer products, on the CPU paths where that pays. */
#pragma once

#include "ops/convolution.h"

/* For a 3x3 layer of stride 1 between bytes, whose sides will be even. Call it before the layer
 * takes its memory. Whether it then `is_winograd` depends on its widths and on the kernels. */
void winograd_prefer(Dense *dense);

/* The bytes of one tile's transformed inputs, which are as many as those of one output's weights.
 */
gsize winograd_tile_size(const Dense *dense);

void winograd_set_weights(Dense *dense, const gint8 *rows);

gsize winograd_scratch_size(const Compute *compute);

/* As convolve(). `input` has a border of 1. */
void winograd_convolve(const Compute *compute, const Dense *dense, const Tensor *input,
                       guint8 *scratch, const Tensor *output);
