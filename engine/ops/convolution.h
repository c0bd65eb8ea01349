/* Convolutions and linear layers in int8. */
#pragma once

#include "ops/tensor.h"

/* Weights arranged for one CPU path. quantizer.h makes them from floats. */
typedef struct {
    int outputs; /* in blocks */
    int depth;   /* window rows, then columns, then channels; a multiple of GEMM_GROUP */
    int panel_width;
    gint8 *weights;
    gint32 *bias;
    float *scale;
    WeightBits bits;
    const float *offset;  /* NULL, or a bias in floats, for inputs that have `steps` */
    const float *balance; /* NULL, or a factor for each input: see rotated.h */
    gboolean is_winograd; /* ask for it with winograd_prefer() */
} Dense;

/* The bytes that hold one output's weights. */
static inline int dense_row_size(const Dense *dense)
{
    return dense->depth / weights_per_byte(dense->bits);
}

/* Gives `dense`, of which `outputs`, `depth` and `bits` are set, its memory. */
void dense_take_memory(Dense *dense, const Kernels *kernels, Arena *arena);

/* `rows` is [outputs][dense_row_size()]. */
void dense_set_weights(Dense *dense, const gint8 *rows);

/* How a layer reads its input, which needs a border as wide as the padding. */
typedef struct {
    const Tensor *input;
    int width, height;
    int stride_x, stride_y;
    int padding_x, padding_y;
} Window;

/* Centred on each `stride`th pixel. */
static inline Window window_square(const Tensor *input, int size, int stride)
{
    return (Window){input, size, size, stride, stride, size / 2, size / 2};
}

/* One or two windows, joined along the depth, which sums two layers in one pass. An output in
 * bytes has had its ReLU. `residual` is NULL, or has the output's steps and scales, and may be
 * the output. */
void convolve(const Compute *compute, const Dense *dense, const Window *windows, int n_windows,
              const Tensor *residual, const Tensor *output);

/* The 1x1 case. */
void linear(const Compute *compute, const Dense *dense, const Tensor *input, const Tensor *residual,
            const Tensor *output);
