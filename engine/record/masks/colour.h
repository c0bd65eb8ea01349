#pragma once

#include "ops/tensor.h"

/* FALSE for grey pictures, and for those of one tint, as infrared cameras give. Pixels are R, G, B
 * and a spare byte. */
gboolean colour_is_present(const Tensor *picture);

#define N_COLOURS 11

typedef struct {
    gboolean skips_skin;
    int skipped;
    int votes[N_COLOURS];
} ColourPoll;

void colour_poll_add(ColourPoll *poll, const guint8 *rgb);

/* One of the eleven basic colour words, or NULL when none prevails. */
const char *colour_poll_winner(const ColourPoll *poll);
