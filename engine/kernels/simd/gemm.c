/* The int8 convolution. A tile stays in registers from the bias to the store. */
#include "kernels/simd/tile.h"
#include "runtime/arena.h"

#ifdef MULTIPLIES_CODES
#include "kernels/simd/codes.h"
#endif

typedef enum {
    TO_BYTES,
    TO_FLOATS,
    TO_SCALED_FLOATS
} Ending;

/* Group `g` of those that start at `*weights`, which moves on once its bytes are used up. Narrow
 * weights are widened in registers, once for all the pixels of a tile. */
INLINE void take_group(Ints *group, const gint8 **weights, int g, Form form)
{
    int sharing = weights_per_byte(form.bits);
    if (sharing > 1)
        __asm__("" : "+r"(*weights)); /* load again: no register is free to keep codes */
    UNROLLED_FOR (int v = 0; v < form.vectors; v++) {
        group[v] = load_ints(*weights + v * sizeof(Ints));
        if (sharing > 1)
            group[v] = widen(group[v], g % sharing, form.bits);
    }
    if ((g + 1) % sharing == 0)
        *weights += form.vectors * sizeof(Ints);
}

INLINE void add_groups(Sums sums, const guint8 *const *pixels, ptrdiff_t at, const gint8 **weights,
                       int groups, Form form)
{
#ifdef HAS_SHORT_SUMS
    Sums shorts = {0};
#endif
    UNROLLED_FOR (int g = 0; g < groups; g++) {
        Ints group[TILE_VECTORS];
        take_group(group, weights, g, form);
        UNROLLED_FOR (int p = 0; p < form.pixels; p++) {
            Group bytes = load_group(pixels[p] + at, g, groups);
            UNROLLED_FOR (int v = 0; v < form.vectors; v++) {
#ifdef HAS_SHORT_SUMS
                if (groups > 1) {
                    shorts[p][v] = short_dot_add(shorts[p][v], bytes, group[v], g == 0);
                    if (g == groups - 1)
                        add_short_sums(&sums[p][v], shorts[p][v]);
                    continue;
                }
#elifdef HAS_LONE_DOT_ADD
                if (form.pixels == 1) {
                    sums[p][v] = lone_dot_add(sums[p][v], bytes, group[v], form.bits);
                    continue;
                }
#endif
                sums[p][v] = dot_add(sums[p][v], bytes, group[v], form.bits);
            }
        }
    }
}

INLINE const gint8 *accumulate(Sums sums, const GemmInput *input, const guint8 *const *pixels,
                               const gint8 *weights, Form form)
{
#ifdef TAKES_SHORT_STEPS
    int step = weights_per_byte(form.bits) * GEMM_GROUP;
#else
    int step = form.bits == BITS_8 ? GEMM_GROUP : GEMM_BUNDLE;
#endif
    for (int run = 0; run < input->runs; run++) {
        ptrdiff_t at = run * input->run_step, end = at + input->run_length;
#ifdef LOADS_BUNDLES
        for (; form.bits == BITS_8 && at + GEMM_BUNDLE <= end; at += GEMM_BUNDLE)
            add_groups(sums, pixels, at, &weights, GEMM_BUNDLE / GEMM_GROUP, form);
        if (at == end)
            continue;
#endif
        do {
            add_groups(sums, pixels, at, &weights, step / GEMM_GROUP, form);
            at += step;
        } while (at < end);
    }
    return weights;
}

INLINE void finish(Sums sums, const Gemm *gemm, const Tile *tile, int channel, Form form,
                   Ending ending, gboolean add_residual)
{
    gboolean floats = ending != TO_BYTES, scaled = ending == TO_SCALED_FLOATS;
    guint8 *output = gemm->output;
    const guint8 *residual = gemm->residual;
    static const float zeros[TILE_VECTORS * LANES];
    const float *offset = gemm->offset ? gemm->offset + channel : zeros;
    const float *pixel_scales = gemm->pixel_scales;
    Floats scale[TILE_VECTORS];
    UNROLLED_FOR (int v = 0; v < form.vectors; v++)
        scale[v] = load(gemm->scale + channel + v * LANES);

    UNROLLED_FOR (int p = 0; p < form.pixels; p++) {
        if (p >= tile->pixels)
            continue;
        ptrdiff_t at = tile->outputs[p] + channel * (floats ? (ptrdiff_t)sizeof(float) : 1);
        Floats pixel_scale = splat(scaled ? pixel_scales[tile->first + p] : 1);
        Ints rounded[TILE_VECTORS];
        UNROLLED_FOR (int v = 0; v < form.vectors; v++) {
            Floats addend = scaled ? load(offset + v * LANES) : splat(0);
            if (add_residual && scaled)
                addend += load((const float *)(residual + at) + v * LANES);
            else if (add_residual)
                addend = floats ? load((const float *)(residual + at) + v * LANES)
                                : load_bytes(residual + at + v * LANES);
            Floats value = multiply_add(to_floats(sums[p][v]), scale[v] * pixel_scale, addend);
            if (floats)
                store((float *)(output + at) + v * LANES, value);
            else
                rounded[v] = round_to_ints(value);
        }
        if (!floats)
            store_bytes(output + at, rounded, form.vectors);
    }
}

