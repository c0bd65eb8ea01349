/* From each query's token to a name, a box and a calibrated score. */
#pragma once

#include "models/loader.h"
#include "models/packer.h"

#define BOX_LAYERS 3
#define DETECTOR_SCORES "detector/scores.safetensors"

typedef struct {
    FloatDense classes, box[BOX_LAYERS];
    int n_classes;       /* the logit after these means "nothing" */
    const char **labels; /* by class; NULL for one that the model never learnt */
    const char **names;  /* the others, ending with NULL */
    const float *score_weights;
} Heads;

typedef struct {
    Tensor logits, box[BOX_LAYERS];
} HeadsMemory;

void heads_pack(Packer *packer, JsonObject *config);
void heads_load(Heads *heads, Loader *loader, JsonObject *config, int channels);
void heads_clear(Heads *heads);

void heads_take_memory(const Heads *heads, int queries, HeadsMemory *memory, Arena *arena);
void heads_run(const Heads *heads, const Compute *compute, const HeadsMemory *memory,
               const Tensor *tokens);

/* Adds `bonus` to the logits of `names`, which may be NULL. */
void heads_favour(const Heads *heads, const HeadsMemory *memory, const char *const *names,
                  float bonus);

/* Detections, best first. */
GArray *heads_read(const Heads *heads, const HeadsMemory *memory);
