/* The language model (Llama). Its cache is a tree of tokens, each in a slot and attending to its
 * ancestors. Any number of prompts then run as one batch, and what they share runs once. */
#pragma once

#include "models/vlm/block.h"
#include "models/vlm/vocabulary.h"

#define MAX_SLOTS 768
#define NO_SLOT (-1)

/* Stands for row `index` of the decoder's `picture`. */
#define PICTURE_TOKEN(index) (-1 - (index))

typedef struct {
    int token, parent, position;
} Slot;

typedef struct {
    Stack stack;
    Vocabulary vocabulary;
    int rope_base;
    Tensor picture;

    Slot slots[MAX_SLOTS];
    int n_slots, n_run; /* the slots from `n_run` on are still to be run */

    Arena memory;
    float *cache;  /* [block][key head][keys, then values][slot][ROTATION] */
    float *turns;  /* [position][cosines, then sines] */
    Tensor states; /* each slot's result */
    Tensor tokens, inputs, mixed, hidden, bytes, logits; /* for a batch */
} Decoder;

void decoder_load(Decoder *decoder, Loader *loader, JsonObject *config);
gboolean decoder_start(Decoder *decoder, GError **error); /* once the loader has finished */
void decoder_clear(Decoder *decoder);

/* The slot of `token` after `parent`, which is added if need be. There must be room. */
int decoder_follow(Decoder *decoder, int parent, int token);

/* Forgets all but the first `count` slots. */
void decoder_keep(Decoder *decoder, int count);

/* Runs the slots that were added. */
gboolean decoder_run(Decoder *decoder, const Compute *compute, GError **error);

/* What may follow each of `slots`, which have been run. */
gboolean decoder_predict(Decoder *decoder, const Compute *compute, const int *slots, int count,
                         Prediction *predictions, GError **error);

static inline float decoder_logit(const Decoder *decoder, int slot, int token)
{
    return vocabulary_logit(&decoder->vocabulary, &decoder->states, slot, token);
}
