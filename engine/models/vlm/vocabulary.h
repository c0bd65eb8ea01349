/* The decoder's two tables with a row for each token: embeddings in, and logits out.
 *
 * Logits would be a fifth of all that decoding reads from memory. So a copy in 4 bits picks a
 * shortlist, and only that is scored in 8. */
#pragma once

#include "models/loader.h"

#define SHORTLIST 32

typedef struct {
    const gint8 *weights; /* rotated */
    const float *scale;
} Rows;

typedef struct {
    int size, channels;
    Rows embeddings, exact;
    Dense rough;
} Vocabulary;

typedef struct {
    int token;
    float logit;
} Candidate;

typedef struct {
    Candidate best[SHORTLIST]; /* likeliest first */
    float log_total;           /* of their exponentials, which stand for all */
} Prediction;

void vocabulary_load(Vocabulary *vocabulary, Loader *loader, int channels);

void vocabulary_embed(const Vocabulary *vocabulary, const Kernels *kernels, int token, float *out);

/* Here `states` are the decoder's results, as tokens_rotate() gives them. */
float vocabulary_logit(const Vocabulary *vocabulary, const Tensor *states, int state, int token);

/* One prediction for each state. `logits` is scratch, with as many tokens. */
void vocabulary_predict(const Vocabulary *vocabulary, const Compute *compute, const Tensor *states,
                        const Tensor *logits, Prediction *predictions);
