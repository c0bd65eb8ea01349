#include "kernels/ref/round.h"
#include "kernels/simd/vector.h"

#include <math.h>

INLINE void max_blocks(guint8 *out, const guint8 *const *runs, int count, int at, int blocks)
{
    ByteBlock largest[4];
    UNROLLED_FOR (int b = 0; b < blocks; b++)
        largest[b] = load_byte_block(runs[0] + at + b * BLOCK);
    for (int run = 1; run < count; run++)
        UNROLLED_FOR (int b = 0; b < blocks; b++)
            largest[b] = max_byte_block(largest[b], load_byte_block(runs[run] + at + b * BLOCK));
    UNROLLED_FOR (int b = 0; b < blocks; b++)
        store_byte_block(out + at + b * BLOCK, largest[b]);
}

static void max_bytes(guint8 *out, const guint8 *const *runs, int count, int length)
{
    int at = 0;
    for (; at + 4 * BLOCK <= length; at += 4 * BLOCK)
        max_blocks(out, runs, count, at, 4);
    for (; at < length; at += BLOCK)
        max_blocks(out, runs, count, at, 1);
}

INLINE void blend_vectors(float *out, const guint8 *in, ptrdiff_t row_step, const Taps *taps,
                          int vectors)
{
    Floats sums[4];
    UNROLLED_FOR (int v = 0; v < vectors; v++)
        sums[v] = splat(0);
    for (int t = 0; t < taps->count; t++) {
        Floats weight = splat(taps->weights[t]);
        UNROLLED_FOR (int v = 0; v < vectors; v++)
            sums[v] = multiply_add(load_bytes(in + t * row_step + v * LANES), weight, sums[v]);
    }
    UNROLLED_FOR (int v = 0; v < vectors; v++)
        store(out + v * LANES, sums[v]);
}

static void blend_rows(float *out, const guint8 *in, ptrdiff_t row_step, const Taps *taps,
                       int length)
{
    int i = 0;
    in += taps->first * row_step;
    for (; i + 4 * LANES <= length; i += 4 * LANES)
        blend_vectors(out + i, in + i, row_step, taps, 4);
    for (; i + LANES <= length; i += LANES)
        blend_vectors(out + i, in + i, row_step, taps, 1);
    for (; i < length; i++) { /* the caller's row may end here */
        out[i] = 0;
        for (int t = 0; t < taps->count; t++)
            out[i] = fmaf(in[t * row_step + i], taps->weights[t], out[i]);
    }
}

static void blend_blocks(float *out, const float *in, int step, const Taps *taps, int count)
{
    for (int x = 0; x < count; x++) {
        UNROLLED_FOR (int lane = 0; lane < BLOCK; lane += LANES) {
            const float *from = in + taps[x].first * step * BLOCK + lane;
            Floats sum = splat(0);
            for (int t = 0; t < taps[x].count; t++)
                sum = multiply_add(load(from + t * step * BLOCK), splat(taps[x].weights[t]), sum);
            store(out + x * BLOCK + lane, sum);
        }
    }
}

INLINE Floats sample_across(const guint8 *in, Between column)
{
    Floats before = load_bytes(in + column.before);
    return multiply_add(load_bytes(in + column.after) - before, splat(column.fraction), before);
}

static void sample_row(guint8 *out, ptrdiff_t out_step, const guint8 *in, const Between *row,
                       const Between *columns, int count, int channels)
{
    const Between down = *row;
    for (int x = 0; x < count; x++, out += out_step) {
        const Between across = columns[x];
        int c = 0;
        for (; c + BLOCK <= channels; c += BLOCK) {
            Ints rounded[TILE_VECTORS];
            UNROLLED_FOR (int v = 0; v < BLOCK / LANES; v++) {
                Floats upper = sample_across(in + down.before + c + v * LANES, across);
                Floats lower = sample_across(in + down.after + c + v * LANES, across);
                rounded[v] =
                    round_to_ints(multiply_add(lower - upper, splat(down.fraction), upper));
            }
            store_bytes(out + c, rounded, BLOCK / LANES);
        }
        for (; c < channels; c++)
            out[c] = sample_byte(in + c, &down, &across);
    }
}

static void pack_colours(guint32 *out, const float *const planes[3], const float matrix[3][4],
                         int length)
{
    for (int i = 0; i < length; i += LANES) {
        Ints pixels = splat_int(0);
        UNROLLED_FOR (int colour = 2; colour >= 0; colour--) {
            Floats value = splat(matrix[colour][3]);
            UNROLLED_FOR (int plane = 0; plane < 3; plane++)
                value = multiply_add(load(planes[plane] + i), splat(matrix[colour][plane]), value);
            value = minimum(maximum(value, splat(0)), splat(255));
            pixels = shift_left(pixels, 8) | round_to_ints(value);
        }
        store_ints(out + i, pixels);
    }
}

void VARIANT(pixel_kernels)(Kernels *kernels)
{
    kernels->max_bytes = max_bytes;
    kernels->blend_rows = blend_rows;
    kernels->blend_blocks = blend_blocks;
    kernels->sample_row = sample_row;
    kernels->pack_colours = pack_colours;
}
