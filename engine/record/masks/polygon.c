#include "record/masks/polygon.h"

#include <math.h>

#define RETRIES 5

static inline Vertex vertex(const GArray *ring, guint i)
{
    return g_array_index(ring, Vertex, i < ring->len ? i : i - ring->len);
}

static inline int cross(Vertex origin, Vertex a, Vertex b)
{
    return (a.x - origin.x) * (b.y - origin.y) - (a.y - origin.y) * (b.x - origin.x);
}

int polygon_double_area(const GArray *ring)
{
    gint64 sum = 0;
    for (guint i = 0; i < ring->len; i++)
        sum -= cross((Vertex){0, 0}, vertex(ring, i), vertex(ring, i + 1));
    return (int)sum;
}

gboolean polygon_contains(const GArray *ring, double x, double y)
{
    gboolean inside = FALSE;
    for (guint i = 0; i < ring->len; i++) {
        Vertex a = vertex(ring, i), b = vertex(ring, i + 1);
        if ((a.y > y) != (b.y > y) && x < a.x + (y - a.y) * (b.x - a.x) / (b.y - a.y))
            inside = !inside;
    }
    return inside;
}

/* Touching counts. */
static gboolean segments_meet(Vertex a, Vertex b, Vertex c, Vertex d)
{
    return MAX(a.x, b.x) >= MIN(c.x, d.x) && MAX(c.x, d.x) >= MIN(a.x, b.x) &&
           MAX(a.y, b.y) >= MIN(c.y, d.y) && MAX(c.y, d.y) >= MIN(a.y, b.y) &&
           (gint64)cross(a, b, c) * cross(a, b, d) <= 0 &&
           (gint64)cross(c, d, a) * cross(c, d, b) <= 0;
}

static gboolean is_simple(const GArray *ring)
{
    for (guint i = 0; i < ring->len; i++)
        for (guint j = i + 2; j < ring->len - (i == 0); j++)
            if (segments_meet(vertex(ring, i), vertex(ring, i + 1), vertex(ring, j),
                              vertex(ring, j + 1)))
                return FALSE;
    return TRUE;
}

typedef struct {
    const GArray *ring;
    double tolerance, unit_width, unit_height;
} Simplifying;

static double squared_distance(const Simplifying *job, Vertex point, Vertex a, Vertex b)
{
    double x = (point.x - a.x) * job->unit_width, y = (point.y - a.y) * job->unit_height;
    double across = (b.x - a.x) * job->unit_width, down = (b.y - a.y) * job->unit_height;
    double length = across * across + down * down, along = x * across + y * down;
    if (along <= 0)
        return x * x + y * y;
    if (along >= length)
        return (x - across) * (x - across) + (y - down) * (y - down);
    double aside = cross(a, b, point) * job->unit_width * job->unit_height;
    return aside * aside / length;
}

static double squared_gap(const Simplifying *scale, const GArray *points, const GArray *ring)
{
    double least = G_MAXDOUBLE;
    for (guint i = 0; i < points->len && least > 0; i++) {
        Vertex point = vertex(points, i);
        if (polygon_contains(ring, point.x, point.y))
            return 0;
        for (guint j = 0; j < ring->len; j++)
            least =
                fmin(least, squared_distance(scale, point, vertex(ring, j), vertex(ring, j + 1)));
    }
    return least;
}

double polygon_gap(const GArray *a, const GArray *b, double unit_width, double unit_height)
{
    Simplifying scale = {.unit_width = unit_width, .unit_height = unit_height};
    return sqrt(fmin(squared_gap(&scale, a, b), squared_gap(&scale, b, a)));
}

/* Douglas and Peucker's, with the ends that are still to be reached on a stack. */
static GArray *simplify_from(const Simplifying *job, guint start)
{
    const GArray *ring = job->ring;
    GArray *kept = g_array_new(FALSE, FALSE, sizeof(Vertex));
    g_autofree guint *ends = g_new(guint, ring->len + 1);
    guint depth = 0, from = start;
    ends[depth++] = start + ring->len;
    while (depth) {
        guint to = ends[depth - 1], furthest = 0;
        Vertex a = vertex(ring, from), b = vertex(ring, to);
        double most = job->tolerance * job->tolerance;
        for (guint i = from + 1; i < to; i++) {
            double distance = squared_distance(job, vertex(ring, i), a, b);
            if (distance > most) {
                most = distance;
                furthest = i;
            }
        }
        if (furthest) {
            ends[depth++] = furthest;
        } else {
            g_array_append_val(kept, a);
            from = ends[--depth];
        }
    }
    return kept;
}

GArray *polygon_simplify(const GArray *ring, double tolerance, double unit_width,
                         double unit_height)
{
    guint top = 0;
    for (guint i = 1; i < ring->len; i++) {
        Vertex best = vertex(ring, top), other = vertex(ring, i);
        top = other.y < best.y || (other.y == best.y && other.x < best.x) ? i : top;
    }
    Simplifying job = {ring, tolerance, unit_width, unit_height};
    for (int retry = 0; retry < RETRIES; retry++, job.tolerance /= 2) {
        g_autoptr(GArray) simpler = simplify_from(&job, top);
        if (polygon_double_area(simpler) > 0 && is_simple(simpler))
            return g_steal_pointer(&simpler);
    }
    job.tolerance = 0; /* drops only what lies on a straight line */
    return simplify_from(&job, top);
}

/* Goes from the nearest vertex of `merged` over to `ring`, round it, and back. */
static void splice(GArray *merged, const GArray *ring)
{
    guint near_merged = 0, near_ring = 0;
    int least = G_MAXINT;
    for (guint i = 1; i < merged->len; i++) { /* the first must not come again */
        for (guint j = 0; j < ring->len; j++) {
            int x = vertex(merged, i).x - vertex(ring, j).x,
                y = vertex(merged, i).y - vertex(ring, j).y;
            if (x * x + y * y < least) {
                least = x * x + y * y;
                near_merged = i;
                near_ring = j;
            }
        }
    }
    g_autofree Vertex *detour = g_new(Vertex, ring->len + 2);
    detour[0] = vertex(merged, near_merged);
    for (guint j = 0; j <= ring->len; j++)
        detour[j + 1] = vertex(ring, near_ring + j);
    g_array_insert_vals(merged, near_merged, detour, ring->len + 2);
}

GArray *polygon_merge(const GPtrArray *rings)
{
    guint highest = 0;
    for (guint i = 1; i < rings->len; i++)
        highest = vertex(rings->pdata[i], 0).y < vertex(rings->pdata[highest], 0).y ? i : highest;
    GArray *merged = g_array_copy(rings->pdata[highest]);
    for (guint i = 0; i < rings->len; i++)
        if (i != highest)
            splice(merged, rings->pdata[i]);
    return merged;
}
