/* Turns a layer's float weights into what convolution.h runs.
 *
 * Each channel of an activation has a fixed range, which maps to the bytes 0 to 255. Those scales
 * and zero points are folded into the weights and the bias, so nothing is measured at run time. */
#pragma once

#include <glib.h>

/* Per channel, from calibration. After a ReLU, `low` is 0. */
typedef struct {
    int channels;
    const float *low, *high, *mean;
} Range;

static inline float range_step(const Range *range, int channel)
{
    return (range->high[channel] - range->low[channel]) / 255;
}

/* The weights for one window. */
typedef struct {
    const float *weights; /* [outputs][input.channels][height][width], as PyTorch has them */
    int height, width;
    Range input;
} FloatWindow;

typedef struct {
    int outputs, depth;
    gint8 *weights; /* [outputs][depth]; channels are padded to a multiple of GEMM_GROUP */
    gint32 *bias;
    float *scale;
} QuantizedLayer;

/* Zeroed. Here and below, `weights` is NULL if there is no memory for them. */
QuantizedLayer quantized_layer_new(int outputs, int depth);

/* `output` is NULL for a layer that gives floats. */
QuantizedLayer quantize_layer(const FloatWindow *windows, int n_windows, const float *bias,
                              int outputs, const Range *output);
void quantized_layer_clear(QuantizedLayer *layer);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(QuantizedLayer, quantized_layer_clear)
