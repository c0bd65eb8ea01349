#pragma once

#include "record/masks/lattice.h"
#include "record/masks/polygon.h"

/* The outer rings of the lattice's parts, biggest first, simplified. `tolerance` is in pixels of a
 * picture of `width` by `height`. */
GPtrArray *outline_trace(const Lattice *lattice, double tolerance, int width, int height);

/* The node within `ring` that is deepest in the object. FALSE if there is none. */
gboolean outline_inner_point(const Lattice *lattice, const GArray *ring, Vertex *point);
