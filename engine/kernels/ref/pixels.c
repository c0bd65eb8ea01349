/* fmaf() throughout, so that every path hands the model the same bytes. */
#include "kernels/ref/round.h"
#include "kernels/variants.h"

static void max_bytes(guint8 *out, const guint8 *const *runs, int count, int length)
{
    memset(out, 0, length);
    for (int run = 0; run < count; run++)
        for (int i = 0; i < length; i++)
            out[i] = MAX(out[i], runs[run][i]);
}

static void blend_rows(float *out, const guint8 *in, ptrdiff_t row_step, const Taps *taps,
                       int length)
{
    memset(out, 0, length * sizeof *out);
    for (int t = 0; t < taps->count; t++)
        for (int i = 0; i < length; i++)
            out[i] = fmaf(in[(taps->first + t) * row_step + i], taps->weights[t], out[i]);
}

static void blend_blocks(float *out, const float *in, int step, const Taps *taps, int count)
{
    for (int x = 0; x < count; x++) {
        for (int lane = 0; lane < BLOCK; lane++) {
            float sum = 0;
            for (int t = 0; t < taps[x].count; t++)
                sum = fmaf(in[(taps[x].first + t) * step * BLOCK + lane], taps[x].weights[t], sum);
            out[x * BLOCK + lane] = sum;
        }
    }
}

static void sample_row(guint8 *out, ptrdiff_t out_step, const guint8 *in, const Between *row,
                       const Between *columns, int count, int channels)
{
    for (int x = 0; x < count; x++)
        for (int c = 0; c < channels; c++)
            out[x * out_step + c] = sample_byte(in + c, row, &columns[x]);
}

static void pack_colours(guint32 *out, const float *const planes[3], const float matrix[3][4],
                         int length)
{
    for (int i = 0; i < length; i++) {
        guint8 pixel[4] = {0};
        for (int colour = 0; colour < 3; colour++) {
            float value = matrix[colour][3];
            for (int plane = 0; plane < 3; plane++)
                value = fmaf(planes[plane][i], matrix[colour][plane], value);
            pixel[colour] = round_to_byte(value);
        }
        memcpy(&out[i], pixel, sizeof pixel);
    }
}

void pixel_kernels_c(Kernels *kernels)
{
    kernels->max_bytes = max_bytes;
    kernels->blend_rows = blend_rows;
    kernels->blend_blocks = blend_blocks;
    kernels->sample_row = sample_row;
    kernels->pack_colours = pack_colours;
}
