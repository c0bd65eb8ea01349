#pragma once

#include "ops/picture.h"
#include "ops/tensor.h"

/* Crops, converts, scales and turns a checked picture in one pass. `output` has four channels,
 * which get R, G, B and 0. The filter is the antialiased triangle that Pillow calls bilinear.
 * `scratch` is laid out anew. */
gboolean resize_picture(const Compute *compute, const OasisPicture *picture, Arena *scratch,
                        const Tensor *output, GError **error);
