#include "models/vlm/decoder.h"

#include <math.h>

#define HEAD ROTATION
#define BATCH_TOKENS 192
#define BATCH_PREDICTIONS 12
#define TASK_TOKENS 8

void decoder_load(Decoder *decoder, Loader *loader, JsonObject *config)
{
    stack_load(&decoder->stack, loader, config, "decoder", TRUE);
    vocabulary_load(&decoder->vocabulary, loader, decoder->stack.channels);
    decoder->rope_base = config_number(loader, config, "rope_theta", G_MAXINT);
}

static void lay_out(Arena *arena, gpointer data)
{
    Decoder *decoder = data;
    const Stack *stack = &decoder->stack;
    gsize per_head = (gsize)MAX_SLOTS * HEAD * sizeof(float);
    decoder->cache = arena_take(arena, 2 * per_head * stack->n_blocks * stack->key_heads);
    decoder->turns = arena_take(arena, per_head);
    decoder->states = tensor_take_rotated(arena, MAX_SLOTS, stack->channels);
    decoder->tokens = tensor_take_tokens(arena, BATCH_TOKENS, stack->channels, TRUE);
    decoder->inputs =
        tensor_take_tokens(arena, BATCH_TOKENS, stack->blocks->queries_keys_values.outputs, TRUE);
    decoder->mixed = tensor_take_tokens(arena, BATCH_TOKENS, stack->channels, TRUE);
    decoder->hidden = tensor_take_tokens(arena, BATCH_TOKENS, stack->hidden, TRUE);
    decoder->bytes =
        tensor_take_rotated(arena, BATCH_TOKENS, MAX(stack->hidden / 2, stack->channels));
    decoder->logits = tensor_take_tokens(arena, BATCH_PREDICTIONS, decoder->vocabulary.size, TRUE);
}

gboolean decoder_start(Decoder *decoder, GError **error)
{
    if (!arena_lay_out(&decoder->memory, lay_out, decoder, error))
        return FALSE;
    for (int c = 0; c < HEAD / 2; c++) {
        double frequency = pow(decoder->rope_base, -2.0 * c / HEAD);
        for (int position = 0; position < MAX_SLOTS; position++) {
            decoder->turns[position * HEAD + c] = (float)cos(position * frequency);
            decoder->turns[position * HEAD + HEAD / 2 + c] = (float)sin(position * frequency);
        }
    }
    return TRUE;
}

void decoder_clear(Decoder *decoder)
{
    arena_clear(&decoder->memory);
}

int decoder_follow(Decoder *decoder, int parent, int token)
{
    Slot *slots = decoder->slots;
    for (int slot = parent + 1; slot < decoder->n_slots; slot++)
        if (slots[slot].parent == parent && slots[slot].token == token)
            return slot;
    slots[decoder->n_slots] =
        (Slot){token, parent, parent == NO_SLOT ? 0 : slots[parent].position + 1};
    return decoder->n_slots++;
}

void decoder_keep(Decoder *decoder, int count)
{
    decoder->n_slots = MIN(decoder->n_slots, count);
    decoder->n_run = MIN(decoder->n_run, count);
}

typedef struct {
    const Decoder *decoder;
    const Kernels *kernels;
    int first, count; /* slots */
    int block;
} Batch;

static float *cached_keys(const Batch *batch, int key_head)
{
    gsize index = batch->block * batch->decoder->stack.key_heads + key_head;
    return batch->decoder->cache + index * 2 * MAX_SLOTS * HEAD;
}

static float *cached_values(const Batch *batch, int key_head)
{
    return cached_keys(batch, key_head) + MAX_SLOTS * HEAD;
}

/* The rotary embedding of a position. */
static void turn(float *restrict out, const float *restrict in, const Decoder *decoder, int slot,
                 float scale)
{
    const float *cosines = decoder->turns + decoder->slots[slot].position * HEAD;
    const float *sines = cosines + HEAD / 2;
    for (int c = 0; c < HEAD / 2; c++) {
        out[c] = (in[c] * cosines[c] - in[c + HEAD / 2] * sines[c]) * scale;
        out[c + HEAD / 2] = (in[c + HEAD / 2] * cosines[c] + in[c] * sines[c]) * scale;
    }
}

static void cache_task(gconstpointer data, int task, int thread)
{
    const Batch *batch = data;
    const Decoder *decoder = batch->decoder;
    const Stack *stack = &decoder->stack;
    for (int i = task * TASK_TOKENS; i < MIN((task + 1) * TASK_TOKENS, batch->count); i++) {
        int slot = batch->first + i;
        const float *keys = (float *)tensor_at(&decoder->inputs, i, 0) + stack->channels;
        const float *values = keys + stack->key_heads * HEAD;
        for (int head = 0; head < stack->key_heads; head++) {
            turn(cached_keys(batch, head) + slot * HEAD, keys + head * HEAD, decoder, slot, 1);
            memcpy(cached_values(batch, head) + slot * HEAD, values + head * HEAD,
                   HEAD * sizeof *values);
        }
    }
}

