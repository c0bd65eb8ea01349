/* The transformer's layers, into a .oasis file and out of it. */
#include "models/detector/transformer.h"
#include "models/names.h"
#include "runtime/error.h"
#include "runtime/json-input.h"

#define MAX_QUERIES 1000

static void pack_linear(Packer *packer, const char *name, const char *source,
                        const char *input_range, const char *output_range)
{
    pack_dense(packer, name, &(LayerSource){source, NULL, input_range}, 1, output_range);
}

static void pack_attention(Packer *packer, const char *name, const char *source, gboolean cross)
{
    const char *placed = NAME("%s.placed", name), *plain = NAME("%s.plain", name),
               *mixed = NAME("%s.mixed", name);
    pack_byte_scale(packer, placed);
    if (!cross)
        pack_byte_scale(packer, plain);
    pack_byte_scale(packer, mixed);
    pack_linear(packer, NAME("%s.query", name), NAME("%s.q_proj", source), placed, NULL);
    pack_linear(packer, NAME("%s.key", name), NAME("%s.k_proj", source),
                cross ? "memory.placed" : placed, NULL);
    pack_linear(packer, NAME("%s.value", name), NAME("%s.v_proj", source),
                cross ? "memory.plain" : plain, NULL);
    pack_linear(packer, NAME("%s.output", name), NAME("%s.out_proj", source), mixed, NULL);
    pack_norm(packer, NAME("%s.norm", name), NAME("%s_layer_norm", source));
}

static void load_attention(Loader *loader, AttentionBlock *block, const char *name, int channels,
                           gboolean cross)
{
    load_byte_scale(loader, &block->placed, NAME("%s.placed", name), channels);
    if (!cross)
        load_byte_scale(loader, &block->plain, NAME("%s.plain", name), channels);
    load_byte_scale(loader, &block->mixed, NAME("%s.mixed", name), channels);
    load_dense(loader, &block->query, NAME("%s.query", name), channels, channels);
    load_dense(loader, &block->key, NAME("%s.key", name), channels, channels);
    load_dense(loader, &block->value, NAME("%s.value", name), channels, channels);
    load_dense(loader, &block->output, NAME("%s.output", name), channels, channels);
    load_norm(loader, &block->norm, NAME("%s.norm", name), channels);
}

static void pack_feed_forward(Packer *packer, const char *name, const char *source)
{
    const char *input = NAME("%s.input", name), *up = NAME("%s.up", name);
    pack_byte_scale(packer, input);
    pack_linear(packer, up, NAME("%s.fc1", source), input, up);
    pack_linear(packer, NAME("%s.down", name), NAME("%s.fc2", source), up, NULL);
    pack_norm(packer, NAME("%s.norm", name), NAME("%s.final_layer_norm", source));
}

static void load_feed_forward(Loader *loader, FeedForward *block, const char *name, int channels)
{
    load_byte_scale(loader, &block->input, NAME("%s.input", name), channels);
    load_dense(loader, &block->up, NAME("%s.up", name), channels, 0);
    load_dense(loader, &block->down, NAME("%s.down", name), block->up.outputs, channels);
    load_norm(loader, &block->norm, NAME("%s.norm", name), channels);
}

/* The decoder starts from zeros, so every value in its first self-attention is that layer's bias,
 * and so is any mixture of them. */
static void pack_decoder_start(Packer *packer, const char *name, const char *source)
{
    Shape shape = SHAPE(ARRAY_F32, 0);
    g_autofree float *value = packer_read(packer, source, "v_proj.bias", &shape);
    g_autofree float *start = packer_read(packer, source, "out_proj.bias", &shape);
    int channels = shape.dims[0];
    g_autofree float *weights =
        packer_read(packer, source, "out_proj.weight", &SHAPE(ARRAY_F32, channels, channels));
    for (int o = 0; weights && o < channels; o++)
        for (int c = 0; c < channels; c++)
            start[o] += weights[o * channels + c] * value[c];
    packer_write(packer, "decoder", "start", shape, start);
    pack_norm(packer, NAME("%s.norm", name), NAME("%s_layer_norm", source));
}

/* 0 unless the member is a count from 1 to `most`. */
static int config_count(JsonObject *config, const char *stack, const char *what, int most)
{
    gint64 count = json_input_count(json_object_get_member(config, NAME("%s_%s", stack, what)));
    return count >= 1 && count <= most ? (int)count : 0;
}

