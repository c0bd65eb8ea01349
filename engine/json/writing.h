/* Pieces of JSON text. Only integers are formatted, so the locale has no say, and a score of 0.981
 * does not come out as json-glib's 0.98099999999999998. */
#pragma once

#include <oasis/oasis.h>

void json_write_string(GString *json, const char *value);
void json_write_box(GString *json, OasisBox box);

/* From 0 to 1, with three decimals. */
void json_write_share(GString *json, float share);