static void attend_task(gconstpointer data, int task, int thread)
{
    const Batch *batch = data;
    const Decoder *decoder = batch->decoder;
    int tasks_per_head = DIVIDE_UP(batch->count, TASK_TOKENS);
    int key_head = task / tasks_per_head, first = task % tasks_per_head * TASK_TOKENS;
    int group = decoder->stack.heads / decoder->stack.key_heads;
    int ancestors[MAX_SLOTS];
    float scores[MAX_SLOTS], query[HEAD];
    Slots slots = {cached_keys(batch, key_head), cached_values(batch, key_head), HEAD, ancestors,
                   .scratch = scores};
    for (int i = first, known = 0; i < MIN(first + TASK_TOKENS, batch->count); i++) {
        int slot = batch->first + i;
        slots.count = decoder->slots[slot].position + 1;
        /* Above where the two paths meet, the last token's ancestors are still right. */
        for (int at = slots.count - 1, next = slot;
             at >= 0 && (at >= known || ancestors[at] != next); next = decoder->slots[next].parent)
            ancestors[at--] = next;
        known = slots.count;

        for (int head = key_head * group; head < (key_head + 1) * group; head++) {
            turn(query, (float *)tensor_at(&decoder->inputs, i, 0) + head * HEAD, decoder, slot,
                 (float)M_LOG2E / sqrtf(HEAD));
            batch->kernels->attend_slots((float *)tensor_at(&decoder->mixed, i, 0) + head * HEAD,
                                         query, &slots);
        }
    }
}

static void run_batch(const Decoder *decoder, const Compute *compute, Batch batch)
{
    const Stack *stack = &decoder->stack;
    Tensor tokens = tensor_head(decoder->tokens, batch.count);
    Tensor inputs = tensor_head(decoder->inputs, batch.count);
    Tensor mixed = tensor_head(decoder->mixed, batch.count);
    for (int i = 0; i < batch.count; i++) {
        int token = decoder->slots[batch.first + i].token;
        if (token >= 0)
            vocabulary_embed(&decoder->vocabulary, batch.kernels, token, tensor_at(&tokens, i, 0));
        else
            memcpy(tensor_at(&tokens, i, 0), tensor_at(&decoder->picture, PICTURE_TOKEN(token), 0),
                   stack->channels * sizeof(float));
    }

    int tasks = DIVIDE_UP(batch.count, TASK_TOKENS);
    for (; batch.block < stack->n_blocks; batch.block++) {
        const Block *block = &stack->blocks[batch.block];
        observe(compute, "decoder", batch.block, &tokens);
        Tensor input = tokens_rotate(compute, &block->queries_keys_values, &block->attention_norm,
                                     &tokens, &decoder->bytes);
        linear(compute, &block->queries_keys_values, &input, NULL, &inputs);
        team_for(compute->team, tasks, cache_task, &batch);
        team_for(compute->team, tasks * stack->key_heads, attend_task, &batch);
        block_finish(block, compute, &mixed, &tokens, &decoder->hidden, &decoder->bytes);
    }
    Tensor states = tensor_slice(decoder->states, batch.first, batch.count);
    tokens_rotate(compute, &decoder->vocabulary.rough, &stack->final_norm, &tokens, &states);
}

gboolean decoder_run(Decoder *decoder, const Compute *compute, GError **error)
{
    while (decoder->n_run < decoder->n_slots) {
        int left = decoder->n_slots - decoder->n_run;
        int count = DIVIDE_UP(left, DIVIDE_UP(left, BATCH_TOKENS));
        run_batch(decoder, compute, (Batch){decoder, compute->kernels, decoder->n_run, count});
        if (team_check_cancelled(compute->team, error))
            return FALSE;
        decoder->n_run += count;
    }
    return TRUE;
}

gboolean decoder_predict(Decoder *decoder, const Compute *compute, const int *slots, int count,
                         Prediction *predictions, GError **error)
{
    for (int first = 0; first < count; first += BATCH_PREDICTIONS) {
        Tensor states = tensor_head(decoder->bytes, MIN(BATCH_PREDICTIONS, count - first));
        Tensor logits = tensor_head(decoder->logits, states.width);
        states.channels = decoder->stack.channels;
        for (int i = 0; i < states.width; i++) {
            int slot = slots[first + i];
            memcpy(tensor_at(&states, i, 0), tensor_at(&decoder->states, slot, 0), states.channels);
            states.steps[i] = decoder->states.steps[slot];
        }
        vocabulary_predict(&decoder->vocabulary, compute, &states, &logits, predictions + first);
    }
    return !team_check_cancelled(compute->team, error);
}
