/* What lies between the linear layers of a transformer whose tokens each have their own scale. */
#include "kernels/simd/power.h"

#include <math.h>

#define ROTATION_VECTORS (ROTATION / LANES)
#define BUNDLE_VECTORS (GEMM_BUNDLE / LANES)

INLINE float largest_lane(Floats values)
{
    UNROLLED_FOR (int distance = 1; distance < LANES; distance *= 2)
        values = maximum(values, swap_lanes(values, distance));
    return values[0];
}

INLINE Floats magnitude(Floats values)
{
    return (Floats)((Ints)values & splat_int(G_MAXINT32));
}

/* x / (1 + 2^exponent). */
INLINE Floats times_sigmoid(Floats x, Floats exponent)
{
    return x / (splat(1) + power_of_two(minimum(exponent, splat(60))));
}

static void gelu(float *out, const float *in, int length)
{
    const float linear = -2 * (float)M_LOG2E * sqrtf(2 / (float)M_PI);
    for (int i = 0; i < length; i += LANES) {
        Floats x = load(in + i);
        Floats exponent = x * multiply_add(x * x, splat(0.044715f * linear), splat(linear));
        store(out + i, times_sigmoid(x, exponent));
    }
}

static void silu_gate(float *out, const float *gates, const float *in, int length)
{
    for (int i = 0; i < length; i += LANES) {
        Floats gate = load(gates + i);
        store(out + i, times_sigmoid(gate * load(in + i), gate * splat(-(float)M_LOG2E)));
    }
}

/* -1 in the lanes whose number has the bit `distance`, and 1 in the others. */
INLINE Floats lane_signs(int distance)
{
    Floats signs = splat(1);
    UNROLLED_FOR (int lane = 0; lane < LANES; lane++)
        signs[lane] = lane & distance ? -1 : 1;
    return signs;
}

static void rotate(float *out, const float *in, const float *factors, int length)
{
    for (int block = 0; block < length; block += ROTATION) {
        Floats x[ROTATION_VECTORS];
        UNROLLED_FOR (int v = 0; v < ROTATION_VECTORS; v++) {
            x[v] = load(in + block + v * LANES);
            if (factors)
                x[v] *= load(factors + block + v * LANES);
            UNROLLED_FOR (int distance = 1; distance < LANES; distance *= 2)
                x[v] = multiply_add(x[v], lane_signs(distance), swap_lanes(x[v], distance));
        }
        UNROLLED_FOR (int distance = 1; distance < ROTATION_VECTORS; distance *= 2) {
            UNROLLED_FOR (int v = 0; v < ROTATION_VECTORS; v++) {
                if (v & distance) {
                    Floats first = x[v - distance];
                    x[v - distance] = first + x[v];
                    x[v] = first - x[v];
                }
            }
        }
        UNROLLED_FOR (int v = 0; v < ROTATION_VECTORS; v++)
            store(out + block + v * LANES, x[v]);
    }
}

/* Each lane gets the sum of the weights that have `sign` and share its limit in the bundle. */
INLINE Floats bundle_sums(const float *in, float sign)
{
    Floats sums[BUNDLE_VECTORS];
    UNROLLED_FOR (int v = 0; v < BUNDLE_VECTORS; v++) {
        sums[v] = maximum(load(in + v * LANES) * splat(sign), splat(0));
        sums[v] += swap_lanes(sums[v], 1);
        UNROLLED_FOR (int distance = GEMM_GROUP; distance < LANES; distance *= 2)
            sums[v] += swap_lanes(sums[v], distance);
    }
    /* In pairs, as within a vector, so that every width rounds alike. */
    UNROLLED_FOR (int distance = 1; distance < BUNDLE_VECTORS; distance *= 2)
        UNROLLED_FOR (int v = 0; v < BUNDLE_VECTORS; v += 2 * distance)
            sums[v] += sums[v + distance];
    return sums[0];
}

INLINE float peak_of_bundles(const float *in, int length)
{
    Floats peaks = splat(0);
    for (int i = 0; i < length; i += GEMM_BUNDLE)
        peaks = maximum(peaks, maximum(bundle_sums(in + i, 1), bundle_sums(in + i, -1)));
    return largest_lane(peaks);
}

INLINE float peak_of(const float *in, int length, gboolean with_pairs)
{
    Floats peaks[TILE_VECTORS];
    UNROLLED_FOR (int v = 0; v < TILE_VECTORS; v++)
        peaks[v] = splat(SMALLEST_PEAK);
    for (int i = 0; i < length; i += TILE_VECTORS * LANES) {
        UNROLLED_FOR (int v = 0; v < TILE_VECTORS; v++) {
            Floats x = load(in + i + v * LANES);
            peaks[v] = maximum(peaks[v], magnitude(x));
            if (with_pairs)
                peaks[v] = maximum(peaks[v], magnitude(x + swap_lanes(x, 1)));
        }
    }
    UNROLLED_FOR (int v = 1; v < TILE_VECTORS; v++)
        peaks[0] = maximum(peaks[0], peaks[v]);
    return largest_lane(peaks[0]);
}

