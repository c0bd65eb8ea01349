/* Tiles of arithmetic. They run on one thread, never allocate and know no model.
 *
 * ref/ has each in plain C. simd/ has each once more, as a template over the vector headers in
 * x86/ and arm/, and is compiled once per CPU path. Integer results are the same on every path. */
#pragma once

#include "runtime/cpu.h"

#include <stddef.h>

/* Widths marked "in blocks" are multiples of this, the widest vector of floats. */
#define BLOCK 16

/* Weights come in groups of four along the depth, as the dot-product instructions take them. */
#define GEMM_GROUP 4

/* Within a group, weights 0 and 1, and 2 and 3, must not sum to more than this in magnitude. AVX2
 * adds their products in 16 bits, which then cannot saturate. */
#define GEMM_PAIR_LIMIT 128

/* Below 8 bits, runs are whole bundles of this many weights. The products of the first pairs of a
 * bundle's groups must sum within 16 bits whatever the inputs, and so must the second pairs'. AVX2
 * then widens its sums once for each bundle, which is a third faster. */
#define GEMM_BUNDLE (4 * GEMM_GROUP)

/* For BITS_7: of the eight weights in such a sum, those of one sign must not total more. */
#define GEMM_BUNDLE_LIMIT 258

/* With BITS_7 it is the inputs that lose a bit, and end at 127; that costs less than narrowing the
 * weights. Narrow weights are odd numbers, coded from 0 up: -3 to 3 in two bits, -15 to 15 in four.
 * Several groups share the bytes of one, the first in the lowest bits. */
typedef enum {
    BITS_8,
    BITS_7,
    BITS_4,
    BITS_2
} WeightBits;

static inline int weights_per_byte(WeightBits bits)
{
    return bits == BITS_2 ? 4 : bits == BITS_4 ? 2 : 1;
}

/* What `gemm` finds added to each byte of weights. Arm has no product of unsigned and signed bytes,
 * so there the widest weights are unsigned too. */
static inline guint8 weight_offset(WeightBits bits)
{
#ifdef __aarch64__
    return bits == BITS_8 ? 128 : 0;
#else
    return 0;
#endif
}

/* Channels that `rotate` mixes, which is also the width of a head for `attend_slots`. */
#define ROTATION 64

/* Scores that share a scale in `softmax_bytes`. */
#define SOFTMAX_SPAN 128

/* The byte that stands for 0 in `token_bytes`. */
static inline int token_zero(WeightBits bits)
{
    return bits == BITS_7 ? 64 : 128;
}

#define SMALLEST_PEAK 1e-15f /* keeps the step of a row of zeros above 0 */

/* Rounding may add a half to each of the eight weights that share a bundle's limit. */
#define BUNDLE_ROOM (G_MAXINT8 / (GEMM_BUNDLE_LIMIT - 4.f))

/* The bytes that one output pixel reads: `runs` runs, which are the rows of a window. */
typedef struct {
    const guint8 *data;
    ptrdiff_t pixel_step, row_step; /* from one output pixel, or row of them, to the next */
    ptrdiff_t run_step;
    int runs, run_length; /* a multiple of GEMM_GROUP */
} GemmInput;

/* output = (bias + inputs . weights) * scale + residual, for pixels counted row by row. Bytes are
 * rounded to even and saturated, which is also the ReLU. */
typedef struct {
    GemmInput inputs[2]; /* joined along the depth; the second may have no runs */
    int width;
    const gint8
        *weights; /* [channels / panel_width][depth / GEMM_GROUP][panel_width][GEMM_GROUP] */
    int depth, panel_width; /* `depth` counts bytes */
    WeightBits bits;
    const gint32 *bias;
    const float *scale;
    gboolean float_output;
    const float *pixel_scales; /* NULL, or a further factor for each pixel of a float output */
    const float *offset;       /* NULL, or added to each channel; only with `pixel_scales` */
    guint8 *output;
    const guint8 *residual; /* NULL, or laid out as the output, which it may be */
    ptrdiff_t pixel_step, row_step;
    int prefetch_lines; /* how much of the next panel each tile brings into the cache */
} Gemm;

/* A 3x3 convolution of bytes by Winograd's F(2x2, 3x3): a tile of 2x2 outputs takes 16 products of
 * shorts for each pair of channels, in place of 36 of bytes. All is in integers, so the result is
 * exactly gemm's. */
#define WINOGRAD_POINTS 16
#define WINOGRAD_TILES 6     /* that are in the registers together */
#define WINOGRAD_CHANNELS 64 /* inputs and outputs are multiples of this */

typedef struct {
    const guint8 *input; /* the top left corner of its border */
    ptrdiff_t input_row_step;
    int channels, outputs;
    int across; /* tiles in a row */
    /* [outputs / max_panel_width][WINOGRAD_POINTS][channels / 2][max_panel_width][2], times 4 */
    const gint16 *weights;
    const gint32 *bias;
    const float *scale;
    guint8 *output;
    ptrdiff_t output_row_step;
} Winograd;

