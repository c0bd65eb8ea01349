#pragma once

#include "ops/tokens.h"

typedef struct {
    Tensor queries, keys, values; /* floats; each head's channels come in blocks */
    int heads;
    float *scratch;
} Attention;

/* Bytes of scratch memory that attend() needs. */
gsize attention_scratch_size(const Compute *compute, int keys, int head_channels);

/* softmax(Q K' / sqrt(head channels)) V for each head, as bytes for the layer that follows. */
void attend(const Compute *compute, const Attention *attention, const ByteScale *scale,
            const Tensor *output);
