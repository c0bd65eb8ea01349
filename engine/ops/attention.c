/* Everything is transposed, so that a vector's lanes are queries. Softmax then needs no sums
 * across lanes, and keys and values are read where they lie. */
#include "ops/attention.h"

#include <math.h>

#define TASK_QUERIES 64

typedef struct {
    const Kernels *kernels;
    const Attention *attention;
    const ByteScale *scale;
    const Tensor *output;
    int tasks_per_head;
} AttentionJob;

static gsize thread_floats(int keys, int head_channels)
{
    return (gsize)TASK_QUERIES * (keys + 2 * head_channels + 1);
}

gsize attention_scratch_size(const Compute *compute, int keys, int head_channels)
{
    return team_size(compute->team) * thread_floats(keys, head_channels) * sizeof(float);
}

static void attend_task(gconstpointer data, int task, int thread)
{
    const AttentionJob *job = data;
    const Kernels *kernels = job->kernels;
    const Tensor *queries = &job->attention->queries, *keys = &job->attention->keys,
                 *values = &job->attention->values;
    int channels = queries->channels / job->attention->heads;
    int head_start = task / job->tasks_per_head * channels;
    int first = task % job->tasks_per_head * TASK_QUERIES;
    int count = MIN(TASK_QUERIES, queries->width - first), lanes = ROUND_UP(count, BLOCK);

    float *by_channel = job->attention->scratch + thread * thread_floats(keys->width, channels);
    float *by_query = by_channel + channels * TASK_QUERIES;
    float *reciprocals = by_query + channels * TASK_QUERIES;
    float *scores = reciprocals + TASK_QUERIES;

    if (count < lanes)
        memset(by_channel, 0, (gsize)channels * lanes * sizeof(float));
    kernels->transpose(by_channel, lanes, (float *)tensor_at(queries, first, 0) + head_start,
                       tensor_float_step(queries), count, channels);
    kernels->matmul(&(Matmul){
        .a = (float *)keys->data + head_start,
        .a_row_step = tensor_float_step(keys),
        .a_depth_step = 1,
        .b = by_channel,
        .b_step = lanes,
        .c = scores,
        .c_step = lanes,
        .rows = keys->width,
        .columns = lanes,
        .depth = channels,
    });
    kernels->exp_columns(scores, keys->width, lanes, 1 / sqrtf((float)channels), reciprocals);
    kernels->matmul(&(Matmul){
        .a = (float *)values->data + head_start,
        .a_row_step = 1,
        .a_depth_step = tensor_float_step(values),
        .b = scores,
        .b_step = lanes,
        .c = by_channel,
        .c_step = lanes,
        .rows = channels,
        .columns = lanes,
        .depth = keys->width,
    });
    kernels->transpose(by_query, channels, by_channel, lanes, channels, lanes);

    for (int i = 0; i < count; i++) {
        float *mixed = by_query + i * channels, reciprocal = reciprocals[i];
        for (int c = 0; c < channels; c++)
            mixed[c] *= reciprocal;
        kernels->quantize((guint8 *)tensor_at(job->output, first + i, 0) + head_start, mixed, NULL,
                          job->scale->scale + head_start, job->scale->offset + head_start,
                          channels);
    }
}

void attend(const Compute *compute, const Attention *attention, const ByteScale *scale,
            const Tensor *output)
{
    AttentionJob job = {compute->kernels, attention, scale, output,
                        DIVIDE_UP(attention->queries.width, TASK_QUERIES)};
    team_for(compute->team, attention->heads * job.tasks_per_head, attend_task, &job);
}
