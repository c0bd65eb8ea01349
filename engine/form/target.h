/* What a wording asks the detector to look for. */
#pragma once

#include "form/lexicon.h"

typedef enum {
    SIDE_ANY,
    SIDE_LEFT,
    SIDE_RIGHT
} Side;

typedef struct {
    GPtrArray *names;   /* the detector's; NULL if it cannot help */
    const char *colour; /* or NULL */
    Side side;
    char *check;        /* a question that each must also pass, in close-up; or NULL */
    gboolean must_fail; /* that question, as for "people without helmets" */

    /* What makes a boolean true: so many or more, or if `negated` fewer. */
    int least;
    gboolean is_exact; /* and no more */
    gboolean negated;
    gboolean needs_all; /* "a cat and a dog" */
} Target;

/* Qualifiers such as "red" or "wearing helmets" are understood in English only. */
Target target_parse(const Lexicon *lexicon, Words words);
void target_clear(Target *target);

static inline gboolean target_is_plain(const Target *target)
{
    return target->names && !target->colour && !target->side && !target->check;
}

gboolean target_names(const Target *target, const char *name);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Target, target_clear)
