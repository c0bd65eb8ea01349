#include "json/zones-input.h"

#include "ops/box.h"
#include "runtime/error.h"
#include "runtime/json-input.h"

#define REFUSE(error, name, ...) (refuse(error, name, g_strdup_printf(__VA_ARGS__)), FALSE)

static void refuse(GError **error, const char *name, char *cause)
{
    g_autofree char *start = g_utf8_substring(name, 0, MIN(g_utf8_strlen(name, -1), 60));
    error_set(error, OASIS_ERROR_OPTIONS, "zone \"%s\": %s", start, cause);
    g_free(cause);
}

static gboolean read_coordinate(JsonNode *node, float *share)
{
    GType type = json_node_get_value_type(node);
    double units = type == G_TYPE_INT64 || type == G_TYPE_DOUBLE ? json_node_get_double(node) : -1;
    *share = (float)(units / UNITS);
    return units >= 0 && units <= UNITS;
}

/* A line's length, or how far a polygon strays from its first edge. */
static gboolean has_extent(const Zone *zone)
{
    const OasisPoint *points = zone->points;
    guint second = 1;
    while (second < zone->n_points && points[second].x == points->x &&
           points[second].y == points->y)
        second++;
    if (second == zone->n_points || zone->n_points == 2)
        return second < zone->n_points;
    Zone edge = {NULL, (OasisPoint[]){points[0], points[second]}, 2};
    for (guint i = second + 1; i < zone->n_points; i++)
        if (fabsf(zone_depth(&edge, points[i])) > 1e-5f)
            return TRUE;
    return FALSE;
}

static gboolean read_zone(Zone *zone, JsonArray *numbers, GError **error)
{
    guint count = numbers ? json_array_get_length(numbers) : 0;
    if (!*zone->name || strlen(zone->name) > MAX_ZONE_NAME)
        return REFUSE(error, zone->name, "a name has from 1 to %d bytes", MAX_ZONE_NAME);
    if (count < 4 || count % 2 || count > 2 * MAX_ZONE_POINTS)
        return REFUSE(error, zone->name, "expected a flat list of x, y, x, y for 2 to %d points",
                      MAX_ZONE_POINTS);
    zone->points = g_new(OasisPoint, zone->n_points = count / 2);
    for (guint i = 0; i < zone->n_points; i++)
        if (!read_coordinate(json_array_get_element(numbers, 2 * i), &zone->points[i].x) ||
            !read_coordinate(json_array_get_element(numbers, 2 * i + 1), &zone->points[i].y))
            return REFUSE(error, zone->name, "point %u is not two numbers from 0 to %d", i + 1,
                          UNITS);
    return has_extent(zone) || REFUSE(error, zone->name, "its points %s",
                                      zone->n_points == 2 ? "are the same" : "enclose no area");
}

GArray *zones_from_json(const char *text, gsize length, GError **error)
{
    if (length > MAX_ZONES_SIZE) {
        error_set(error, OASIS_ERROR_OPTIONS, "zones: more than %d bytes", MAX_ZONES_SIZE);
        return NULL;
    }
    g_autoptr(GError) cause = NULL;
    g_autoptr(JsonObject) object = json_input_parse_strictly(length ? text : "", length, &cause);
    if (!object || json_object_get_size(object) > MAX_ZONES) {
        error_set(error, OASIS_ERROR_OPTIONS, "zones: %s",
                  object ? "more than " G_STRINGIFY(MAX_ZONES) : cause->message);
        return NULL;
    }
    g_autoptr(GArray) zones = zones_new();
    g_autoptr(GList) names = json_object_get_members(object);
    for (GList *name = names; name; name = name->next) {
        g_array_append_val(zones, ((Zone){g_strdup(name->data)}));
        if (!read_zone(&g_array_index(zones, Zone, zones->len - 1),
                       json_input_array(json_object_get_member(object, name->data)), error))
            return NULL;
    }
    return g_steal_pointer(&zones);
}
