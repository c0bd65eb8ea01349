/* A field, sampled for tracing and measuring.
 *
 * Nodes lie on whole units, at least two apart, so an outline can pass between any two on a whole
 * unit as well. Nothing is rounded afterwards, and so outlines cannot come to cross. */
#pragma once

#include "record/masks/field.h"

#define MAX_NODES 96 /* a side; three for each cell of the grid that is in the box */

/* With a ring of nodes that lie just outside the box and are not on the object. */
typedef struct {
    int width, height;
    int xs[MAX_NODES + 2], ys[MAX_NODES + 2];
    float values[MAX_NODES + 2][MAX_NODES + 2]; /* [x][y] */
} Lattice;

void lattice_sample(Lattice *lattice, const MaskField *fields, int count, int object);
