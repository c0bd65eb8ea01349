#include "record/spelling.h"

#define COMPARED 40 /* bytes; longer than any valid word */

static int edit_distance(const char *a, const char *b)
{
    int length = (int)strnlen(b, COMPARED), row[COMPARED + 1];
    for (int j = 0; j <= length; j++)
        row[j] = j;
    for (int i = 0; i < COMPARED && a[i]; i++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= length; j++) {
            /* A changed letter counts as one dropped and one added, so "bike" is near "bicycle". */
            int changed = diagonal + 2 * (g_ascii_tolower(a[i]) != g_ascii_tolower(b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(changed, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

double spelling_difference(const char *a, const char *b)
{
    return edit_distance(a, b) / (double)MAX(strnlen(a, COMPARED) + strnlen(b, COMPARED), 1);
}

const char *nearest_word(const char *typed, const char *const *words)
{
    const char *nearest = NULL;
    double least = G_MAXDOUBLE;
    for (; *words; words++) {
        double share = spelling_difference(typed, *words);
        if (share < least) {
            least = share;
            nearest = *words;
        }
    }
    return nearest;
}
