/* Reading JSON that may be anything. json-glib's typed getters warn or crash on other types. */
#pragma once

#include <json-glib/json-glib.h>

#define JSON_MAX_DEPTH 32

/* The error has no prefix, so that the caller can say what the text was. */
JsonObject *json_input_parse(const char *text, gsize length, GError **error);

/* Also refuses what is not UTF-8, and a repeated name, of which json-glib would
 * keep the last. */
JsonObject *json_input_parse_strictly(const char *text, gsize length, GError **error);

/* Up to one byte past `limit`, which is enough to refuse a file of any size. NULL, with errno set,
 * if it cannot be read. */
char *json_input_read(const char *path, gsize limit, gsize *length);

/* Each takes NULL, as json_object_get_member() gives it, and returns NULL, or -1, when the node
 * holds something else. */
JsonObject *json_input_object(JsonNode *node);
JsonArray *json_input_array(JsonNode *node);
const char *json_input_string(JsonNode *node);
gint64 json_input_count(JsonNode *node); /* an integer from 0 up */
