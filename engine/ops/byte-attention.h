/* Self-attention in int8, for many tokens. Each head's keys and values become the weights of two
 * linear layers. Heads are ROTATION wide, and tokens come in multiples of SOFTMAX_SPAN. */
#pragma once

#include "ops/convolution.h"

#define MAX_HEADS 64

typedef struct {
    int tokens, heads;
    Dense keys[MAX_HEADS], values[MAX_HEADS];
    float *scratch;
} ByteAttention;

/* `tokens` and `heads` must be set. */
void byte_attention_take_memory(ByteAttention *attention, const Compute *compute, Arena *arena);

/* A token of `inputs` has its queries, keys and values, in floats. */
void byte_attend(const Compute *compute, ByteAttention *attention, const Tensor *inputs,
                 const Tensor *output);
