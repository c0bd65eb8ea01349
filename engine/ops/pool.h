#pragma once

#include "ops/tensor.h"

/* The largest byte in each 3x3 window, at stride 2. Channels in blocks. No border is read. */
void max_pool(const Compute *compute, const Tensor *input, const Tensor *output);