/* c[m][n] = sum over k of a[m * a_row_step + k * a_depth_step] * b[k][n]. Steps count floats. */
typedef struct {
    const float *a, *b;
    float *c;
    ptrdiff_t a_row_step, a_depth_step, b_step, c_step;
    int rows, columns, depth; /* columns in blocks */
} Matmul;

/* One query's attention to keys and values that lie in chosen slots of a cache. */
typedef struct {
    const float *keys, *values;
    ptrdiff_t slot_step; /* floats */
    const int *slots;
    int count;
    float *scratch; /* `count` floats, rounded up to blocks */
} Slots;

/* Which samples make one output of a resize, and with what weights. */
typedef struct {
    int first, count;
    const float *weights;
} Taps;

/* A place between two samples, which are given as offsets in bytes. */
typedef struct {
    ptrdiff_t before, after;
    float fraction; /* of the way to `after` */
} Between;

typedef struct {
    /* A panel is the largest power of two, up to this, that divides the channels. Those come in
     * blocks. */
    int max_panel_width;
    int tile_pixels; /* gemm is fastest on multiples of this */
    void (*gemm)(const Gemm *gemm, int first_pixel, int pixels, int first_channel, int channels);

    /* NULL where gemm is as fast. `scratch` holds WINOGRAD_POINTS * channels shorts for each tile,
     * in whole WINOGRAD_TILES. */
    void (*winograd)(const Winograd *layer, int first_tile, int tiles, gint16 *scratch);

    /* The largest of `count` runs of bytes; `length` in blocks. */
    void (*max_bytes)(guint8 *out, const guint8 *const *runs, int count, int length);

    void (*matmul)(const Matmul *matmul);

    /* out[c][r] = in[r][c]. */
    void (*transpose)(float *out, ptrdiff_t out_step, const float *in, ptrdiff_t in_step, int rows,
                      int columns);

    /* Softmax down each column of `scores` * `scale`, short of the division: `reciprocals` gets one
     * over each column's sum. Columns in blocks, `scale` positive. */
    void (*exp_columns)(float *scores, int rows, int columns, float scale, float *reciprocals);

    /* Without `bias` it is an RMS norm, which keeps the mean. `out` may be `in`; `length` in
     * blocks. */
    void (*layer_norm)(float *out, const float *in, const float *gain, const float *bias,
                       int length, float epsilon);

    /* The tanh form of GELU, and SiLU of `gates` times `in`. `length` in blocks. */
    void (*gelu)(float *out, const float *in, int length);
    void (*silu_gate)(float *out, const float *gates, const float *in, int length);

    /* The Hadamard transform of each ROTATION values of `in` * `factors`, not normalised. `factors`
     * may be NULL, and `out` may be `in`. */
    void (*rotate)(float *out, const float *in, const float *factors, int length);

    /* Each rounds to the finest step that fits, and returns it. Weights keep the limits of `bits`,
     * which is BITS_8 or BITS_7, and `sum` gets their sum. `length` in multiples of ROTATION. */
    float (*token_bytes)(guint8 *out, const float *in, int length, WeightBits bits);
    float (*weight_bytes)(gint8 *out, const float *in, int length, WeightBits bits, gint32 *sum);

    /* Softmax in base 2, as inputs for BITS_7. Those of span s are in units of steps[s *
     * span_step]. */
    void (*softmax_bytes)(guint8 *out, float *steps, ptrdiff_t span_step, const float *scores,
                          int spans);

    /* softmax(query . keys) . values, in base 2. */
    void (*attend_slots)(float *out, const float *query, const Slots *slots);

    /* out = (in + addend) * scale + offset, rounded and saturated. `addend` may be NULL. `length`
     * in blocks. */
    void (*quantize)(guint8 *out, const float *in, const float *addend, const float *scale,
                     const float *offset, int length);

    /* out[i] = sum over taps t of in[t * row_step + i]. */
    void (*blend_rows)(float *out, const guint8 *in, ptrdiff_t row_step, const Taps *taps,
                       int length);

    /* The same across blocks: out[x][BLOCK] = sum over taps[x] t of in[t * step][BLOCK]. */
    void (*blend_blocks)(float *out, const float *in, int step, const Taps *taps, int count);

    /* A row of `count` bilinear samples, of any number of channels. */
    void (*sample_row)(guint8 *out, ptrdiff_t out_step, const guint8 *in, const Between *row,
                       const Between *columns, int count, int channels);

    /* Three planes to R, G, B and a zero byte, through an affine map. `length` in blocks. */
    void (*pack_colours)(guint32 *out, const float *const planes[3], const float matrix[3][4],
                         int length);
} Kernels;

void kernels_init(Kernels *kernels, CpuPath path);
