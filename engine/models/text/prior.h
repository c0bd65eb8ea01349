/* How much a spelling looks like writing, from which letter follows which three in the seven
 * languages. It knows no words, and a code such as a number plate costs it only a fixed amount. */
#pragma once

#include "models/text/ctc.h"

typedef struct {
    guint8 *costs;    /* weights/training/text/letters.py makes both */
    guint8 *symbols;  /* by class */
    guint8 *capitals; /* by class: 1 for a capital letter */
} Prior;

/* `prior` starts zeroed, and needs clearing even after a failure. */
gboolean prior_load(Prior *prior, int classes, GError **error);
void prior_clear(Prior *prior);

/* To be added to a log likelihood. It is about 0 for ordinary words of any length. */
float prior_of(const Prior *prior, const Spelling *spelling);
