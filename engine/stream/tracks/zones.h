/* Named lines and polygons, on the whole stored picture. */
#pragma once

#include <oasis/oasis.h>

#define MAX_ZONES 256
#define MAX_ZONE_POINTS 256
#define MAX_ZONE_NAME 200
#define MAX_ZONES_SIZE (1 << 20)

typedef struct {
    char *name;
    OasisPoint *points;
    guint n_points; /* two make a line */
} Zone;

/* Of Zone; it owns their members. */
GArray *zones_new(void);

gboolean zone_equal(const Zone *a, const Zone *b);

/* How far `point` is from a zone's edge: positive inside a polygon, and on the left of a line as it
 * is seen from its first point. A line is taken to go on for ever. */
float zone_depth(const Zone *zone, OasisPoint point);

/* Whether a step from one side of a line to the other passes between its ends. */
gboolean zone_is_crossed(const Zone *line, OasisPoint from, OasisPoint to);
