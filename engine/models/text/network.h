/* A chain of convolutions on a grey picture, which is what the finder and the reader both are.
 * weights/training/text/export.py writes the files. */
#pragma once

#include "ops/convolution.h"
#include "store/safetensors.h"

#define MAX_LAYERS 16

/* A row of the file's "layers". */
typedef struct {
    gint32 outputs, height, width, stride_y, stride_x, padding_y, padding_x, residual, bits;
} LayerShape;

typedef struct {
    int block; /* the first layer sees squares of this many pixels a side as its channels */
    int n_layers;
    LayerShape shapes[MAX_LAYERS];
    Dense layers[MAX_LAYERS];
    Arena weights, activations;
} Network;

/* `network` starts zeroed, and needs clearing even after a failure. */
gboolean network_load(Network *network, const Safetensors *file, int block, const Kernels *kernels,
                      GError **error);
void network_clear(Network *network);

/* `grey` has one channel, and its sides are whole blocks. `output` gets floats, which
 * last until the next run. */
gboolean network_run(Network *network, const Compute *compute, const Tensor *grey, Tensor *output,
                     GError **error);