INLINE void run_tile(const Gemm *gemm, const Tile *tile, int channel, Form form)
{
    Sums sums;
    UNROLLED_FOR (int v = 0; v < form.vectors; v++) {
        Ints bias = load_ints(gemm->bias + channel + v * LANES);
        UNROLLED_FOR (int p = 0; p < form.pixels; p++)
            sums[p][v] = bias;
    }
    const gint8 *weights = gemm->weights + (ptrdiff_t)channel * gemm->depth;
    for (int i = 0; i < 2 && gemm->inputs[i].runs; i++)
        weights = accumulate(sums, &gemm->inputs[i], tile->inputs[i], weights, form);
#ifdef MULTIPLIES_CODES
    if (form.bits != BITS_7)
        decode_sums(sums, gemm->bias + channel, tile, form);
#endif

    if (gemm->pixel_scales)
        finish(sums, gemm, tile, channel, form, TO_SCALED_FLOATS, gemm->residual != NULL);
    else if (gemm->float_output)
        finish(sums, gemm, tile, channel, form, TO_FLOATS, gemm->residual != NULL);
    else if (gemm->residual)
        finish(sums, gemm, tile, channel, form, TO_BYTES, TRUE);
    else
        finish(sums, gemm, tile, channel, form, TO_BYTES, FALSE);
}

typedef struct {
    int first_pixel, pixels, first_channel, channels;
} Part;

INLINE void run_tiles(const Gemm *gemm, Part part, Form form)
{
    int x = part.first_pixel % gemm->width, y = part.first_pixel / gemm->width;
    int end_channel = part.first_channel + part.channels;

    /* An integer, since the last panel has no next. A lone pixel streams the weights, which the
     * hardware prefetches better. */
    int lines = form.pixels > 1 ? gemm->prefetch_lines : 0;
    guintptr ahead = (guintptr)gemm->weights + (gsize)end_channel * gemm->depth +
                     (gsize)(part.first_pixel / GEMM_PIXELS) * lines * CACHE_LINE;

    for (int pixels = part.pixels; pixels > 0; pixels -= form.pixels) {
        Tile tile;
        locate(&tile, gemm, &x, &y, MIN(pixels, form.pixels), form);
#ifdef MULTIPLIES_CODES
        if (form.bits != BITS_7)
            find_excess(&tile, gemm, form);
#endif
        for (int line = 0; line < lines; line++, ahead += CACHE_LINE)
            __builtin_prefetch((const void *)ahead, 0, 2);
        for (int channel = part.first_channel; channel < end_channel;
             channel += form.vectors * LANES)
            run_tile(gemm, &tile, channel, form);
    }
}

INLINE void run_panels(const Gemm *gemm, Part part, int pixels, WeightBits bits)
{
#if TILE_VECTORS * LANES > BLOCK
    if (gemm->panel_width == 4 * BLOCK)
        run_tiles(gemm, part, (Form){pixels, 4 * BLOCK / LANES, bits});
    else if (gemm->panel_width == 2 * BLOCK)
        run_tiles(gemm, part, (Form){pixels, 2 * BLOCK / LANES, bits});
    else
#endif
        run_tiles(gemm, part, (Form){pixels, BLOCK / LANES, bits});
}

/* Each is a function of its own, which keeps the compiler's register allocation simple. */
#define DEFINE_GEMM(name, pixels, bits)                                                            \
    __attribute__((noinline)) static void name(const Gemm *gemm, Part part)                        \
    {                                                                                              \
        run_panels(gemm, part, pixels, bits);                                                      \
    }
DEFINE_GEMM(gemm_8, GEMM_PIXELS, BITS_8)
DEFINE_GEMM(gemm_4, GEMM_PIXELS, BITS_4)
DEFINE_GEMM(gemm_2, GEMM_PIXELS, BITS_2)
DEFINE_GEMM(gemv_8, 1, BITS_8)
DEFINE_GEMM(gemv_4, 1, BITS_4)
#if defined(HAS_SHORT_SUMS) || defined(MULTIPLIES_CODES)
DEFINE_GEMM(gemm_7, GEMM_PIXELS, BITS_7)
#else
#define gemm_7 gemm_8
#endif
#ifdef MULTIPLIES_CODES
DEFINE_GEMM(gemv_7, 1, BITS_7)
#else
#define gemv_7 gemv_8
#endif

static void gemm_simd(const Gemm *gemm, int first_pixel, int pixels, int first_channel,
                      int channels)
{
    static void (*const forms[][2])(const Gemm *, Part) = {[BITS_8] = {gemm_8, gemv_8},
                                                           [BITS_7] = {gemm_7, gemv_7},
                                                           [BITS_4] = {gemm_4, gemv_4},
                                                           [BITS_2] = {gemm_2, gemm_2}};
    forms[gemm->bits][pixels == 1](gemm, (Part){first_pixel, pixels, first_channel, channels});
}

void VARIANT(gemm_kernels)(Kernels *kernels)
{
    kernels->max_panel_width = TILE_VECTORS * LANES;
    kernels->tile_pixels = GEMM_PIXELS;
    kernels->gemm = gemm_simd;
}
