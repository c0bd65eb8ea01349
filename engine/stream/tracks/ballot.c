#include "stream/tracks/ballot.h"

#include <string.h>

void ballot_cast(Ballot *ballot, const char *word, float weight, float kept)
{
    auto entries = ballot->entries;
    int at = 0;
    while (at < BALLOT_SIZE - 1 && g_strcmp0(entries[at].word, word) != 0)
        at++;
    if (g_strcmp0(entries[at].word, word) != 0) {
        g_free(entries[at].word);
        entries[at].word = g_strdup(word);
        entries[at].weight = 0;
    }
    for (int i = 0; i < BALLOT_SIZE; i++)
        entries[i].weight *= kept;
    entries[at].weight += weight + G_MINFLOAT;
    for (; at > 0 && entries[at].weight > entries[at - 1].weight; at--) {
        auto passed = entries[at - 1];
        entries[at - 1] = entries[at];
        entries[at] = passed;
    }
}

float ballot_share(const Ballot *ballot, const char *word)
{
    float own = 0, total = G_MINFLOAT;
    for (int i = 0; i < BALLOT_SIZE; i++) {
        own += g_strcmp0(ballot->entries[i].word, word) == 0 ? ballot->entries[i].weight : 0;
        total += ballot->entries[i].weight;
    }
    return own / total;
}

void ballot_clear(Ballot *ballot)
{
    for (int i = 0; i < BALLOT_SIZE; i++)
        g_free(ballot->entries[i].word);
    *ballot = (Ballot){0};
}
