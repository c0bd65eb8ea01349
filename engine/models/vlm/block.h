/* What the layers of the tower and of the decoder have in common. */
#pragma once

#include "models/loader.h"
#include "ops/rotated.h"

#define MAX_BLOCKS 64

/* The tower is bound by arithmetic. The decoder is bound by memory, and is the more sensitive. */
#define TOWER_BITS BITS_7
#define DECODER_BITS BITS_8

typedef struct {
    Activation attention_norm, mlp_norm;
    Dense queries_keys_values, attention_output, expand, contract;
} Block;

typedef struct {
    int n_blocks, channels;
    int heads, key_heads; /* each is ROTATION wide */
    int hidden;           /* the outputs of `expand` */
    Block blocks[MAX_BLOCKS];
    Activation final_norm;
} Stack;

/* A gated stack has RMS norms and SiLU gates; the other kind has layer norms and GELU. */
void stack_load(Stack *stack, Loader *loader, JsonObject *config, const char *name, gboolean gated);

/* Adds the results of attention, `mixed`, and then of the MLP, to `tokens`. `hidden` and `bytes`
 * are scratch. */
void block_finish(const Block *block, const Compute *compute, const Tensor *mixed,
                  const Tensor *tokens, const Tensor *hidden, const Tensor *bytes);

/* A whole number from 1 to `most`. The load fails, and it is 1, if the config has none. */
int config_number(Loader *loader, JsonObject *config, const char *name, int most);
