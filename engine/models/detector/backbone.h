/* A ResNet of bottleneck blocks, in bytes throughout. */
#pragma once

#include "models/loader.h"
#include "models/packer.h"

#define BACKBONE_STAGES 4
#define BACKBONE_STRIDE 32
#define MAX_STAGE_BLOCKS 40

typedef struct {
    Dense reduce, spatial, expand; /* a stage's first `expand` includes the shortcut */
} Bottleneck;

typedef struct {
    ByteScale input;
    Dense stem;
    struct {
        int n_blocks, channels;
        ByteScale result;
        Bottleneck blocks[MAX_STAGE_BLOCKS];
    } stages[BACKBONE_STAGES];
} Backbone;

/* Few buffers, used again and again, so that they stay in the cache. The stem borrows the first
 * two streams. */
typedef struct {
    int width, height; /* multiples of BACKBONE_STRIDE */
    guint8 *input, *streams[BACKBONE_STAGES], *reduced, *mixed, *scratch;
} BackboneMemory;

/* Returns the name of the result's range, for g_free(). */
char *backbone_pack(Packer *packer);
void backbone_load(Backbone *backbone, Loader *loader);

void backbone_take_memory(const Backbone *backbone, const Compute *compute, BackboneMemory *memory,
                          Arena *arena);

/* Where the picture goes. */
Tensor backbone_input(const BackboneMemory *memory);
void backbone_run(const Backbone *backbone, const Compute *compute, const BackboneMemory *memory,
                  Tensor stages[BACKBONE_STAGES]);
