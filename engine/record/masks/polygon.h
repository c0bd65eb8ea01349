/* Rings: arrays of Vertex, whose last joins the first. */
#pragma once

#include <glib.h>

typedef struct {
    int x, y; /* units */
} Vertex;

/* Twice the area; positive when the ring runs anticlockwise as it is seen, with y down. */
int polygon_double_area(const GArray *ring);

gboolean polygon_contains(const GArray *ring, double x, double y);

/* From the nearest vertex of either ring to the other; 0 if one lies within it. */
double polygon_gap(const GArray *a, const GArray *b, double unit_width, double unit_height);

/* Fewer of the vertices of a simple, anticlockwise ring, which stays so. None that is dropped is
 * further from the result than `tolerance`, where a unit is `unit_width` by `unit_height`. The
 * result starts at the top. */
GArray *polygon_simplify(const GArray *ring, double tolerance, double unit_width,
                         double unit_height);

/* One ring that fills as all of `rings` do, by way of bridges of no width. */
GArray *polygon_merge(const GPtrArray *rings);
