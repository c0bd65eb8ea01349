/* The vision tower (SigLIP) and the connector: a picture in, the decoder's picture tokens out. */
#pragma once

#include "models/vlm/block.h"
#include "ops/picture.h"

typedef struct {
    Stack stack;
    int patch, side; /* pixels to a patch, and patches to the picture's side */
    int shuffle;     /* the side of the squares of patches that become one token */
    Dense patches, connector;
    const float *positions;
    Arena activations, resize_scratch;
} Tower;

/* It lasts until the next run. */
typedef struct {
    Tensor picture; /* R, G, B and 0 */
    Tensor patches; /* floats, laid out as the picture is */
    Tensor tokens;  /* floats, in one row */
} TowerResult;

void tower_load(Tower *tower, Loader *loader, JsonObject *config, int token_channels);
void tower_clear(Tower *tower);

gboolean tower_run(Tower *tower, const Compute *compute, const OasisPicture *picture,
                   TowerResult *result, GError **error);
