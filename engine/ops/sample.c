#include "ops/sample.h"

#define TASK_ROWS 5

typedef struct {
    const Kernels *kernels;
    const Cutout *cutouts;
    int count;
    const Tensor *output;
} Sampling;

static float cell_centre(float low, float high, int cell, int cells)
{
    return low + ((float)cell + 0.5f) / (float)cells * (high - low);
}

static void sample_task(gconstpointer data, int task, int thread)
{
    const Sampling *job = data;
    const Tensor *output = job->output;
    int channel = 0;
    for (const Cutout *cutout = job->cutouts; cutout < job->cutouts + job->count; cutout++) {
        const Tensor *input = cutout->tensor;
        OasisBox region = cutout->region;
        Between columns[MAX_SAMPLED_SIDE];
        for (int x = 0; x < output->width; x++)
            columns[x] = between(cell_centre(region.left, region.right, x, output->width),
                                 input->width, input->pixel_step);
        for (int y = task * TASK_ROWS; y < MIN((task + 1) * TASK_ROWS, output->height); y++) {
            Between row = between(cell_centre(region.top, region.bottom, y, output->height),
                                  input->height, input->row_step);
            job->kernels->sample_row((guint8 *)tensor_at(output, 0, y) + channel,
                                     output->pixel_step, input->data, &row, columns, output->width,
                                     input->channels);
        }
        channel += input->channels;
    }
}

void sample_and_join(const Compute *compute, const Cutout *cutouts, int count, const Tensor *output)
{
    Sampling job = {compute->kernels, cutouts, count, output};
    team_for(compute->team, DIVIDE_UP(output->height, TASK_ROWS), sample_task, &job);
}
