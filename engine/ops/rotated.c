#include "ops/rotated.h"

#include <math.h>

#define TASK_TOKENS 6

/* Half the spacing of the 16 even levels that suit a normal distribution best, in deviations. */
#define FOUR_BIT_UNIT 0.1676f

Tensor tensor_take_rotated(Arena *arena, int count, int channels)
{
    Tensor bytes = tensor_take_tokens(arena, count, channels, FALSE);
    bytes.steps = arena_take(arena, count * sizeof *bytes.steps);
    return bytes;
}

typedef struct {
    const Kernels *kernels;
    const Dense *layer;
    const Activation *activation;
    const Tensor *tokens;
    Tensor bytes;
} RotateJob;

static void rotate_task(gconstpointer data, int task, int thread)
{
    const RotateJob *job = data;
    const Kernels *kernels = job->kernels;
    const Activation *activation = job->activation;
    int channels = job->bytes.channels;
    _Alignas(CACHE_LINE) float values[MAX_CHANNELS];
    for (int i = task * TASK_TOKENS; i < MIN((task + 1) * TASK_TOKENS, job->bytes.width); i++) {
        const float *token = tensor_at(job->tokens, i, 0);
        if (activation->kind == APPLY_NORM)
            kernels->layer_norm(values, token, activation->norm.gain, activation->norm.bias,
                                channels, activation->epsilon);
        else if (activation->kind == APPLY_GELU)
            kernels->gelu(values, token, channels);
        else if (activation->kind == APPLY_SILU_GATE)
            kernels->silu_gate(values, token, token + channels, channels);
        kernels->rotate(values, activation->kind == PASS_THROUGH ? token : values,
                        job->layer->balance, channels);
        job->bytes.steps[i] =
            kernels->token_bytes(tensor_at(&job->bytes, i, 0), values, channels, job->layer->bits);
    }
}

Tensor tokens_rotate(const Compute *compute, const Dense *layer, const Activation *activation,
                     const Tensor *tokens, const Tensor *room)
{
    RotateJob job = {compute->kernels, layer, activation, tokens,
                     tensor_head(*room, tokens->width)};
    job.bytes.channels = tokens->channels / (activation->kind == APPLY_SILU_GATE ? 2 : 1);
    team_for(compute->team, DIVIDE_UP(tokens->width, TASK_TOKENS), rotate_task, &job);
    return job.bytes;
}

/* As the kernel weight_bytes, into zeroed codes. */
static float weight_nibbles(guint8 *codes, const float *row, int depth, gint32 *sum)
{
    double squares = 0;
    for (int k = 0; k < depth; k++)
        squares += row[k] * row[k];
    float unit = FOUR_BIT_UNIT * (float)sqrt(squares / depth) + SMALLEST_PEAK;
    *sum = 0;
    for (int k = 0; k < depth; k++) {
        int code = (int)CLAMP(row[k] / (2 * unit) + 8, 0, 15), group = k / GEMM_GROUP;
        codes[group / 2 * GEMM_GROUP + k % GEMM_GROUP] |= code << group % 2 * 4;
        *sum += 2 * code - 15;
    }
    return unit;
}

QuantizedLayer quantize_rotated(const float *rows, const float *balance, int outputs, int depth,
                                WeightBits bits)
{
    Kernels kernels;
    kernels_init(&kernels, cpu_best_path()); /* these two are exact on every path */
    int size = depth / weights_per_byte(bits);
    QuantizedLayer layer = quantized_layer_new(outputs, size);
    g_autofree float *row = g_new(float, depth), *inverse = g_new(float, depth);
    for (int k = 0; k < depth; k++)
        inverse[k] = balance ? 1 / balance[k] : 1;
    for (int o = 0; layer.weights && o < outputs; o++) {
        gint8 *weights = layer.weights + (gsize)o * size;
        gint32 sum;
        kernels.rotate(row, rows + (gsize)o * depth, inverse, depth);
        float unit = bits != BITS_4 ? kernels.weight_bytes(weights, row, depth, bits, &sum)
                                    : weight_nibbles((guint8 *)weights, row, depth, &sum);
        layer.scale[o] = unit / ROTATION;
        layer.bias[o] = -token_zero(bits) * sum;
    }
    return layer;
}
