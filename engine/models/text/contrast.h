#pragma once

#include "ops/tensor.h"

#define CELL 4 /* pixels a side */

/* Sets each cell of `grey` to the mean and deviation of the cells around it, so that faint text
 * looks like any other. `output` is in whole cells, and in memory from `arena`, which is laid out
 * anew. levelled() in weights/training/text/finder.py does the same. */
gboolean level_contrast(const Compute *compute, const Tensor *grey, Arena *arena, Tensor *output,
                        GError **error);
