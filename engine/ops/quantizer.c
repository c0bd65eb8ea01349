#include "ops/quantizer.h"

#include "kernels/kernels.h"
#include "runtime/arena.h"

#include <math.h>

/* Neighbouring pixels are alike, so a tap can make up for most of its neighbour's rounding error.
 * Without this, filters that should ignore brightness respond to it. */
#define ERROR_CARRIED 0.9f

/* A channel whose weights are next to nothing must still fit its bias in 32 bits. */
#define LARGEST_BIAS 16777216.0

static int padded_channels(const FloatWindow *window)
{
    return ROUND_UP(window->input.channels, GEMM_GROUP);
}

static int window_depth(const FloatWindow *window)
{
    return window->height * window->width * padded_channels(window);
}

/* Writes one output's weights per input byte, in the kernels' order, and each byte's mean. Returns
 * what they add to the output's mean. */
static double fold(const FloatWindow *window, int output, float *row, float *mean_bytes)
{
    const Range *input = &window->input;
    int taps = window->height * window->width, channels = padded_channels(window);
    const float *weights = window->weights + (gsize)output * input->channels * taps;
    double mean = 0;
    for (int c = 0; c < input->channels; c++) {
        float step = range_step(input, c), mean_byte = (input->mean[c] - input->low[c]) / step;
        for (int tap = 0; tap < taps; tap++) {
            row[tap * channels + c] = weights[c * taps + tap] * step;
            mean_bytes[tap * channels + c] = mean_byte;
            mean += weights[c * taps + tap] * input->mean[c];
        }
    }
    return mean;
}

static float smallest_unit(const float *row, int depth)
{
    float largest = 0;
    for (int k = 0; k < depth; k += 2) {
        float alone = MAX(fabsf(row[k]), fabsf(row[k + 1])), pair = fabsf(row[k] + row[k + 1]);
        largest = MAX(largest, MAX(alone, pair));
    }
    return largest / G_MAXINT8;
}

static void round_window(const FloatWindow *window, const float *row, float unit, gint8 *rounded)
{
    int channels = padded_channels(window);
    for (int c = 0; c < channels; c++) {
        float carried = 0;
        for (int y = 0; y < window->height; y++) {
            for (int i = 0; i < window->width; i++) {
                int x = y % 2 ? window->width - 1 - i : i; /* to and fro, always to a neighbour */
                int k = (y * window->width + x) * channels + c;
                int partner = c % 2 ? rounded[k - 1] : 0;
                long least = MAX(-G_MAXINT8, -GEMM_PAIR_LIMIT - partner);
                long most = MIN(G_MAXINT8, GEMM_PAIR_LIMIT - partner);
                float wanted = row[k] / unit + carried;
                long nearest = lrintf(wanted);
                rounded[k] = (gint8)CLAMP(nearest, least, most);
                carried = (wanted - (float)rounded[k]) * ERROR_CARRIED;
            }
        }
    }
}

QuantizedLayer quantized_layer_new(int outputs, int depth)
{
    return (QuantizedLayer){outputs, depth, g_try_new0(gint8, (gsize)outputs * depth),
                            g_new0(gint32, outputs), g_new0(float, outputs)};
}

QuantizedLayer quantize_layer(const FloatWindow *windows, int n_windows, const float *bias,
                              int outputs, const Range *output)
{
    int depth = 0;
    for (int i = 0; i < n_windows; i++)
        depth += window_depth(&windows[i]);
    QuantizedLayer layer = quantized_layer_new(outputs, depth);
    g_autofree float *row = g_new0(float, depth);
    g_autofree float *mean_bytes = g_new0(float, depth);

    for (int o = 0; layer.weights && o < outputs; o++) {
        double mean = bias[o] - (output ? output->low[o] : 0);
        for (int i = 0, k = 0; i < n_windows; k += window_depth(&windows[i++]))
            mean += fold(&windows[i], o, row + k, mean_bytes + k);

        float unit = fmaxf(smallest_unit(row, depth), (float)(fabs(mean) / LARGEST_BIAS + 1e-20));
        gint8 *rounded = layer.weights + (gsize)o * depth;
        for (int i = 0, k = 0; i < n_windows; k += window_depth(&windows[i++]))
            round_window(&windows[i], row + k, unit, rounded + k);

        /* The bias that keeps the mean output: it absorbs zero points and rounding alike. */
        double offset = mean / unit;
        for (int k = 0; k < depth; k++)
            offset -= (double)rounded[k] * mean_bytes[k];
        layer.bias[o] = (gint32)lrint(offset);
        layer.scale[o] = output ? unit / range_step(output, o) : unit;
    }
    return layer;
}

void quantized_layer_clear(QuantizedLayer *layer)
{
    g_free(layer->weights);
    g_free(layer->bias);
    g_free(layer->scale);
}
