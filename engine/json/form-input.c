#include "json/form-input.h"

#include "form/pattern.h"
#include "ops/box.h"
#include "record/spelling.h"
#include "runtime/error.h"
#include "runtime/json-input.h"

#define MAX_REFERENCES 16 /* one after another */
#define MAX_COUNT 1000000
#define USUAL_RANGE 100

/* Those from "title" on tell us nothing, and are let pass. */
static const char *const keywords[] = {"type",
                                       "enum",
                                       "const",
                                       "description",
                                       "minimum",
                                       "maximum",
                                       "pattern",
                                       "x-source",
                                       "x-of",
                                       "exclusiveMinimum",
                                       "exclusiveMaximum",
                                       "minLength",
                                       "maxLength",
                                       "x-zone",
                                       "$ref",
                                       "allOf",
                                       "anyOf",
                                       "oneOf",
                                       "title",
                                       "default",
                                       "examples",
                                       "deprecated",
                                       "readOnly",
                                       "writeOnly",
                                       "$comment",
                                       "format",
                                       "prefixItems",
                                       "items",
                                       "minItems",
                                       "maxItems",
                                       "nullable",
                                       NULL};

static JsonNode *member(JsonObject *object, const char *name)
{
    return object ? json_object_get_member(object, name) : NULL;
}

static gboolean says(JsonNode *node, const char *word)
{
    return g_strcmp0(json_input_string(node), word) == 0;
}

/* What a JSON pointer such as "#/$defs/Sign" leads to, or NULL. */
static JsonObject *follow(JsonObject *root, const char *reference)
{
    if (!reference || !g_str_has_prefix(reference, "#/"))
        return NULL;
    g_auto(GStrv) steps = g_strsplit(reference + 2, "/", JSON_MAX_DEPTH);
    for (GStrv step = steps; *step; step++) {
        g_autofree char *unescaped = g_uri_unescape_string(*step, NULL);
        g_autoptr(GString) name = g_string_new(unescaped ? unescaped : *step);
        g_string_replace(name, "~1", "/", 0);
        g_string_replace(name, "~0", "~", 0);
        root = json_input_object(member(root, name->str));
    }
    return root;
}

/* Any answer may be null, so an optional field is as its other alternative. */
static JsonNode *only_one_but_null(JsonArray *alternatives)
{
    JsonNode *found = NULL;
    for (guint i = 0; alternatives && i < json_array_get_length(alternatives); i++) {
        JsonNode *node = json_array_get_element(alternatives, i);
        if (says(node, "null") || says(member(json_input_object(node), "type"), "null"))
            continue;
        if (found)
            return NULL;
        found = node;
    }
    return found;
}

/* Moves `*layer` on to the schema that it refers to or wraps, or to NULL. */
static gboolean descend(const FormField *field, JsonObject *root, JsonObject **layer,
                        GError **error)
{
    JsonNode *reference = member(*layer, "$ref");
    if (reference)
        return (*layer = follow(root, json_input_string(reference))) ||
               field_refuse(field, error, "its $ref leads to nothing within the form");
    static const char *const wrappers[] = {"allOf", "anyOf", "oneOf"};
    for (gsize i = 0; i < G_N_ELEMENTS(wrappers); i++) {
        JsonNode *list = member(*layer, wrappers[i]);
        if (list)
            return (*layer = json_input_object(only_one_but_null(json_input_array(list)))) ||
                   field_refuse(field, error, "%s must hold one kind, apart from null",
                                wrappers[i]);
    }
    *layer = NULL;
    return TRUE;
}

