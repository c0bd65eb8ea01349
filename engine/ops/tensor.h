/* What every op works on and with. */
#pragma once

#include "kernels/kernels.h"
#include "runtime/arena.h"
#include "runtime/team.h"

#define MAX_CHANNELS 16384

/* A view of pixels, or of tokens in a single row, with their channels side by side. */
typedef struct {
    guint8 *data;
    int width, height, channels;
    ptrdiff_t pixel_step, row_step; /* bytes */
    gboolean is_float;
    float *steps; /* NULL, or for each token what one unit of its bytes stands for */
} Tensor;

typedef struct {
    Team *team;
    const Kernels *kernels;
    /* If set, it is shown the result of each stage of a model, for comparing with a reference. */
    void (*observer)(const char *stage, int index, const Tensor *result, gpointer data);
    gpointer observer_data;
} Compute;

static inline void observe(const Compute *compute, const char *stage, int index,
                           const Tensor *result)
{
    if (compute->observer)
        compute->observer(stage, index, result, compute->observer_data);
}

/* Bytes, with a margin of `border` pixels all round for windows to reach into. */
gsize tensor_bytes_size(int width, int height, int channels, int border);
Tensor tensor_bytes(guint8 *memory, int width, int height, int channels, int border);

/* `pixel` has one value per channel; NULL means zeros. */
void tensor_fill_border(const Tensor *tensor, int border, const guint8 *pixel);

/* A row of `count` tokens in new memory from `arena`. */
Tensor tensor_take_tokens(Arena *arena, int count, int channels, gboolean is_float);

/* The first `count` tokens. */
static inline Tensor tensor_head(Tensor tokens, int count)
{
    tokens.width = count;
    return tokens;
}

/* `count` tokens from `first` on. */
static inline Tensor tensor_slice(Tensor tokens, int first, int count)
{
    tokens.data += first * tokens.pixel_step;
    tokens.steps = tokens.steps ? tokens.steps + first : NULL;
    return tensor_head(tokens, count);
}

static inline gpointer tensor_at(const Tensor *tensor, int x, int y)
{
    return tensor->data + y * tensor->row_step + x * tensor->pixel_step;
}

static inline ptrdiff_t tensor_float_step(const Tensor *tensor)
{
    return tensor->pixel_step / (ptrdiff_t)sizeof(float);
}
