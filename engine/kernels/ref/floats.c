#include "kernels/ref/round.h"
#include "kernels/variants.h"

static void matmul(const Matmul *m)
{
    for (int row = 0; row < m->rows; row++) {
        float *out = m->c + row * m->c_step;
        memset(out, 0, m->columns * sizeof *out);
        for (int k = 0; k < m->depth; k++) {
            float a = m->a[row * m->a_row_step + k * m->a_depth_step];
            for (int column = 0; column < m->columns; column++)
                out[column] += a * m->b[k * m->b_step + column];
        }
    }
}

static void transpose(float *out, ptrdiff_t out_step, const float *in, ptrdiff_t in_step, int rows,
                      int columns)
{
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++)
            out[column * out_step + row] = in[row * in_step + column];
}

static void exp_columns(float *scores, int rows, int columns, float scale, float *reciprocals)
{
    for (int column = 0; column < columns; column++) {
        float largest = -INFINITY, sum = 0;
        for (int row = 0; row < rows; row++)
            largest = fmaxf(largest, scores[row * columns + column]);
        for (int row = 0; row < rows; row++) {
            float *score = &scores[row * columns + column];
            *score = expf((*score - largest) * scale);
            sum += *score;
        }
        reciprocals[column] = 1 / sum;
    }
}

static void layer_norm(float *out, const float *in, const float *gain, const float *bias,
                       int length, float epsilon)
{
    double mean = 0, variance = 0;
    for (int i = 0; bias && i < length; i++)
        mean += in[i];
    mean /= length;
    for (int i = 0; i < length; i++)
        variance += (in[i] - mean) * (in[i] - mean);
    double scale = 1 / sqrt(variance / length + epsilon);
    for (int i = 0; i < length; i++)
        out[i] = (float)((in[i] - mean) * scale * gain[i] + (bias ? bias[i] : 0));
}

static void quantize(guint8 *out, const float *in, const float *addend, const float *scale,
                     const float *offset, int length)
{
    for (int i = 0; i < length; i++)
        out[i] = round_to_byte(fmaf(in[i] + (addend ? addend[i] : 0), scale[i], offset[i]));
}

void float_kernels_c(Kernels *kernels)
{
    kernels->matmul = matmul;
    kernels->transpose = transpose;
    kernels->exp_columns = exp_columns;
    kernels->layer_norm = layer_norm;
    kernels->quantize = quantize;
}
