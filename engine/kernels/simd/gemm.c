/* The int8 convolution. A tile is GEMM_PIXELS pixels by one panel, and stays in registers from the
 * bias to the store. */
#include "kernels/simd/vector.h"
#include "runtime/arena.h"

typedef struct {
    const guint8 *inputs[2][GEMM_PIXELS];
    ptrdiff_t outputs[GEMM_PIXELS];
    int pixels; /* the rest repeat the last one, and are not stored */
} Tile;

typedef Ints Sums[GEMM_PIXELS][TILE_VECTORS];

/* Takes the next `pixels` from (x, y) on, which may wrap to further rows. */
INLINE void locate(Tile *tile, const Gemm *gemm, int *x, int *y, int pixels)
{
    tile->pixels = pixels;
    UNROLLED_FOR (int p = 0; p < GEMM_PIXELS; p++) {
        UNROLLED_FOR (int i = 0; i < 2; i++) {
            const GemmInput *input = &gemm->inputs[i];
            if (i == 0 || input->runs)
                tile->inputs[i][p] = input->data + *y * input->row_step + *x * input->pixel_step;
        }
        tile->outputs[p] = *y * gemm->row_step + *x * gemm->pixel_step;
        if ((p + 1 < pixels || pixels == GEMM_PIXELS) && ++*x == gemm->width) {
            *x = 0;
            ++*y;
        }
    }
}

INLINE void add_group(Sums sums, const guint8 *const *pixels, ptrdiff_t at, const Ints *group,
                      int vectors)
{
    UNROLLED_FOR (int p = 0; p < GEMM_PIXELS; p++) {
        gint32 four;
        memcpy(&four, pixels[p] + at, sizeof four);
        Ints bytes = splat_int(four);
        UNROLLED_FOR (int v = 0; v < vectors; v++)
            sums[p][v] = dot_add(sums[p][v], bytes, group[v]);
    }
}

/* Two-bit weights are widened in registers, once for all the pixels of a tile. */
INLINE const gint8 *accumulate(Sums sums, const GemmInput *input, const guint8 *const *pixels,
                               const gint8 *weights, int vectors, gboolean two_bit)
{
    int groups = two_bit ? TWO_BIT_GROUPS : 1;
    for (int run = 0; run < input->runs; run++) {
        ptrdiff_t at = run * input->run_step, end = at + input->run_length;
        do {
            UNROLLED_FOR (int g = 0; g < groups; g++) {
                Ints group[TILE_VECTORS];
                if (two_bit)
                    __asm__("" : "+r"(weights)); /* load again: no register is free to keep codes */
                UNROLLED_FOR (int v = 0; v < vectors; v++) {
                    group[v] = load_ints(weights + v * sizeof(Ints));
                    if (two_bit)
                        group[v] = two_bit_group(group[v], g);
                }
                add_group(sums, pixels, at, group, vectors);
                at += GEMM_GROUP;
            }
            weights += vectors * sizeof(Ints);
        } while (at < end);
    }
    return weights;
}

INLINE void finish(Sums sums, const Gemm *gemm, const Tile *tile, int channel, int vectors,
                   gboolean floats, gboolean add_residual)
{
    guint8 *output = gemm->output;
    const guint8 *residual = gemm->residual;
    Floats scale[TILE_VECTORS];
    UNROLLED_FOR (int v = 0; v < vectors; v++)
        scale[v] = load(gemm->scale + channel + v * LANES);

    UNROLLED_FOR (int p = 0; p < GEMM_PIXELS; p++) {
        if (p >= tile->pixels)
            continue;
        ptrdiff_t at = tile->outputs[p] + channel * (floats ? (ptrdiff_t)sizeof(float) : 1);
        Ints rounded[TILE_VECTORS];
        UNROLLED_FOR (int v = 0; v < vectors; v++) {
            Floats addend = splat(0);
            if (add_residual)
                addend = floats ? load((const float *)(residual + at) + v * LANES)
                                : load_bytes(residual + at + v * LANES);
            Floats value = multiply_add(to_floats(sums[p][v]), scale[v], addend);
            if (floats)
                store((float *)(output + at) + v * LANES, value);
            else
                rounded[v] = round_to_ints(value);
        }
        if (!floats)
            store_bytes(output + at, rounded, vectors);
    }
}

INLINE void run_tile(const Gemm *gemm, const Tile *tile, int channel, int vectors, gboolean two_bit)
{
    Sums sums;
    UNROLLED_FOR (int v = 0; v < vectors; v++) {
        Ints bias = load_ints(gemm->bias + channel + v * LANES);
        UNROLLED_FOR (int p = 0; p < GEMM_PIXELS; p++)
            sums[p][v] = bias;
    }
    const gint8 *weights = gemm->weights + (ptrdiff_t)channel * gemm->depth;
    for (int i = 0; i < 2 && gemm->inputs[i].runs; i++)
        weights = accumulate(sums, &gemm->inputs[i], tile->inputs[i], weights, vectors, two_bit);

    if (gemm->float_output)
        finish(sums, gemm, tile, channel, vectors, TRUE, gemm->residual != NULL);
    else if (gemm->residual)
        finish(sums, gemm, tile, channel, vectors, FALSE, TRUE);
    else
        finish(sums, gemm, tile, channel, vectors, FALSE, FALSE);
}

INLINE void run_tiles(const Gemm *gemm, int first_pixel, int pixels, int first_channel,
                      int channels, int vectors, gboolean two_bit)
{
    int x = first_pixel % gemm->width, y = first_pixel / gemm->width;
    int end_channel = first_channel + channels;

    /* An integer, since the last panel has no next. */
    int lines = gemm->prefetch_lines;
    guintptr ahead = (guintptr)gemm->weights + (gsize)end_channel * gemm->depth +
                     (gsize)(first_pixel / GEMM_PIXELS) * lines * CACHE_LINE;

    for (; pixels > 0; pixels -= GEMM_PIXELS) {
        Tile tile;
        locate(&tile, gemm, &x, &y, MIN(pixels, GEMM_PIXELS));
        for (int line = 0; line < lines; line++, ahead += CACHE_LINE)
            __builtin_prefetch((const void *)ahead, 0, 2);
        for (int channel = first_channel; channel < end_channel; channel += vectors * LANES)
            run_tile(gemm, &tile, channel, vectors, two_bit);
    }
}

INLINE void run_panels(const Gemm *gemm, int first_pixel, int pixels, int first_channel,
                       int channels, gboolean two_bit)
{
#if TILE_VECTORS * LANES > BLOCK
    if (gemm->panel_width == 4 * BLOCK)
        run_tiles(gemm, first_pixel, pixels, first_channel, channels, 4 * BLOCK / LANES, two_bit);
    else if (gemm->panel_width == 2 * BLOCK)
        run_tiles(gemm, first_pixel, pixels, first_channel, channels, 2 * BLOCK / LANES, two_bit);
    else
#endif
        run_tiles(gemm, first_pixel, pixels, first_channel, channels, BLOCK / LANES, two_bit);
}

static void gemm_simd(const Gemm *gemm, int first_pixel, int pixels, int first_channel,
                      int channels)
{
    if (gemm->two_bit)
        run_panels(gemm, first_pixel, pixels, first_channel, channels, TRUE);
    else
        run_panels(gemm, first_pixel, pixels, first_channel, channels, FALSE);
}

void VARIANT(gemm_kernels)(Kernels *kernels)
{
    kernels->max_panel_width = TILE_VECTORS * LANES;
    kernels->tile_pixels = GEMM_PIXELS;
    kernels->gemm = gemm_simd;
}
