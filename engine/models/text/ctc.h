/* From the reader's probabilities to text (Graves et al., 2006). Class 0 is the blank. */
#pragma once

#include <glib.h>

#define CLASS_SPACE 1
#define MAX_SPELLING 512
#define MAX_FRAMES 2048

typedef struct {
    guint8 classes[MAX_SPELLING];
    int length;
} Spelling;

/* The reader's output for one strip. */
typedef struct {
    float *values; /* [count][step] */
    int count, step, classes;
} Frames;

/* Turns logits into probabilities, in place. `path` gets the best class of each frame. */
void ctc_best_path(const Frames *frames, guint8 *path);

/* Merges repeats, and drops blanks and stray spaces. */
void ctc_spell(const guint8 *path, int count, Spelling *spelling);

/* The natural logarithm of the probability of `spelling`, summed over all ways to align it. Spaces
 * at either end are not held against it. */
float ctc_log_likelihood(const Frames *frames, const Spelling *spelling);
