/* From a field's name or description, however it is put, to an English question. */
#pragma once

#include "form/words.h"

typedef struct {
    char *question;
    char *opening; /* how a sentence that answers it begins */
    char *subject; /* what must be in sight for it to have an answer; or NULL */
    char *topic;   /* the same, even where it is as abstract as "weather"; or NULL */
} Wording;

/* Each takes the text as it was written, and its words. */
/* What a boolean turns on: without a lead such as "true if", or a closing "or not". */
Words wording_condition(const char *text, Words words);

/* The opposite of a denial such as "no smoke", which the language model would misread; or NULL. */
char *wording_affirm(const char *text, Words words);

Wording wording_of_boolean(const char *text, Words words);
Wording wording_of_choice(const char *text, Words words, gboolean among_states);
Wording wording_of_count(const char *text, Words words);
Wording wording_of_text(const char *text, Words words);
void wording_clear(Wording *wording);

/* "Is there a gate in the image?", for g_free(). */
char *wording_ask_for(const char *noun);

/* Whether an integer field counts things, rather than asks for an age or a speed limit. */
gboolean wording_counts(Words words);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Wording, wording_clear)
