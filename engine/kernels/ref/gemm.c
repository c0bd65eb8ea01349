#include "kernels/ref/round.h"
#include "kernels/variants.h"

static gint32 dot_narrow(const guint8 *bytes, const guint8 *codes, int length, int groups)
{
    int width = 8 / groups, top = (1 << width) - 1;
    gint32 sum = 0;
    for (int k = 0; k < length; k += groups * GEMM_GROUP, codes += GEMM_GROUP)
        for (int g = 0; g < groups; g++)
            for (int i = 0; i < GEMM_GROUP; i++)
                sum += bytes[k + g * GEMM_GROUP + i] * (2 * (codes[i] >> width * g & top) - top);
    return sum;
}

/* With panels one channel wide, a channel's weights are simply a row. */
static gint32 dot(const Gemm *gemm, int x, int y, int channel)
{
    const gint8 *weights = gemm->weights + (ptrdiff_t)channel * gemm->depth;
    gint32 sum = 0;
    for (const GemmInput *input = gemm->inputs; input < gemm->inputs + 2; input++) {
        for (int run = 0; run < input->runs; run++) {
            const guint8 *bytes =
                input->data + y * input->row_step + x * input->pixel_step + run * input->run_step;
            if (weights_per_byte(gemm->bits) > 1) {
                int groups = weights_per_byte(gemm->bits);
                sum += dot_narrow(bytes, (const guint8 *)weights, input->run_length, groups);
                weights += input->run_length / groups;
                continue;
            }
            for (int k = 0; k < input->run_length; k++)
                sum += bytes[k] * (gint8)(weights[k] - weight_offset(gemm->bits));
            weights += input->run_length;
        }
    }
    return (gint32)((guint32)sum + (guint32)gemm->bias[channel]); /* wraps, as vectors do */
}

static void gemm_c(const Gemm *gemm, int first_pixel, int pixels, int first_channel, int channels)
{
    for (int pixel = first_pixel; pixel < first_pixel + pixels; pixel++) {
        int x = pixel % gemm->width, y = pixel / gemm->width;
        ptrdiff_t at = y * gemm->row_step + x * gemm->pixel_step;
        for (int c = first_channel; c < first_channel + channels; c++) {
            float sum = (float)dot(gemm, x, y, c);
            if (gemm->float_output) {
                float residual = gemm->residual ? ((const float *)(gemm->residual + at))[c] : 0;
                float scale = gemm->scale[c] * (gemm->pixel_scales ? gemm->pixel_scales[pixel] : 1);
                float offset = gemm->offset ? gemm->offset[c] : 0;
                ((float *)(gemm->output + at))[c] = fmaf(sum, scale, residual + offset);
            } else {
                float residual = gemm->residual ? (float)gemm->residual[at + c] : 0;
                gemm->output[at + c] = round_to_byte(fmaf(sum, gemm->scale[c], residual));
            }
        }
    }
}

void gemm_kernels_c(Kernels *kernels)
{
    kernels->max_panel_width = 1;
    kernels->tile_pixels = 1;
    kernels->gemm = gemm_c;
}
