#include "ops/tokens.h"

#define TASK_TOKENS 18
#define NORM_EPSILON 1e-5f

typedef struct {
    const Kernels *kernels;
    const Tensor *input, *addend, *output;
    const Norm *norm;
    const ByteScale *scale;
    const FloatDense *dense;
    gboolean relu;
} TokenJob;

static int task_end(const TokenJob *job, int task)
{
    return MIN((task + 1) * TASK_TOKENS, job->input->width);
}

static void run(const Compute *compute, TeamTask task, TokenJob job)
{
    job.kernels = compute->kernels;
    team_for(compute->team, DIVIDE_UP(job.input->width, TASK_TOKENS), task, &job);
}

static void norm_task(gconstpointer data, int task, int thread)
{
    const TokenJob *job = data;
    for (int i = task * TASK_TOKENS; i < task_end(job, task); i++)
        job->kernels->layer_norm(tensor_at(job->input, i, 0), tensor_at(job->input, i, 0),
                                 job->norm->gain, job->norm->bias, job->input->channels,
                                 NORM_EPSILON);
}

void layer_norm(const Compute *compute, const Norm *norm, const Tensor *tokens)
{
    run(compute, norm_task, (TokenJob){.input = tokens, .norm = norm});
}

static void bytes_task(gconstpointer data, int task, int thread)
{
    const TokenJob *job = data;
    for (int i = task * TASK_TOKENS; i < task_end(job, task); i++)
        job->kernels->quantize(tensor_at(job->output, i, 0), tensor_at(job->input, i, 0),
                               job->addend ? tensor_at(job->addend, i, 0) : NULL, job->scale->scale,
                               job->scale->offset, job->input->channels);
}

void tokens_to_bytes(const Compute *compute, const ByteScale *scale, const Tensor *tokens,
                     const Tensor *addend, const Tensor *bytes)
{
    run(compute, bytes_task,
        (TokenJob){.input = tokens, .addend = addend, .output = bytes, .scale = scale});
}

static void linear_task(gconstpointer data, int task, int thread)
{
    const TokenJob *job = data;
    const FloatDense *dense = job->dense;
    int first = task * TASK_TOKENS, end = task_end(job, task);
    job->kernels->matmul(&(Matmul){
        .a = tensor_at(job->input, first, 0),
        .a_row_step = tensor_float_step(job->input),
        .a_depth_step = 1,
        .b = dense->weights,
        .b_step = dense->outputs,
        .c = tensor_at(job->output, first, 0),
        .c_step = tensor_float_step(job->output),
        .rows = end - first,
        .columns = dense->outputs,
        .depth = dense->inputs,
    });
    float least = job->relu ? 0 : -G_MAXFLOAT;
    for (int i = first; i < end; i++) {
        float *out = tensor_at(job->output, i, 0);
        for (int c = 0; c < dense->outputs; c++)
            out[c] = MAX(out[c] + dense->bias[c], least);
    }
}

void float_linear(const Compute *compute, const FloatDense *dense, gboolean relu,
                  const Tensor *input, const Tensor *output)
{
    run(compute, linear_task,
        (TokenJob){.input = input, .output = output, .dense = dense, .relu = relu});
}
