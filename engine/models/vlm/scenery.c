#include "models/vlm/scenery.h"

#include "store/safetensors.h"

#include <math.h>

#define CELLS 8 /* a side */

G_STATIC_ASSERT(N_SCENERY % BLOCK == 0);

gboolean scenery_head_load(SceneryHead *head, int channels, GError **error)
{
    g_autoptr(Safetensors) file = safetensors_open_built_in("vlm/scenery.safetensors", error);
    if (file)
        head->weights =
            safetensors_read(file, "weights", &SHAPE(ARRAY_F32, channels, N_SCENERY), error);
    if (head->weights)
        head->bias = safetensors_read(file, "bias", &SHAPE(ARRAY_F32, N_SCENERY), error);
    return head->bias != NULL;
}

void scenery_head_clear(SceneryHead *head)
{
    g_clear_pointer(&head->weights, g_free);
    g_clear_pointer(&head->bias, g_free);
}

Scenery scenery_head_run(const SceneryHead *head, const Compute *compute, const Tensor *patches)
{
    int side = patches->width, count = side * side;
    g_autofree float *logits = g_new0(float, count *N_SCENERY);
    Tensor tokens = *patches;
    tokens.width = count;
    tokens.height = 1;
    float_linear(
        compute, &(FloatDense){patches->channels, N_SCENERY, head->weights, head->bias}, FALSE,
        &tokens,
        &(Tensor){(guint8 *)logits, count, 1, N_SCENERY, sizeof(Scenery), .is_float = TRUE});

    /* The mean within each cell, then a soft maximum over the cells. */
    Scenery scenery;
    for (int trait = 0; trait < N_SCENERY; trait++) {
        double cells[CELLS * CELLS] = {0}, total = 0;
        for (int patch = 0; patch < count; patch++)
            cells[patch / side * CELLS / side * CELLS + patch % side * CELLS / side] +=
                logits[patch * N_SCENERY + trait];
        for (int cell = 0; cell < CELLS * CELLS; cell++)
            total += exp(cells[cell] * CELLS * CELLS / count);
        scenery.logits[trait] = (float)log(total / (CELLS * CELLS));
    }
    return scenery;
}
