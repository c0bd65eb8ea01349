/* What the lines of text in a picture offer as an answer. */
#pragma once

#include "ops/picture.h"

typedef struct {
    char *text;
    OasisBox box;
    double score;
    double height;     /* of its letters, as a share of the tallest that were read */
    gboolean is_stamp; /* a camera's burnt-in clock, or the label beside it */
} Passage;

/* Each line, and each pair of neighbours that look like one text. The array owns the texts. */
GArray *lines_offer(const GArray *lines, const OasisPicture *picture);

/* From 0 to 1. */
double lines_plate_likeness(const char *text);
