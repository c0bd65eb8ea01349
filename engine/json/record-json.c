/* Written as text, since json-glib would print a score of 0.981 as 0.98099999999999998. Only
 * integers are formatted, so the locale has no say. */
#include "json/record-json.h"

#include <json-glib/json-glib.h>
#include <math.h>

#define SCALE 1000

static void write_string(GString *json, const char *key, const char *value)
{
    g_autoptr(JsonNode) node = json_node_init_string(json_node_alloc(), value);
    g_autofree char *quoted = json_to_string(node, FALSE);
    g_string_append_printf(json, "\"%s\":%s", key, quoted);
}

static int scaled(float share, int least, int most)
{
    long value = lrintf(share * SCALE);
    return (int)CLAMP(value, least, most);
}

static void write_box_and_score(GString *json, OasisBox box, float score, guint fields)
{
    if (fields & FIELD_BBOX) {
        int left = scaled(box.left, 0, SCALE - 1), top = scaled(box.top, 0, SCALE - 1);
        g_string_append_printf(json, ",\"bbox\":[%d,%d,%d,%d]", left, top,
                               scaled(box.right, left + 1, SCALE),
                               scaled(box.bottom, top + 1, SCALE));
    }
    if (fields & FIELD_SCORE) {
        int thousandths = scaled(score, 0, SCALE);
        g_string_append_printf(json, ",\"score\":%d.%03d", thousandths / SCALE,
                               thousandths % SCALE);
    }
}

/* Starts a member or an element. */
static void separate(GString *json)
{
    if (!strchr("{[", json->str[json->len - 1]))
        g_string_append_c(json, ',');
}

static void write_objects(GString *json, const GArray *objects, guint fields)
{
    separate(json);
    g_string_append(json, "\"objects\":[");
    for (guint i = 0; i < objects->len; i++) {
        const OasisObject *object = &g_array_index(objects, OasisObject, i);
        separate(json);
        g_string_append_printf(json, "{\"id\":%d,", object->id);
        write_string(json, "name", object->name);
        write_box_and_score(json, object->box, object->score, fields);
        if (fields & FIELD_POSITION)
            g_string_append_printf(json, ",\"position\":\"%s\"", object->position);
        g_string_append_c(json, '}');
    }
    g_string_append_c(json, ']');
}

char *record_to_json(const OasisRecord *record, const OasisOptions *options)
{
    GString *json = g_string_new("{");
    if (record->objects)
        write_objects(json, record->objects, options->fields);
    g_string_append_c(json, '}');
    return g_string_free(json, FALSE);
}
