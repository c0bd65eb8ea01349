/* What the words of one language mean to a form. */
#pragma once

#include "form/words.h"
#include "record/things.h"

typedef struct Lexicon Lexicon;

/* `language` is one that the options allow. */
Lexicon *lexicon_new(const char *language);
void lexicon_free(Lexicon *lexicon);

gboolean lexicon_is_english(const Lexicon *lexicon);

/* What the first of some words name, among the things that the detector knows. */
typedef struct {
    int length;           /* in words; 0 if they name none */
    const Thing *thing;   /* or NULL for a group, */
    guint traits;         /* which has one of these */
    const char *narrower; /* "woman", where the thing is only "person"; or NULL */
} Mention;

Mention lexicon_mention(const Lexicon *lexicon, Words words);

/* Whether word `index` only asks, and says nothing of what is asked about: "how many", "is
 * there", "in the picture". */
gboolean lexicon_is_filler(const Lexicon *lexicon, Words words, int index);

/* Without the fillers at either end. */
Words lexicon_trim(const Lexicon *lexicon, Words words);

/* Whether the words are plainly in this language, which is not English. */
gboolean lexicon_recognises(const Lexicon *lexicon, Words words);

/* A choice in English where the record's vocabulary has it, or else as it is; for g_free(). */
char *lexicon_english(const Lexicon *lexicon, Words words);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lexicon, lexicon_free)
