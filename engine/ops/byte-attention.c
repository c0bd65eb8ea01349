#include "ops/byte-attention.h"

#include <math.h>

#define HEAD ROTATION
#define BATCH_QUERIES 12 /* whole tiles on every path */
#define TASK_QUERIES (4 * BATCH_QUERIES)

typedef struct {
    const Kernels *kernels;
    ByteAttention *attention;
    const Tensor *inputs, *output;
} Job;

/* Room for a head's values in floats and in bytes, which is more than a batch of queries needs. */
static gsize thread_floats(const ByteAttention *attention)
{
    return (gsize)attention->tokens * (HEAD + HEAD / sizeof(float));
}

void byte_attention_take_memory(ByteAttention *attention, const Compute *compute, Arena *arena)
{
    for (int head = 0; head < attention->heads; head++) {
        attention->keys[head] = (Dense){attention->tokens, HEAD, .bits = BITS_7};
        attention->values[head] = (Dense){HEAD, attention->tokens, .bits = BITS_7};
        dense_take_memory(&attention->keys[head], compute->kernels, arena);
        dense_take_memory(&attention->values[head], compute->kernels, arena);
    }
    attention->scratch =
        arena_take(arena, team_size(compute->team) * thread_floats(attention) * sizeof(float));
}

/* `part` is 0 for queries, 1 for keys and 2 for values. */
static const float *head_at(const Job *job, int part, int head, int token)
{
    const float *all = tensor_at(job->inputs, token, 0);
    return all + (part * job->attention->heads + head) * HEAD;
}

/* Softmax ignores what all keys share, and that is most of their size. */
static void quantize_keys(const Job *job, int head, float *copy, gint8 *rows)
{
    Dense *keys = &job->attention->keys[head];
    float mean[HEAD] = {0};
    for (int i = 0; i < keys->outputs; i++) {
        float *key = copy + i * HEAD;
        job->kernels->rotate(key, head_at(job, 1, head, i), NULL, HEAD);
        for (int c = 0; c < HEAD; c++)
            mean[c] += key[c];
    }
    for (int c = 0; c < HEAD; c++)
        mean[c] /= (float)keys->outputs;
    for (int i = 0; i < keys->outputs; i++) {
        float *key = copy + i * HEAD;
        for (int c = 0; c < HEAD; c++)
            key[c] -= mean[c];
        gint32 sum;
        float step = job->kernels->weight_bytes(rows + i * HEAD, key, HEAD, keys->bits, &sum);
        keys->scale[i] = step * ((float)M_LOG2E / (ROTATION * sqrtf(HEAD)));
        keys->bias[i] = -token_zero(keys->bits) * sum;
    }
    dense_set_weights(keys, rows);
}

static void quantize_values(const Job *job, int head, float *copy, gint8 *rows)
{
    Dense *values = &job->attention->values[head];
    int tokens = values->depth;
    for (int i = 0; i < tokens; i += BLOCK)
        job->kernels->transpose(copy + i, tokens, head_at(job, 2, head, i),
                                tensor_float_step(job->inputs), BLOCK, HEAD);
    for (int c = 0; c < HEAD; c++) {
        gint32 sum;
        values->scale[c] = job->kernels->weight_bytes(rows + c * tokens, copy + c * tokens, tokens,
                                                      values->bits, &sum);
        values->bias[c] = 0;
    }
    dense_set_weights(values, rows);
}

static void quantize_task(gconstpointer data, int task, int thread)
{
    const Job *job = data;
    float *copy = job->attention->scratch + thread * thread_floats(job->attention);
    gint8 *rows = (gint8 *)(copy + job->attention->tokens * HEAD);
    (task % 2 ? quantize_values : quantize_keys)(job, task / 2, copy, rows);
}

static Gemm product(const Dense *dense, GemmInput input, const float *steps, float *output,
                    ptrdiff_t output_step)
{
    return (Gemm){.inputs = {input},
                  .width = BATCH_QUERIES,
                  .weights = dense->weights,
                  .depth = dense->depth,
                  .panel_width = dense->panel_width,
                  .bits = dense->bits,
                  .bias = dense->bias,
                  .scale = dense->scale,
                  .float_output = TRUE,
                  .pixel_scales = steps,
                  .output = (guint8 *)output,
                  .pixel_step = output_step};
}

static void attend_batch(const Job *job, int head, int first, int count, float *scratch)
{
    const Kernels *kernels = job->kernels;
    int tokens = job->attention->tokens, spans = tokens / SOFTMAX_SPAN;
    int row = tokens + BLOCK; /* so that rows do not share the cache's sets */
    float *scores = scratch, *steps = scores + BATCH_QUERIES * row;
    guint8 *bytes = (guint8 *)(steps + BLOCK * spans);

    for (int i = 0; i < count; i++) {
        kernels->rotate(scores, head_at(job, 0, head, first + i), NULL, HEAD);
        steps[i] = kernels->token_bytes(bytes + i * HEAD, scores, HEAD, BITS_7);
    }
    Gemm gemm = product(&job->attention->keys[head],
                        (GemmInput){bytes, HEAD, .runs = 1, .run_length = HEAD}, steps, scores,
                        row * (ptrdiff_t)sizeof(float));
    kernels->gemm(&gemm, 0, count, 0, tokens);
    for (int i = 0; i < count; i++)
        kernels->softmax_bytes(bytes + i * tokens, steps + i, BLOCK, scores + i * row, spans);

    /* Most weights are tiny, and would round to 0 on a scale for the whole row. */
    gemm =
        product(&job->attention->values[head],
                (GemmInput){bytes, tokens, .runs = 1, .run_length = SOFTMAX_SPAN}, steps,
                (float *)tensor_at(job->output, first, 0) + head * HEAD, job->output->pixel_step);
    for (int span = 0; span < spans; span++) {
        kernels->gemm(&gemm, 0, count, 0, HEAD);
        gemm.inputs[0].data += SOFTMAX_SPAN;
        gemm.weights += SOFTMAX_SPAN * gemm.panel_width;
        gemm.pixel_scales += BLOCK;
        gemm.residual = gemm.output;
    }
}

static void attend_task(gconstpointer data, int task, int thread)
{
    const Job *job = data;
    int tokens = job->attention->tokens, tasks_per_head = DIVIDE_UP(tokens, TASK_QUERIES);
    int first = task % tasks_per_head * TASK_QUERIES, end = MIN(first + TASK_QUERIES, tokens);
    for (; first < end; first += BATCH_QUERIES)
        attend_batch(job, task / tasks_per_head, first, MIN(BATCH_QUERIES, end - first),
                     job->attention->scratch + thread * thread_floats(job->attention));
}

void byte_attend(const Compute *compute, ByteAttention *attention, const Tensor *inputs,
                 const Tensor *output)
{
    Job job = {compute->kernels, attention, inputs, output};
    team_for(compute->team, 2 * attention->heads, quantize_task, &job);
    team_for(compute->team, attention->heads * DIVIDE_UP(attention->tokens, TASK_QUERIES),
             attend_task, &job);
}
