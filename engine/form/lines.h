/* What the lines of text in a picture offer as an answer. */
#pragma once

#include "ops/picture.h"

typedef struct {
    char *text;
    OasisBox box;
    double score;
    double height;       /* of its letters, as a share of the picture's */
    gboolean is_stamp;   /* a camera's burnt-in clock, or the label beside it */
    gboolean is_at_edge; /* the very top or bottom */
} Passage;

/* Each line, and each pair of neighbours that look like one text. The array owns the texts. */
GArray *lines_offer(const GArray *lines, const OasisPicture *picture);

/* Finite, even of a score of 1. */
double lines_log_odds(double score);

/* Of what they say, in any order, and without a camera's stamp. */
guint lines_hash(const GArray *lines, const OasisPicture *picture);
