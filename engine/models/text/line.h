/* What may be a line of text: how such candidates are formed, scored, thinned out and ordered. */
#pragma once

#include "models/text/choice.h"
#include "models/text/curve.h"

#define MAX_VIEWS 3

typedef struct {
    const Curve *views[MAX_VIEWS]; /* the line as different levels found it, the best first */
    int n_views;
    Reading reading;
    float score;
    float across, down; /* its middle, on the axes of the picture's writing */
} Line;

/* Sorts `curves`, and fills `lines` with the most promising. These point into `curves`. */
void lines_gather(GArray *curves, GArray *lines);

/* The chance that the line is text and is read mostly right. It has the record's three decimals,
 * so that `text_conf` set to a score keeps that line. */
float line_score(const Line *line);

void lines_keep_best(GArray *lines, float min_score, guint max_lines);

/* Of lines that overlap, keeps the one that reads best, if its score is `enough` to displace. */
void lines_drop_overlaps(GArray *lines, float enough);

/* Rows from the top down, and from left to right within a row. */
void lines_sort_for_reading(GArray *lines);
