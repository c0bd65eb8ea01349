/* Tiles of arithmetic. They run on one thread, never allocate and know no model.
 *
 * ref/ has each in plain C. simd/ has each once more, as a template over the vector headers in
 * x86/, and is compiled once per CPU path. Integer results are the same on every path. */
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

/* Two-bit weights are -3, -1, 1 and 3, coded as 0 to 3. Four groups share the bytes of one: bits 2g
 * and 2g + 1 of its byte i are weight i of group g. Runs are then multiples of four groups. */
#define TWO_BIT_GROUPS 4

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
    gboolean two_bit;
    const gint32 *bias;
    const float *scale;
    gboolean float_output;
    guint8 *output;
    const guint8 *residual; /* NULL, or laid out as the output, which it may be */
    ptrdiff_t pixel_step, row_step;
    int prefetch_lines; /* how much of the next panel each tile brings into the cache */
} Gemm;

/* c[m][n] = sum over k of a[m * a_row_step + k * a_depth_step] * b[k][n]. Steps count floats. */
typedef struct {
    const float *a, *b;
    float *c;
    ptrdiff_t a_row_step, a_depth_step, b_step, c_step;
    int rows, columns, depth; /* columns in blocks */
} Matmul;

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

    /* The largest of `count` runs of bytes; `length` in blocks. */
    void (*max_bytes)(guint8 *out, const guint8 *const *runs, int count, int length);

    void (*matmul)(const Matmul *matmul);

    /* out[c][r] = in[r][c]. */
    void (*transpose)(float *out, ptrdiff_t out_step, const float *in, ptrdiff_t in_step, int rows,
                      int columns);

    /* Softmax down each column of `scores` * `scale`, short of the division: `reciprocals` gets one
     * over each column's sum. Columns in blocks, `scale` positive. */
    void (*exp_columns)(float *scores, int rows, int columns, float scale, float *reciprocals);

    /* In place; `length` in blocks. */
    void (*layer_norm)(float *values, const float *gain, const float *bias, int length,
                       float epsilon);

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
