/* Our own linear head on the tower's features, for what has no box. Asking the language model about
 * these is slower, and it says yes far too often. */
#pragma once

#include "models/vlm/tower.h"

/* In the order of weights/training/vlm/scenery.py. */
typedef enum {
    SCENERY_NOTHING, /* a blank picture, or noise */
    SCENERY_OUTDOORS,
    SCENERY_NIGHT,
    SCENERY_SKY,
    SCENERY_ROAD,
    SCENERY_GRASS,
    SCENERY_WATER,
    SCENERY_SNOW,
    SCENERY_SAND,
    SCENERY_FLOOR,
    SCENERY_WALL,
    SCENERY_FENCE,
    SCENERY_BUILDINGS,
    SCENERY_TREES,
    SCENERY_MOUNTAINS,
    SCENERY_CROWD,
    N_SCENERY
} SceneryTrait;

typedef struct {
    float logits[N_SCENERY]; /* above 0 where a trait is to be believed */
} Scenery;

typedef struct {
    float *weights, *bias;
} SceneryHead;

/* `head` starts zeroed, and needs clearing even after a failure. */
gboolean scenery_head_load(SceneryHead *head, int channels, GError **error);
void scenery_head_clear(SceneryHead *head);

Scenery scenery_head_run(const SceneryHead *head, const Compute *compute, const Tensor *patches);
