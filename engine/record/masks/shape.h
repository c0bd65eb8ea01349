/* Words for a mask's geometry. */
#pragma once

#include "record/masks/lattice.h"

typedef struct {
    const char *size, *shape;
} ShapeWords;

/* `picture` gives the proportions, and which way is up. Both are NULL for an empty lattice. */
ShapeWords shape_describe(const Lattice *lattice, const OasisPicture *picture);