/* Gathers the keywords of `layer` and of what it refers to. The outermost count. */
static gboolean flatten(const FormField *field, JsonObject *root, JsonObject *layer,
                        JsonObject *flat, GError **error)
{
    for (int depth = 0; layer; depth++) {
        if (depth > MAX_REFERENCES)
            return field_refuse(field, error, "its $ref goes round in a circle");
        if (member(layer, "properties"))
            return field_refuse(field, error, "a form cannot hold another; list its fields here");
        g_autoptr(GList) names = json_object_get_members(layer);
        for (const GList *link = names; link; link = link->next) {
            const char *name = link->data;
            if (!g_strv_contains(keywords, name))
                return field_refuse(field, error,
                                    "unknown keyword \"%.80s\"; the nearest is \"%s\"", name,
                                    nearest_word(name, keywords));
            /* A shared definition describes a type, and is not this field's question. */
            if (!member(flat, name) && (depth == 0 || !g_str_equal(name, "description")))
                json_object_set_member(flat, name, json_node_copy(member(layer, name)));
        }
        if (!descend(field, root, &layer, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean add_choice(FormField *field, JsonNode *node, GError **error)
{
    if (JSON_NODE_HOLDS_NULL(node))
        return TRUE;
    if (!JSON_NODE_HOLDS_VALUE(node))
        return field_refuse(field, error, "a choice is a string, a number, true or false");
    const char *string = json_input_string(node);
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    if (json_node_get_value_type(node) == G_TYPE_DOUBLE) {
        if (!isfinite(json_node_get_double(node)))
            return field_refuse(field, error, "a choice is too large a number");
        string = g_ascii_formatd(number, sizeof number, "%.15g", json_node_get_double(node));
    }
    g_autofree char *label = string ? g_strdup(string) : json_to_string(node, FALSE);
    if (!*label || strlen(label) > MAX_LABEL || !g_utf8_validate(label, -1, NULL))
        return field_refuse(field, error, "a choice is 1 to %d bytes of UTF-8", MAX_LABEL);
    if (g_str_equal(label, NO_ANSWER))
        return field_refuse(field, error, "\"-\" is always among the choices; leave it out");
    for (guint i = 0; i < field->choices->len; i++)
        if (g_str_equal(field_choice(field, i)->label, label))
            return field_refuse(field, error, "the choice \"%s\" is repeated", label);
    FormChoice choice = {g_steal_pointer(&label), !json_input_string(node)};
    g_array_append_val(field->choices, choice);
    return TRUE;
}

static gboolean read_choices(FormField *field, JsonObject *flat, GError **error)
{
    JsonArray *list = json_input_array(member(flat, "enum"));
    guint count = list ? json_array_get_length(list) : 0;
    if (count > MAX_FORM_CHOICES)
        return field_refuse(field, error, "it has more than %d choices", MAX_FORM_CHOICES);
    for (guint i = 0; i < count; i++)
        if (!add_choice(field, json_array_get_element(list, i), error))
            return FALSE;
    if (!count && member(flat, "const") && !add_choice(field, member(flat, "const"), error))
        return FALSE;
    return field->choices->len || field_refuse(field, error, "enum must be a list of choices");
}

/* Takes 10.0 and 1e1 too. */
static gboolean whole_number(JsonNode *node, int most, int *number)
{
    GType type = json_node_get_value_type(node);
    double value = type == G_TYPE_INT64 || type == G_TYPE_DOUBLE ? json_node_get_double(node) : -1;
    *number = (int)CLAMP(value, 0, most);
    return *number == value;
}

/* Leaves `bound` alone if it is not given. */
static gboolean read_bound(const FormField *field, JsonObject *flat, const char *name, int shift,
                           int *bound, GError **error)
{
    JsonNode *node = member(flat, name);
    if (node && !whole_number(node, MAX_COUNT, bound))
        return field_refuse(field, error, "%s must be a whole number from 0 to %d", name,
                            MAX_COUNT);
    *bound += node ? shift : 0;
    return TRUE;
}

static gboolean read_range(FormField *field, JsonObject *flat, GError **error)
{
    if (!read_bound(field, flat, "minimum", 0, &field->minimum, error) ||
        !read_bound(field, flat, "exclusiveMinimum", 1, &field->minimum, error))
        return FALSE;
    field->maximum = field->minimum + USUAL_RANGE;
    if (!read_bound(field, flat, "maximum", 0, &field->maximum, error) ||
        !read_bound(field, flat, "exclusiveMaximum", -1, &field->maximum, error))
        return FALSE;
    if (field->minimum > field->maximum)
        return field_refuse(field, error, "its minimum, %d, is above its maximum, %d",
                            field->minimum, field->maximum);
    return field->maximum - field->minimum <= MAX_RANGE ||
           field_refuse(field, error, "its range is wider than %d; read longer numbers as a string",
                        MAX_RANGE);
}

static gboolean read_text(FormField *field, JsonObject *flat, GError **error)
{
    field->maximum = MAX_COUNT;
    if (!read_bound(field, flat, "minLength", 0, &field->minimum, error) ||
        !read_bound(field, flat, "maxLength", 0, &field->maximum, error))
        return FALSE;
    if (field->maximum < MAX(field->minimum, 1))
        return field_refuse(field, error, "its maxLength is 0, or below its minLength");
    if (!member(flat, "pattern"))
        return TRUE;
    const char *pattern = json_input_string(member(flat, "pattern"));
    if (!pattern || strlen(pattern) > MAX_PATTERN)
        return field_refuse(field, error, "pattern must be a string of at most %d bytes",
                            MAX_PATTERN);
    g_autoptr(GError) cause = NULL;
    field->pattern = pattern_compile(pattern, &cause);
    return field->pattern || field_refuse(field, error, "bad pattern: %s", cause->message);
}

static gboolean read_box(const OasisForm *form, FormField *field, JsonObject *flat, GError **error)
{
    if (!says(member(flat, "x-source"), "bbox"))
        return field_refuse(field, error, "unknown kind: a box has \"x-source\":\"bbox\"");
    for (guint i = 0; i < field->index; i++) {
        const FormField *earlier = form->fields->pdata[i];
        if (earlier->kind == OASIS_ANSWER_CHOICE && says(member(flat, "x-of"), earlier->name))
            field->of = earlier;
    }
    return field->of || field_refuse(field, error, "x-of must name an earlier choice field");
}

static gboolean read_kind(const OasisForm *form, FormField *field, JsonObject *flat, GError **error)
{
    JsonNode *type = member(flat, "type");
    if (json_input_array(type))
        type = only_one_but_null(json_input_array(type));
    if (member(flat, "x-source") || member(flat, "x-of")) {
        field->kind = OASIS_ANSWER_BOX;
        return read_box(form, field, flat, error);
    }
    if (member(flat, "enum") || member(flat, "const")) {
        field->kind = OASIS_ANSWER_CHOICE;
        return read_choices(field, flat, error);
    }
    if (says(type, "integer")) {
        field->kind = OASIS_ANSWER_COUNT;
        return read_range(field, flat, error);
    }
    if (says(type, "string")) {
        field->kind = OASIS_ANSWER_TEXT;
        return read_text(field, flat, error);
    }
    field->kind = OASIS_ANSWER_BOOLEAN;
    return says(type, "boolean") ||
           field_refuse(field, error,
                        "unknown kind; give an enum, an x-source, or the type \"boolean\", "
                        "\"integer\" or \"string\"");
}

static gboolean read_zone(FormField *field, JsonNode *node, GError **error)
{
    JsonArray *list = json_input_array(node);
    int sides[4] = {0};
    gboolean valid = list && json_array_get_length(list) == G_N_ELEMENTS(sides);
    for (guint i = 0; valid && i < G_N_ELEMENTS(sides); i++)
        valid = whole_number(json_array_get_element(list, i), UNITS, &sides[i]);
    field->zone = (OasisBox){(float)sides[0] / UNITS, (float)sides[1] / UNITS,
                             (float)sides[2] / UNITS, (float)sides[3] / UNITS};
    return (valid && box_area(field->zone) > 0) ||
           field_refuse(field, error,
                        "x-zone must be [left, top, right, bottom], in whole numbers from 0 to "
                        "%d, and have an area",
                        UNITS);
}

static gboolean is_wording(const char *text)
{
    return text && strlen(text) <= MAX_WORDING && g_utf8_validate(text, -1, NULL);
}

static gboolean read_field(OasisForm *form, JsonObject *root, const char *name, JsonNode *node,
                           GError **error)
{
    FormField *field = form_add_field(form, name);
    if (!*name || !is_wording(name))
        return field_refuse(field, error, "a name is 1 to %d bytes of UTF-8", MAX_WORDING);
    if (!json_input_object(node))
        return field_refuse(field, error, "its kind must be an object, as {\"type\":\"boolean\"}");
    g_autoptr(JsonObject) flat = json_object_new();
    if (!flatten(field, root, json_input_object(node), flat, error))
        return FALSE;

    JsonNode *description = member(flat, "description");
    if (description && !JSON_NODE_HOLDS_NULL(description)) {
        const char *text = json_input_string(description);
        if (!is_wording(text))
            return field_refuse(field, error, "description must be at most %d bytes of UTF-8",
                                MAX_WORDING);
        field->description = *text ? g_strdup(text) : NULL;
    }
    return (!member(flat, "x-zone") || read_zone(field, member(flat, "x-zone"), error)) &&
           read_kind(form, field, flat, error);
}

/* A field may be called "type" or "title" too, but its value is then an object. */
static JsonObject *fields_of(JsonObject *root)
{
    JsonObject *referred = follow(root, json_input_string(member(root, "$ref")));
    JsonObject *schema = referred ? referred : root;
    gboolean is_schema =
        referred || says(member(root, "type"), "object") ||
        json_input_string(member(root, "$schema")) ||
        (member(root, "properties") &&
         (json_input_string(member(root, "title")) || json_input_array(member(root, "required"))));
    return is_schema ? json_input_object(member(schema, "properties")) : root;
}

static gboolean read_fields(OasisForm *form, const char *text, gsize length, GError **error)
{
    if (length > MAX_FORM_SIZE)
        return FAIL(error, FORM, "it is longer than %d bytes", MAX_FORM_SIZE);
    g_autoptr(GError) cause = NULL;
    g_autoptr(JsonObject) root = json_input_parse_strictly(text, length, &cause);
    if (!root)
        return FAIL(error, FORM, "%s", cause->message);

    JsonObject *fields = fields_of(root);
    if (!fields || !json_object_get_size(fields))
        return FAIL(error, FORM, "it has no fields");
    if (json_object_get_size(fields) > MAX_FIELDS)
        return FAIL(error, FORM, "it has more than %d fields", MAX_FIELDS);
    g_autoptr(GList) names = json_object_get_members(fields);
    for (const GList *name = names; name; name = name->next)
        if (!read_field(form, root, name->data, member(fields, name->data), error))
            return FALSE;
    return TRUE;
}

OasisForm *form_from_json(const char *text, gsize length, GError **error)
{
    g_autoptr(OasisForm) form = form_new();
    return read_fields(form, text, length, error) ? g_steal_pointer(&form) : NULL;
}
