#include "record/masks/outline.h"

/* A part that is fewer pixels across gets less tolerance in proportion, since cutting corners takes
 * so much more of its area. */
#define FULL_TOLERANCE_SIDE 96.0

static inline gboolean is_inside(const Lattice *lattice, Vertex node)
{
    return lattice->values[node.x][node.y] > 0;
}

/* Where the field reaches zero between two neighbouring nodes, but on neither. */
static int crossing_along(const int *nodes, int count, int inside, int outside, float fraction)
{
    int from = nodes[inside], to = nodes[outside];
    if (outside == 0 || outside == count - 1)
        return outside ? to - 1 : to + 1; /* the box's side */
    int steps = (int)(fraction * (float)abs(to - from) + 0.5f);
    steps = CLAMP(steps, 1, abs(to - from) - 1);
    return to > from ? from + steps : from - steps;
}

static Vertex crossing(const Lattice *lattice, Vertex inside, Vertex outside)
{
    float value = lattice->values[inside.x][inside.y];
    float fraction = value / (value - lattice->values[outside.x][outside.y]);
    if (inside.x == outside.x)
        return (Vertex){lattice->xs[inside.x], crossing_along(lattice->ys, lattice->height,
                                                              inside.y, outside.y, fraction)};
    return (Vertex){crossing_along(lattice->xs, lattice->width, inside.x, outside.x, fraction),
                    lattice->ys[inside.y]};
}

typedef guint8 NodeFlags[MAX_NODES + 2][MAX_NODES + 2];

/* Walks with the object on its left, from the edge above `start`. Nodes that meet only at a corner
 * are joined, which keeps thin parts whole. */
static GArray *trace_ring(const Lattice *lattice, Vertex start, NodeFlags traced_above)
{
    GArray *ring = g_array_new(FALSE, FALSE, sizeof(Vertex));
    Vertex inside = start, outside = {start.x, start.y - 1};
    for (;;) {
        if (outside.y < inside.y) {
            if (traced_above[inside.x][inside.y])
                return ring;
            traced_above[inside.x][inside.y] = TRUE;
        }
        Vertex at = crossing(lattice, inside, outside);
        g_array_append_val(ring, at);

        Vertex ahead = {outside.y - inside.y, inside.x - outside.x};
        Vertex left = {inside.x + ahead.x, inside.y + ahead.y};
        Vertex right = {outside.x + ahead.x, outside.y + ahead.y};
        if (is_inside(lattice, right)) {
            inside = right;
        } else if (is_inside(lattice, left)) {
            inside = left;
            outside = right;
        } else {
            outside = left;
        }
    }
}

static int biggest_first(gconstpointer a, gconstpointer b)
{
    return polygon_double_area(*(GArray **)b) - polygon_double_area(*(GArray **)a);
}

/* Holes, and whatever lies in them, are left out. */
static GPtrArray *trace_outer_rings(const Lattice *lattice)
{
    GPtrArray *rings = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    NodeFlags traced_above = {{0}};
    gboolean has_hole = FALSE;
    for (int x = 1; x < lattice->width - 1; x++) {
        for (int y = 1; y < lattice->height - 1; y++) {
            if (!is_inside(lattice, (Vertex){x, y}) || is_inside(lattice, (Vertex){x, y - 1}) ||
                traced_above[x][y])
                continue;
            g_autoptr(GArray) ring = trace_ring(lattice, (Vertex){x, y}, traced_above);
            gboolean is_outer = polygon_double_area(ring) > 0;
            has_hole |= !is_outer;
            for (guint i = 0; is_outer && has_hole && i < rings->len; i++)
                is_outer = !polygon_contains(rings->pdata[i], lattice->xs[x], lattice->ys[y]);
            if (is_outer)
                g_ptr_array_add(rings, g_steal_pointer(&ring));
        }
    }
    return rings;
}

GPtrArray *outline_trace(const Lattice *lattice, double tolerance, int width, int height)
{
    double unit_width = (double)width / UNITS, unit_height = (double)height / UNITS;
    GPtrArray *rings = trace_outer_rings(lattice);
    for (guint i = 0; i < rings->len; i++) {
        g_autoptr(GArray) ring = rings->pdata[i];
        double side = sqrt(polygon_double_area(ring) * unit_width * unit_height / 2);
        rings->pdata[i] = polygon_simplify(ring, tolerance * MIN(side / FULL_TOLERANCE_SIDE, 1),
                                           unit_width, unit_height);
    }
    g_ptr_array_sort(rings, biggest_first);
    return rings;
}

gboolean outline_inner_point(const Lattice *lattice, const GArray *ring, Vertex *point)
{
    /* Steps to the nearest node that is off the object: from the top left, then from all sides. */
    NodeFlags depths = {{0}};
    for (int x = 1; x < lattice->width - 1; x++)
        for (int y = 1; y < lattice->height - 1; y++)
            if (is_inside(lattice, (Vertex){x, y}))
                depths[x][y] = 1 + MIN(depths[x - 1][y], depths[x][y - 1]);
    int deepest = 0;
    for (int x = lattice->width - 2; x > 0; x--) {
        for (int y = lattice->height - 2; y > 0; y--) {
            int depth = MIN(depths[x][y], 1 + MIN(depths[x + 1][y], depths[x][y + 1]));
            depths[x][y] = depth;
            if (depth > deepest && polygon_contains(ring, lattice->xs[x], lattice->ys[y])) {
                deepest = depth;
                *point = (Vertex){lattice->xs[x], lattice->ys[y]};
            }
        }
    }
    return deepest > 0;
}
