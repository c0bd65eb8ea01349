#include "kernels/ref/round.h"
#include "kernels/variants.h"

static void gelu(float *out, const float *in, int length)
{
    for (int i = 0; i < length; i++) {
        float x = in[i];
        out[i] = x / 2 * (1 + tanhf(sqrtf(2 / (float)M_PI) * (x + 0.044715f * x * x * x)));
    }
}

static void silu_gate(float *out, const float *gates, const float *in, int length)
{
    for (int i = 0; i < length; i++)
        out[i] = in[i] * gates[i] / (1 + expf(-gates[i]));
}

static void rotate(float *out, const float *in, const float *factors, int length)
{
    for (int i = 0; i < length; i++)
        out[i] = factors ? in[i] * factors[i] : in[i];
    for (float *block = out; block < out + length; block += ROTATION) {
        for (int distance = 1; distance < ROTATION; distance *= 2) {
            for (int start = 0; start < ROTATION; start += 2 * distance) {
                for (int i = start; i < start + distance; i++) {
                    float first = block[i], second = block[i + distance];
                    block[i] = first + second;
                    block[i + distance] = first - second;
                }
            }
        }
    }
}

static float token_bytes(guint8 *out, const float *in, int length, WeightBits bits)
{
    float peak = SMALLEST_PEAK;
    for (int i = 0; i < length; i++)
        peak = MAX(peak, fabsf(in[i]));
    float zero = (float)token_zero(bits), factor = (zero - 1) / peak;
    for (int i = 0; i < length; i++)
        out[i] = round_to_byte(fmaf(in[i], factor, zero));
    return peak / (zero - 1);
}

/* Of the first or second pairs of a bundle, from `in` on, the weights that have `sign`. Summed in
 * the order that vectors take. */
static float bundle_sum(const float *in, float sign)
{
    float pairs[GEMM_BUNDLE / GEMM_GROUP];
    for (gsize g = 0; g < G_N_ELEMENTS(pairs); g++, in += GEMM_GROUP)
        pairs[g] = MAX(sign * in[0], 0) + MAX(sign * in[1], 0);
    return (pairs[0] + pairs[1]) + (pairs[2] + pairs[3]);
}

static float weight_bytes(gint8 *out, const float *in, int length, WeightBits bits, gint32 *sum)
{
    float peak = SMALLEST_PEAK;
    for (int i = 0; i < length; i++)
        peak = MAX(peak, MAX(fabsf(in[i]), fabsf(in[i] + in[i ^ 1])));
    for (int i = 0; bits == BITS_7 && i < length; i += GEMM_BUNDLE)
        for (const float *pair = in + i; pair < in + i + GEMM_GROUP; pair += 2)
            peak = fmaxf(peak, BUNDLE_ROOM * fmaxf(bundle_sum(pair, 1), bundle_sum(pair, -1)));
    float factor = G_MAXINT8 / peak;
    *sum = 0;
    for (int i = 0; i < length; i++) {
        out[i] = (gint8)(round_to_byte(fmaf(in[i], factor, 128)) - 128);
        *sum += out[i];
    }
    return peak / G_MAXINT8;
}

static float largest(const float *values, int count)
{
    float top = values[0];
    for (int i = 1; i < count; i++)
        top = MAX(top, values[i]);
    return top;
}

static void softmax_bytes(guint8 *out, float *steps, ptrdiff_t span_step, const float *scores,
                          int spans)
{
    float top = largest(scores, spans * SOFTMAX_SPAN), total = 0;
    for (int span = 0; span < spans; span++, scores += SOFTMAX_SPAN, out += SOFTMAX_SPAN) {
        float span_top = largest(scores, SOFTMAX_SPAN);
        steps[span * span_step] = exp2f(span_top - top);
        for (int i = 0; i < SOFTMAX_SPAN; i++) {
            out[i] = round_to_byte(G_MAXINT8 * exp2f(scores[i] - span_top));
            total += (float)out[i] * steps[span * span_step];
        }
    }
    for (int span = 0; span < spans; span++)
        steps[span * span_step] /= total;
}

static void attend_slots(float *out, const float *query, const Slots *slots)
{
    float *scores = slots->scratch, total = 0;
    for (int i = 0; i < slots->count; i++) {
        scores[i] = 0;
        for (int c = 0; c < ROTATION; c++)
            scores[i] += query[c] * slots->keys[slots->slots[i] * slots->slot_step + c];
    }
    float top = largest(scores, slots->count);
    for (int i = 0; i < slots->count; i++)
        total += scores[i] = exp2f(scores[i] - top);
    memset(out, 0, ROTATION * sizeof *out);
    for (int i = 0; i < slots->count; i++)
        for (int c = 0; c < ROTATION; c++)
            out[c] += scores[i] / total * slots->values[slots->slots[i] * slots->slot_step + c];
}

void token_kernels_c(Kernels *kernels)
{
    kernels->gelu = gelu;
    kernels->silu_gate = silu_gate;
    kernels->rotate = rotate;
    kernels->token_bytes = token_bytes;
    kernels->weight_bytes = weight_bytes;
    kernels->softmax_bytes = softmax_bytes;
    kernels->attend_slots = attend_slots;
}
