#include "stream/tracks/zones.h"

#include <math.h>

static void zone_clear(gpointer data)
{
    Zone *zone = data;
    g_free(zone->name);
    g_free(zone->points);
}

GArray *zones_new(void)
{
    GArray *zones = g_array_new(FALSE, FALSE, sizeof(Zone));
    g_array_set_clear_func(zones, zone_clear);
    return zones;
}

gboolean zone_equal(const Zone *a, const Zone *b)
{
    gboolean is_equal = a->n_points == b->n_points && g_str_equal(a->name, b->name);
    for (guint i = 0; is_equal && i < a->n_points; i++)
        is_equal = a->points[i].x == b->points[i].x && a->points[i].y == b->points[i].y;
    return is_equal;
}

/* Positive if `point` is on the left of the way from `a` to `b`, with y down. */
static float leftness(OasisPoint a, OasisPoint b, OasisPoint point)
{
    return (b.y - a.y) * (point.x - a.x) - (b.x - a.x) * (point.y - a.y);
}

static float distance_to_edge(OasisPoint a, OasisPoint b, OasisPoint point)
{
    float x = b.x - a.x, y = b.y - a.y;
    float along = ((point.x - a.x) * x + (point.y - a.y) * y) / (x * x + y * y + G_MINFLOAT);
    along = CLAMP(along, 0, 1);
    return hypotf(a.x + along * x - point.x, a.y + along * y - point.y);
}

/* An edge that runs along the picture's border is no way out, so nothing is near to it. */
static gboolean is_on_border(OasisPoint a, OasisPoint b)
{
    return (a.x == b.x && (a.x == 0 || a.x == 1)) || (a.y == b.y && (a.y == 0 || a.y == 1));
}

float zone_depth(const Zone *zone, OasisPoint point)
{
    const OasisPoint *points = zone->points;
    if (zone->n_points == 2)
        return leftness(points[0], points[1], point) /
               hypotf(points[1].x - points[0].x, points[1].y - points[0].y);

    const float inset = 1e-4f; /* or a foot on the picture's border would be outside */
    point = (OasisPoint){CLAMP(point.x, inset, 1 - inset), CLAMP(point.y, inset, 1 - inset)};
    gboolean is_inside = FALSE;
    float nearest = 1;
    for (guint i = 0; i < zone->n_points; i++) {
        OasisPoint a = points[i], b = points[(i + 1) % zone->n_points];
        if ((a.y > point.y) != (b.y > point.y))
            is_inside ^= (leftness(a, b, point) > 0) == (b.y > a.y);
        if (!is_on_border(a, b))
            nearest = fminf(nearest, distance_to_edge(a, b, point));
    }
    return is_inside ? nearest : -nearest;
}

gboolean zone_is_crossed(const Zone *line, OasisPoint from, OasisPoint to)
{
    return leftness(from, to, line->points[0]) * leftness(from, to, line->points[1]) <= 0;
}
