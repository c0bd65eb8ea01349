/* Chooses what a line says, from the reader's output for one or more cuts of it. */
#pragma once

#include "models/text/alphabet.h"

#define MAX_CUTS 8

typedef struct {
    GArray *spellings; /* of Spelling: each keyword in lower, upper and title case */
    float bonus;       /* what a keyword may lose in log likelihood and still be chosen */
} Keywords;

/* `words` may be NULL. Those that the reader could never spell are left out. */
Keywords keywords_spell(const Alphabet *alphabet, const char *const *words, float bonus);
void keywords_clear(Keywords *keywords);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Keywords, keywords_clear)

typedef struct {
    Spelling spelling;
    int letters;          /* and digits */
    float log_likelihood; /* of the best spelling, before any keyword replaced part of it */
    int widest_gap;       /* frames between two characters, in the first cut */
} Reading;

/* `cuts` hold logits, and are overwritten. */
void choose_reading(const Alphabet *alphabet, const Keywords *keywords, const Frames *cuts,
                    int n_cuts, Reading *reading);