static void pack_stack(Packer *packer, JsonObject *config, const char *stack, gboolean decoder)
{
    int layers = config_count(config, stack, "layers", MAX_LAYERS);
    int heads = config_count(config, stack, "attention_heads", G_MAXINT16);
    if ((!layers || !heads) && !packer->error)
        error_set(&packer->error, OASIS_ERROR_MODEL, "config.json does not describe a DETR %s",
                  stack);
    JsonObject *packed = model_writer_config(packer->writer);
    json_object_set_int_member(packed, NAME("%s_layers", stack), layers);
    json_object_set_int_member(packed, NAME("%s_attention_heads", stack), heads);

    for (int i = 0; i < layers; i++) {
        const char *name = NAME("%s.%d", stack, i), *source = NAME("model.%s.layers.%d", stack, i);
        if (decoder && i == 0)
            pack_decoder_start(packer, NAME("%s.self", name), NAME("%s.self_attn", source));
        else
            pack_attention(packer, NAME("%s.self", name), NAME("%s.self_attn", source), FALSE);
        if (decoder)
            pack_attention(packer, NAME("%s.cross", name), NAME("%s.encoder_attn", source), TRUE);
        pack_feed_forward(packer, name, source);
    }
}

static void load_stack(Transformer *transformer, Loader *loader, JsonObject *config,
                       const char *name, gboolean decoder)
{
    LayerStack *stack = decoder ? &transformer->decoder : &transformer->encoder;
    int channels = transformer->channels;
    stack->n_layers = config_count(config, name, "layers", MAX_LAYERS);
    stack->heads = config_count(config, name, "attention_heads", G_MAXINT16);
    loader_require(loader,
                   stack->n_layers && stack->heads && channels % (stack->heads * BLOCK) == 0,
                   NAME("the shape of the %s", name));

    for (int i = 0; i < stack->n_layers; i++) {
        Layer *layer = &stack->layers[i];
        if (decoder && i == 0)
            load_norm(loader, &layer->self.norm, NAME("%s.0.self.norm", name), channels);
        else
            load_attention(loader, &layer->self, NAME("%s.%d.self", name, i), channels, FALSE);
        if (decoder)
            load_attention(loader, &layer->cross, NAME("%s.%d.cross", name, i), channels, TRUE);
        load_feed_forward(loader, &layer->feed_forward, NAME("%s.%d", name, i), channels);
        transformer->hidden_channels =
            MAX(transformer->hidden_channels, layer->feed_forward.up.outputs);
    }
}

void transformer_pack(Packer *packer, JsonObject *config, const char *input_range)
{
    pack_linear(packer, "projection", "model.input_projection", input_range, NULL);
    pack_stack(packer, config, "encoder", FALSE);
    pack_byte_scale(packer, "memory.placed");
    pack_byte_scale(packer, "memory.plain");
    pack_stack(packer, config, "decoder", TRUE);
    pack_norm(packer, "decoder.norm", "model.decoder.layernorm");

    Shape shape = SHAPE(ARRAY_F32, 0, 0);
    g_autofree float *positions =
        packer_read(packer, "model.query_position_embeddings", "weight", &shape);
    packer_write(packer, "decoder", "positions", shape, positions);
}

void transformer_load(Transformer *transformer, Loader *loader, JsonObject *config,
                      int input_channels)
{
    load_dense(loader, &transformer->projection, "projection", input_channels, 0);
    int channels = transformer->channels = transformer->projection.outputs;
    load_stack(transformer, loader, config, "encoder", FALSE);
    load_byte_scale(loader, &transformer->memory_placed, "memory.placed", channels);
    load_byte_scale(loader, &transformer->memory_plain, "memory.plain", channels);
    load_floats(loader, &transformer->decoder_start, "decoder.start", SHAPE(ARRAY_F32, channels));
    load_stack(transformer, loader, config, "decoder", TRUE);
    load_norm(loader, &transformer->final_norm, "decoder.norm", channels);

    Shape shape = load_floats(loader, &transformer->query_positions, "decoder.positions",
                              SHAPE(ARRAY_F32, 0, channels));
    transformer->n_queries = shape.dims[0];
    loader_require(loader, transformer->n_queries <= MAX_QUERIES, "the number of queries");
}
