#include "kernels/simd/power.h"

#include <math.h>

INLINE void matmul_tile(const Matmul *m, int row, int column, int rows, int vectors)
{
    Floats sums[MATMUL_ROWS][TILE_VECTORS];
    UNROLLED_FOR (int r = 0; r < rows; r++)
        UNROLLED_FOR (int v = 0; v < vectors; v++)
            sums[r][v] = splat(0);

    const float *a = m->a + row * m->a_row_step, *b = m->b + column;
    for (int k = 0; k < m->depth; k++) {
        Floats across[TILE_VECTORS];
        UNROLLED_FOR (int v = 0; v < vectors; v++)
            across[v] = load(b + k * m->b_step + v * LANES);
        UNROLLED_FOR (int r = 0; r < rows; r++) {
            Floats factor = splat(a[r * m->a_row_step + k * m->a_depth_step]);
            UNROLLED_FOR (int v = 0; v < vectors; v++)
                sums[r][v] = multiply_add(factor, across[v], sums[r][v]);
        }
    }
    float *c = m->c + row * m->c_step + column;
    ptrdiff_t c_step = m->c_step;
    UNROLLED_FOR (int r = 0; r < rows; r++)
        UNROLLED_FOR (int v = 0; v < vectors; v++)
            store(c + r * c_step + v * LANES, sums[r][v]);
}

/* Takes strips of `vectors` from `column` on while they fit, and returns where they end. */
INLINE int matmul_strips(const Matmul *m, int column, int vectors)
{
    for (; column + vectors * LANES <= m->columns; column += vectors * LANES) {
        int row = 0;
        for (; row + MATMUL_ROWS <= m->rows; row += MATMUL_ROWS)
            matmul_tile(m, row, column, MATMUL_ROWS, vectors);
        for (; row + 2 <= m->rows; row += 2)
            matmul_tile(m, row, column, 2, vectors);
        if (row < m->rows)
            matmul_tile(m, row, column, 1, vectors);
    }
    return column;
}

static void matmul(const Matmul *m)
{
    int column = matmul_strips(m, 0, TILE_VECTORS);
    column = matmul_strips(m, column, TILE_VECTORS - 1);
    matmul_strips(m, column, 1);
}

static void transpose(float *out, ptrdiff_t out_step, const float *in, ptrdiff_t in_step, int rows,
                      int columns)
{
    int square_rows = rows - rows % SQUARE, square_columns = columns - columns % SQUARE;
    for (int column = 0; column < square_columns; column += SQUARE)
        for (int row = 0; row < square_rows; row += SQUARE)
            transpose_square(out + column * out_step + row, out_step, in + row * in_step + column,
                             in_step);
    for (int row = 0; row < rows; row++)
        for (int column = row < square_rows ? square_columns : 0; column < columns; column++)
            out[column * out_step + row] = in[row * in_step + column];
}

INLINE void exp_strip(float *scores, int rows, int step, float scale, float *reciprocals,
                      int vectors)
{
    Floats factor = splat(scale * (float)M_LOG2E), largest[TILE_VECTORS], sums[TILE_VECTORS];
    UNROLLED_FOR (int v = 0; v < vectors; v++) {
        largest[v] = load(scores + v * LANES);
        sums[v] = splat(0);
    }
    for (int row = 1; row < rows; row++)
        UNROLLED_FOR (int v = 0; v < vectors; v++)
            largest[v] = maximum(largest[v], load(scores + row * step + v * LANES));
    for (int row = 0; row < rows; row++) {
        UNROLLED_FOR (int v = 0; v < vectors; v++) {
            float *at = scores + row * step + v * LANES;
            Floats value = power_of_two((load(at) - largest[v]) * factor);
            sums[v] += value;
            store(at, value);
        }
    }
    UNROLLED_FOR (int v = 0; v < vectors; v++)
        store(reciprocals + v * LANES, splat(1) / sums[v]);
}

static void exp_columns(float *scores, int rows, int columns, float scale, float *reciprocals)
{
    int column = 0;
    for (; column + TILE_VECTORS * LANES <= columns; column += TILE_VECTORS * LANES)
        exp_strip(scores + column, rows, columns, scale, reciprocals + column, TILE_VECTORS);
    for (; column < columns; column += LANES)
        exp_strip(scores + column, rows, columns, scale, reciprocals + column, 1);
}

static void layer_norm(float *out, const float *in, const float *gain, const float *bias,
                       int length, float epsilon)
{
    Floats sum = splat(0), squares = splat(0);
    for (int i = 0; bias && i < length; i += LANES)
        sum += load(in + i);
    Floats mean = splat(sum_lanes(sum) / (float)length);
    for (int i = 0; i < length; i += LANES) {
        Floats centred = load(in + i) - mean;
        squares = multiply_add(centred, centred, squares);
    }
    Floats scale = splat(1 / sqrtf(sum_lanes(squares) / (float)length + epsilon));
    for (int i = 0; i < length; i += LANES)
        store(out + i, multiply_add((load(in + i) - mean) * scale, load(gain + i),
                                    bias ? load(bias + i) : splat(0)));
}

static void quantize(guint8 *out, const float *in, const float *addend, const float *scale,
                     const float *offset, int length)
{
    for (int block = 0; block < length; block += BLOCK) {
        Ints rounded[TILE_VECTORS];
        UNROLLED_FOR (int v = 0; v < BLOCK / LANES; v++) {
            int i = block + v * LANES;
            Floats value = load(in + i);
            if (addend)
                value += load(addend + i);
            value = multiply_add(value, load(scale + i), load(offset + i));
            rounded[v] = round_to_ints(minimum(value, splat(255)));
        }
        store_bytes(out + block, rounded, BLOCK / LANES);
    }
}

void VARIANT(float_kernels)(Kernels *kernels)
{
    kernels->matmul = matmul;
    kernels->transpose = transpose;
    kernels->exp_columns = exp_columns;
    kernels->layer_norm = layer_norm;
    kernels->quantize = quantize;
}
