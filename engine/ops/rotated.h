/* Linear layers in int8 that need no calibration.
 *
 * A large transformer has a few channels that dwarf the rest. Inputs and weights both pass through
 * a Hadamard rotation, which keeps their products and spreads each outlier over ROTATION channels.
 * Then one scale for each token is enough. A layer may also have a `balance`, which first shifts
 * some of each large channel from the inputs to the weights. */
#pragma once

#include "ops/convolution.h"
#include "ops/quantizer.h"
#include "ops/tokens.h"

/* What is done to a token on its way to a layer. */
typedef struct {
    enum {
        PASS_THROUGH,
        APPLY_NORM,
        APPLY_GELU,
        APPLY_SILU_GATE /* the input has the gates, then as many values */
    } kind;
    Norm norm;
    float epsilon;
} Activation;

/* Room for what tokens_rotate() gives. */
Tensor tensor_take_rotated(Arena *arena, int count, int channels);

/* The bytes that `layer` takes in linear(). They are put in `room`, which may be larger. */
Tensor tokens_rotate(const Compute *compute, const Dense *layer, const Activation *activation,
                     const Tensor *tokens, const Tensor *room);

/* `rows` is [outputs][depth]; `balance` may be NULL. The result's depth counts bytes, and is the
 * same on every CPU. */
QuantizedLayer quantize_rotated(const float *rows, const float *balance, int outputs, int depth,
                                WeightBits bits);
