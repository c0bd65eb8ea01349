#include "models/detector/transformer.h"

#include "ops/attention.h"

#include <math.h>

#define POSITION_TEMPERATURE 10000.f

typedef struct {
    const Transformer *transformer;
    const Compute *compute;
    const TransformerMemory *memory;
    int heads;
    Tensor tokens, positions;
} Pass;

void transformer_take_memory(const Transformer *transformer, const Compute *compute,
                             TransformerMemory *memory, Arena *arena)
{
    int cells = memory->width * memory->height, most = MAX(cells, transformer->n_queries);
    int channels = transformer->channels;
    memory->tokens = tensor_take_tokens(arena, most, channels, TRUE);
    memory->positions = tensor_take_tokens(arena, cells, channels, TRUE);
    memory->queries = tensor_take_tokens(arena, most, channels, TRUE);
    memory->keys = tensor_take_tokens(arena, most, channels, TRUE);
    memory->values = tensor_take_tokens(arena, most, channels, TRUE);
    memory->placed = tensor_take_tokens(arena, most, channels, FALSE);
    memory->plain = tensor_take_tokens(arena, most, channels, FALSE);
    memory->mixed = tensor_take_tokens(arena, most, channels, FALSE);
    memory->hidden = tensor_take_tokens(arena, most, transformer->hidden_channels, FALSE);
    memory->memory_placed = tensor_take_tokens(arena, cells, channels, FALSE);
    memory->memory_plain = tensor_take_tokens(arena, cells, channels, FALSE);
    int fewest_heads = MIN(transformer->encoder.heads, transformer->decoder.heads);
    memory->scratch =
        arena_take(arena, attention_scratch_size(compute, most, channels / fewest_heads));
}

/* Sines and cosines of a cell's row fill the first half of its channels, of its column the second.
 * A task does one row or one column. */
static void place_line(gconstpointer data, int task, int thread)
{
    const TransformerMemory *memory = data;
    gboolean is_row = task < memory->height;
    int line = is_row ? task : task - memory->height;
    int lines = is_row ? memory->height : memory->width;
    int half = memory->positions.channels / 2;
    ptrdiff_t step = tensor_float_step(&memory->positions);
    float *first = (float *)memory->positions.data +
                   (is_row ? line * memory->width * step : line * step + half);

    float angle = 2 * (float)G_PI * (float)(line + 1) / (float)lines;
    float ratio = powf(POSITION_TEMPERATURE, -2.f / (float)half);
    for (int c = 0; c < half; c += 2) {
        first[c] = sinf(angle);
        first[c + 1] = cosf(angle);
        angle *= ratio;
    }
    for (int i = 1; i < (is_row ? memory->width : memory->height); i++)
        memcpy(first + i * (is_row ? 1 : memory->width) * step, first, half * sizeof(float));
}

/* Without `key_input` and `value_input` the tokens attend to themselves. */
static void run_attention(const Pass *pass, const AttentionBlock *block, const Tensor *key_input,
                          const Tensor *value_input)
{
    const Compute *compute = pass->compute;
    const TransformerMemory *memory = pass->memory;
    int count = pass->tokens.width;
    Tensor placed = tensor_head(memory->placed, count), plain = tensor_head(memory->plain, count);
    tokens_to_bytes(compute, &block->placed, &pass->tokens, &pass->positions, &placed);
    if (!key_input) {
        tokens_to_bytes(compute, &block->plain, &pass->tokens, NULL, &plain);
        key_input = &placed;
        value_input = &plain;
    }

    Attention attention = {
        tensor_head(memory->queries, count), tensor_head(memory->keys, key_input->width),
        tensor_head(memory->values, key_input->width), pass->heads, memory->scratch};
    Tensor mixed = tensor_head(memory->mixed, count);
    linear(compute, &block->query, &placed, NULL, &attention.queries);
    linear(compute, &block->key, key_input, NULL, &attention.keys);
    linear(compute, &block->value, value_input, NULL, &attention.values);
    attend(compute, &attention, &block->mixed, &mixed);
    linear(compute, &block->output, &mixed, &pass->tokens, &pass->tokens);
    layer_norm(compute, &block->norm, &pass->tokens);
}

static void run_feed_forward(const Pass *pass, const FeedForward *block)
{
    Tensor input = tensor_head(pass->memory->plain, pass->tokens.width);
    Tensor hidden = tensor_head(pass->memory->hidden, pass->tokens.width);
    hidden.channels = block->up.outputs;
    tokens_to_bytes(pass->compute, &block->input, &pass->tokens, NULL, &input);
    linear(pass->compute, &block->up, &input, NULL, &hidden);
    linear(pass->compute, &block->down, &hidden, &pass->tokens, &pass->tokens);
    layer_norm(pass->compute, &block->norm, &pass->tokens);
}

static void encode(Pass *pass, const Tensor *features)
{
    const Transformer *transformer = pass->transformer;
    const TransformerMemory *memory = pass->memory;
    Tensor cells = *features; /* as one row */
    cells.width *= cells.height;
    cells.height = 1;
    pass->heads = transformer->encoder.heads;
    pass->tokens = tensor_head(memory->tokens, cells.width);
    pass->positions = memory->positions;

    team_for(pass->compute->team, memory->height + memory->width, place_line, memory);
    linear(pass->compute, &transformer->projection, &cells, NULL, &pass->tokens);
    for (int i = 0; i < transformer->encoder.n_layers; i++) {
        const Layer *layer = &transformer->encoder.layers[i];
        run_attention(pass, &layer->self, NULL, NULL);
        run_feed_forward(pass, &layer->feed_forward);
        observe(pass->compute, "encoder", i, &pass->tokens);
    }
    tokens_to_bytes(pass->compute, &transformer->memory_placed, &pass->tokens, &pass->positions,
                    &memory->memory_placed);
    tokens_to_bytes(pass->compute, &transformer->memory_plain, &pass->tokens, NULL,
                    &memory->memory_plain);
}

static void decode(Pass *pass)
{
    const Transformer *transformer = pass->transformer;
    pass->heads = transformer->decoder.heads;
    pass->tokens = tensor_head(pass->memory->tokens, transformer->n_queries);
    pass->positions = pass->tokens;
    pass->positions.data = (guint8 *)transformer->query_positions;
    pass->positions.pixel_step = transformer->channels * (ptrdiff_t)sizeof(float);

    for (int query = 0; query < transformer->n_queries; query++)
        memcpy(tensor_at(&pass->tokens, query, 0), transformer->decoder_start,
               transformer->channels * sizeof(float));
    for (int i = 0; i < transformer->decoder.n_layers; i++) {
        const Layer *layer = &transformer->decoder.layers[i];
        if (i == 0)
            layer_norm(pass->compute, &layer->self.norm, &pass->tokens);
        else
            run_attention(pass, &layer->self, NULL, NULL);
        run_attention(pass, &layer->cross, &pass->memory->memory_placed,
                      &pass->memory->memory_plain);
        run_feed_forward(pass, &layer->feed_forward);
        observe(pass->compute, "decoder", i, &pass->tokens);
    }
    layer_norm(pass->compute, &transformer->final_norm, &pass->tokens);
}

Tensor transformer_run(const Transformer *transformer, const Compute *compute,
                       const TransformerMemory *memory, const Tensor *features)
{
    Pass pass = {transformer, compute, memory};
    encode(&pass, features);
    decode(&pass);
    return pass.tokens;
}
