#pragma once

#include "stream/tracks/zones.h"

/* Of Zone, from an object that maps each name to a list of x, y, x, y and so on. */
GArray *zones_from_json(const char *text, gsize length, GError **error);
