/* Ops on one token at a time. Channels come in blocks. */
#pragma once

#include "ops/tensor.h"

typedef struct {
    const float *gain, *bias;
} Norm;

/* byte = value * scale + offset, for each channel. */
typedef struct {
    const float *scale, *offset;
} ByteScale;

void layer_norm(const Compute *compute, const Norm *norm, const Tensor *tokens);

/* `addend` may be NULL. */
void tokens_to_bytes(const Compute *compute, const ByteScale *scale, const Tensor *tokens,
                     const Tensor *addend, const Tensor *bytes);

/* A linear layer that is too small or too delicate for int8. */
typedef struct {
    int inputs, outputs;  /* outputs in blocks */
    const float *weights; /* [inputs][outputs] */
    const float *bias;
} FloatDense;

void float_linear(const Compute *compute, const FloatDense *dense, gboolean relu,
                  const Tensor *input, const Tensor *output);
