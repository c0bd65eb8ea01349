/* A vote over frames on a word, in which recent votes count for more. */
#pragma once

#include <glib.h>

#define BALLOT_SIZE 4

/* Starts zeroed. The first entry leads. */
typedef struct {
    struct {
        char *word;
        float weight;
    } entries[BALLOT_SIZE];
} Ballot;

/* Earlier votes keep the share `kept` of their weight. The word is copied, and may be NULL. */
void ballot_cast(Ballot *ballot, const char *word, float weight, float kept);

/* The share of the weight that `word` has. */
float ballot_share(const Ballot *ballot, const char *word);

static inline const char *ballot_winner(const Ballot *ballot)
{
    return ballot->entries[0].word;
}

void ballot_clear(Ballot *ballot);
