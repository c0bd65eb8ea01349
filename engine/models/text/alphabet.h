/* The characters that the reader's classes stand for, and how they go together. */
#pragma once

#include "models/text/prior.h"

typedef struct {
    gunichar *characters; /* by class */
    int classes;
    Prior prior;
} Alphabet;

/* FALSE if `text` has a character that the reader does not know, or is too long. */
gboolean alphabet_spell(const Alphabet *alphabet, const char *text, Spelling *spelling);

/* UTF-8, for g_free(). */
char *alphabet_write(const Alphabet *alphabet, const Spelling *spelling);

static inline gboolean alphabet_is_alnum(const Alphabet *alphabet, int class)
{
    return g_unichar_isalnum(alphabet->characters[class]);
}