/* Returns the sum of the bytes, in lanes. */
INLINE Floats round_about_zero(guint8 *out, const float *in, int length, float peak, float zero)
{
    Floats factor = splat((zero - 1) / peak), sum = splat(0);
    for (int i = 0; i < length; i += TILE_VECTORS * LANES) {
        Ints rounded[TILE_VECTORS];
        UNROLLED_FOR (int v = 0; v < TILE_VECTORS; v++) {
            rounded[v] = round_to_ints(multiply_add(load(in + i + v * LANES), factor, splat(zero)));
            sum += to_floats(rounded[v]);
        }
        store_bytes(out + i, rounded, TILE_VECTORS);
    }
    return sum;
}

static float token_bytes(guint8 *out, const float *in, int length, WeightBits bits)
{
    float peak = peak_of(in, length, FALSE), zero = (float)token_zero(bits);
    round_about_zero(out, in, length, peak, zero);
    return peak / (zero - 1);
}

static float weight_bytes(gint8 *out, const float *in, int length, WeightBits bits, gint32 *sum)
{
    float peak = peak_of(in, length, TRUE);
    if (bits == BITS_7)
        peak = fmaxf(peak, BUNDLE_ROOM * peak_of_bundles(in, length));
    Floats sums = round_about_zero((guint8 *)out, in, length, peak, 128);
    *sum = (gint32)lrintf(sum_lanes(sums)) - 128 * length;
    for (int i = 0; i < length; i += sizeof(Ints))
        store_ints(out + i, load_ints(out + i) ^ splat_int((gint32)0x80808080));
    return peak / G_MAXINT8;
}

static void softmax_bytes(guint8 *out, float *steps, ptrdiff_t span_step, const float *scores,
                          int spans)
{
    float top = -G_MAXFLOAT;
    for (int span = 0; span < spans; span++) {
        Floats tops = load(scores + span * SOFTMAX_SPAN);
        UNROLLED_FOR (int i = LANES; i < SOFTMAX_SPAN; i += LANES)
            tops = maximum(tops, load(scores + span * SOFTMAX_SPAN + i));
        steps[span * span_step] = largest_lane(tops);
        top = MAX(top, steps[span * span_step]);
    }
    Floats total = splat(0);
    for (int span = 0; span < spans; span++, scores += SOFTMAX_SPAN, out += SOFTMAX_SPAN) {
        Floats floor = splat(steps[span * span_step] - log2f(G_MAXINT8)), sum = splat(0);
        UNROLLED_FOR (int i = 0; i < SOFTMAX_SPAN; i += TILE_VECTORS * LANES) {
            Ints rounded[TILE_VECTORS];
            UNROLLED_FOR (int v = 0; v < TILE_VECTORS; v++) {
                rounded[v] = round_to_ints(power_of_two(load(scores + i + v * LANES) - floor));
                sum += to_floats(rounded[v]);
            }
            store_bytes(out + i, rounded, TILE_VECTORS);
        }
        Floats step = power_of_two(splat(steps[span * span_step] - top));
        steps[span * span_step] = step[0];
        total = multiply_add(sum, step, total);
    }
    float reciprocal = 1 / sum_lanes(total);
    for (int span = 0; span < spans; span++)
        steps[span * span_step] *= reciprocal;
}

static void attend_slots(float *out, const float *query, const Slots *slots)
{
    float *scores = slots->scratch, top = -G_MAXFLOAT;
    int count = slots->count;
    Floats x[ROTATION_VECTORS];
    UNROLLED_FOR (int v = 0; v < ROTATION_VECTORS; v++)
        x[v] = load(query + v * LANES);
    for (int i = 0; i < count; i++) {
        const float *key = slots->keys + slots->slots[i] * slots->slot_step;
        Floats sum = x[0] * load(key);
        UNROLLED_FOR (int v = 1; v < ROTATION_VECTORS; v++)
            sum = multiply_add(x[v], load(key + v * LANES), sum);
        scores[i] = sum_lanes(sum);
        top = MAX(top, scores[i]);
    }
    for (int i = count; i % LANES; i++)
        scores[i] = -G_MAXFLOAT;

    Floats total = splat(0);
    for (int i = 0; i < count; i += LANES) {
        Floats power = power_of_two(load(scores + i) - splat(top));
        store(scores + i, power);
        total += power;
    }
    UNROLLED_FOR (int v = 0; v < ROTATION_VECTORS; v++)
        x[v] = splat(0);
    for (int i = 0; i < count; i++) {
        const float *value = slots->values + slots->slots[i] * slots->slot_step;
        UNROLLED_FOR (int v = 0; v < ROTATION_VECTORS; v++)
            x[v] = multiply_add(splat(scores[i]), load(value + v * LANES), x[v]);
    }
    Floats reciprocal = splat(1 / sum_lanes(total));
    UNROLLED_FOR (int v = 0; v < ROTATION_VECTORS; v++)
        store(out + v * LANES, x[v] * reciprocal);
}

void VARIANT(token_kernels)(Kernels *kernels)
{
    kernels->gelu = gelu;
    kernels->silu_gate = silu_gate;
    kernels->rotate = rotate;
    kernels->token_bytes = token_bytes;
    kernels->weight_bytes = weight_bytes;
    kernels->softmax_bytes = softmax_bytes;
    kernels->attend_slots = attend_slots;
}
