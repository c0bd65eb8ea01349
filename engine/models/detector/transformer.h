/* DETR's encoder and decoder. Linear layers take bytes; sums, norms and softmax stay in float. */
#pragma once

#include "models/loader.h"
#include "models/packer.h"

#define MAX_LAYERS 24

typedef struct {
    ByteScale
        placed; /* tokens plus positions: the input of queries, and of keys in self-attention */
    ByteScale plain; /* the input of values in self-attention */
    ByteScale mixed;
    Dense query, key, value, output;
    Norm norm;
} AttentionBlock;

typedef struct {
    ByteScale input;
    Dense up, down;
    Norm norm;
} FeedForward;

typedef struct {
    AttentionBlock self, cross; /* the encoder has no `cross` */
    FeedForward feed_forward;
} Layer;

typedef struct {
    int n_layers, heads;
    Layer layers[MAX_LAYERS];
} LayerStack;

typedef struct {
    int channels, hidden_channels, n_queries;
    Dense projection;
    LayerStack encoder, decoder;
    ByteScale memory_placed, memory_plain;
    const float *query_positions;
    const float *decoder_start; /* what the first self-attention gives, since its input is zero */
    Norm final_norm;
} Transformer;

typedef struct {
    int width, height; /* of the backbone's result */
    Tensor tokens, positions, queries, keys, values;
    Tensor placed, plain, mixed, hidden, memory_placed, memory_plain; /* bytes */
    float *scratch;
} TransformerMemory;

void transformer_pack(Packer *packer, JsonObject *config, const char *input_range);
void transformer_load(Transformer *transformer, Loader *loader, JsonObject *config,
                      int input_channels);

void transformer_take_memory(const Transformer *transformer, const Compute *compute,
                             TransformerMemory *memory, Arena *arena);

/* Gives a token for each query. */
Tensor transformer_run(const Transformer *transformer, const Compute *compute,
                       const TransformerMemory *memory, const Tensor *features);
