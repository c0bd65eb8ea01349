/* A name, a description or a choice, as a row of words. */
#pragma once

#include <glib.h>

/* In lower case, parted at punctuation, underscores and the humps of camelCase. */
GStrv words_split(const char *text);

/* A run of those words. It borrows them. */
typedef struct {
    char **at;
    int count;
} Words;

static inline Words words_all(GStrv split)
{
    return (Words){split, (int)g_strv_length(split)};
}

static inline Words words_first(Words words, int count)
{
    return (Words){words.at, CLAMP(count, 0, words.count)};
}

static inline Words words_after(Words words, int count)
{
    count = CLAMP(count, 0, words.count);
    return (Words){words.at + count, words.count - count};
}

/* "" beyond either end. */
static inline const char *word_at(Words words, int index)
{
    return index >= 0 && index < words.count ? words.at[index] : "";
}

static inline const char *word_last(Words words)
{
    return word_at(words, words.count - 1);
}

/* A list has words in ASCII, parted by spaces. Accents of `word` are ignored. */
gboolean word_in(const char *word, const char *list);

/* The index of the first that is in `list`, or -1. */
int words_find(Words words, const char *list);

/* With spaces between, for g_free(). */
char *words_join(Words words);

/* The same without accents, which people often leave out. */
char *words_key(Words words);
