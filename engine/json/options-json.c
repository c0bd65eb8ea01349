/* Options from a JSON object. Types are checked here, and values by the table. */
#include "record/options.h"
#include "runtime/error.h"
#include "runtime/json-input.h"

#define MAX_OPTIONS_SIZE (1 << 20)

static gboolean is_number(JsonNode *node)
{
    GType type = json_node_get_value_type(node);
    return type == G_TYPE_INT64 || type == G_TYPE_DOUBLE;
}

/* As a flag would give it. */
static char *node_text(JsonNode *node)
{
    const char *string = json_input_string(node);
    return string ? g_strdup(string) : json_to_string(node, FALSE);
}

static gboolean set_list(OasisOptions *options, const OasisOptionSpec *spec, JsonArray *array,
                         GError **error)
{
    guint length = json_array_get_length(array);
    g_auto(GStrv) items = g_new0(char *, length + 1);
    for (guint i = 0; i < length; i++) {
        JsonNode *item = json_array_get_element(array, i);
        if (!json_input_string(item) && !is_number(item))
            return FAIL(error, OPTIONS, "item %u of %s is neither a string nor a number", i + 1,
                        spec->name);
        items[i] = node_text(item);
    }
    return options_set_list(options, spec, (const char *const *)items, error);
}

static gboolean set_member(OasisOptions *options, const char *name, JsonNode *node, GError **error)
{
    const OasisOptionSpec *spec = options_find(name, error);
    if (!spec)
        return FALSE;
    if (JSON_NODE_HOLDS_NULL(node))
        return oasis_options_set(options, name, NULL, error);
    if (spec->kind == OASIS_OPTION_LIST && JSON_NODE_HOLDS_ARRAY(node))
        return set_list(options, spec, json_node_get_array(node), error);
    if (spec->kind == OASIS_OPTION_LIST && !json_input_string(node))
        return FAIL(error, OPTIONS, "%s takes a list", spec->name);
    g_autofree char *text = node_text(node);
    return oasis_options_set(options, name, text, error);
}

OasisOptions *oasis_options_new(const char *json, GError **error)
{
    g_autoptr(OasisOptions) options = options_new_default();
    if (!json)
        return g_steal_pointer(&options);

    gsize length = strnlen(json, MAX_OPTIONS_SIZE + 1);
    if (length > MAX_OPTIONS_SIZE) {
        error_set(error, OASIS_ERROR_OPTIONS, "longer than %d bytes", MAX_OPTIONS_SIZE);
        return NULL;
    }
    g_autoptr(GError) cause = NULL;
    g_autoptr(JsonObject) object = json_input_parse(json, length, &cause);
    if (!object) {
        error_set(error, OASIS_ERROR_OPTIONS, "%s", cause->message);
        return NULL;
    }
    g_autoptr(GList) names = json_object_get_members(object);
    for (const GList *name = names; name; name = name->next)
        if (!set_member(options, name->data, json_object_get_member(object, name->data), error))
            return NULL;
    return g_steal_pointer(&options);
}
