/* The input is zones as JSON. */
#include "fuzz.h"
#include "json/zones-input.h"

#include <math.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    GError *error = nullptr;
    g_autoptr(GArray) zones = zones_from_json((const char *)data, size, &error);
    if (!assert_outcome(zones, &error))
        return 0;
    for (guint i = 0; i < zones->len; i++) {
        const Zone *zone = &g_array_index(zones, Zone, i);
        g_assert_true(g_utf8_validate(zone->name, -1, nullptr));
        g_assert_cmpuint(zone->n_points, >=, 2);
        g_assert_true(isfinite(zone_depth(zone, (OasisPoint){0.5f, 0.25f})));
    }
    return 0;
}
