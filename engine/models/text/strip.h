/* Strips: lines of text straightened and scaled to the reader's height. */
#pragma once

#include "models/text/curve.h"
#include "models/text/pyramid.h"

#define STRIP_HEIGHT 24
#define FRAME_WIDTH 4 /* the reader gives one set of probabilities for this many columns */

/* One way to cut a line out. */
typedef struct {
    const Curve *curve;
    float margin; /* above and below the letters, in heights */
    float ends;   /* before and after them */
    float stretch;
} Cut;

int strip_frames(const Cut *cut);

/* `strip` has one channel, and is as wide as strip_frames() says. It gets a standard contrast with
 * the ink brighter than the edges, and no zeros, which mean the gap between strips. */
void strip_cut(const Pyramid *pyramid, const Cut *cut, const Tensor *strip);
