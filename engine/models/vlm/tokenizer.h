/* Byte-level BPE, as GPT-2 has it, with each digit on its own. */
#pragma once

#include "models/loader.h"
#include "models/packer.h"

typedef struct {
    gint32 left, right, joined, rank;
} Merge;

typedef struct {
    int size, n_merges, text_size;
    const char *text;     /* every token's bytes, one after another */
    const gint32 *starts; /* size + 1 places in `text`; special tokens are empty */
    const Merge *merges;  /* sorted by `left` and `right` */
    int of_byte[256];     /* -1 for the few bytes that the model lacks */
    GRegex *words;
} Tokenizer;

/* `published` is tokenizer.json. */
void tokenizer_pack(Packer *packer, JsonObject *published, int size);

/* The id of a special token in tokenizer.json, or -1. */
gint64 tokenizer_special(JsonObject *published, const char *content);

void tokenizer_load(Tokenizer *tokenizer, Loader *loader, int size);
gboolean tokenizer_start(Tokenizer *tokenizer); /* once loaded; FALSE if its tables are unsound */
void tokenizer_clear(Tokenizer *tokenizer);

/* Appends ints. Text never gives a special token, whatever it spells. */
void tokenizer_encode(const Tokenizer *tokenizer, const char *text, GArray *tokens);

void tokenizer_decode(const Tokenizer *tokenizer, int token, GString *text);
