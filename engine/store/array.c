#include "store/array.h"

#include "runtime/error.h"
#include "runtime/json-input.h"

static const struct {
    const char *name;
    gsize size;
} types[] = {
    [ARRAY_F32] = {"F32", 4}, [ARRAY_I32] = {"I32", 4},   [ARRAY_I8] = {"I8", 1},
    [ARRAY_U8] = {"U8", 1},   [ARRAY_BF16] = {"BF16", 2},
};

gsize shape_count(const Shape *shape)
{
    gsize count = 1;
    for (int i = 0; i < shape->rank; i++)
        count *= shape->dims[i];
    return count;
}

gsize shape_size(const Shape *shape)
{
    return shape_count(shape) * types[shape->type].size;
}

static gboolean parse_shape(JsonObject *object, Shape *shape)
{
    const char *type = json_input_string(json_object_get_member(object, "dtype"));
    JsonArray *dims = json_input_array(json_object_get_member(object, "shape"));
    *shape = (Shape){0};
    while (shape->type < G_N_ELEMENTS(types) && g_strcmp0(type, types[shape->type].name) != 0)
        shape->type++;
    if (shape->type == G_N_ELEMENTS(types) || !dims || json_array_get_length(dims) > MAX_RANK)
        return FALSE;

    for (guint i = 0; i < json_array_get_length(dims); i++) {
        gint64 dim = json_input_count(json_array_get_element(dims, i));
        if (dim < 1 || (gsize)dim > MAX_ARRAY_SIZE / shape_size(shape))
            return FALSE;
        shape->dims[shape->rank++] = (int)dim;
    }
    return TRUE;
}

gboolean array_entry_find(JsonObject *index, const char *name, gsize data_size, const char *file,
                          ArrayEntry *entry, GError **error)
{
    JsonObject *object = json_input_object(json_object_get_member(index, name));
    if (!object)
        return FAIL(error, MODEL, "%s has no array %s", file, name);
    JsonArray *offsets = json_input_array(json_object_get_member(object, "data_offsets"));
    if (!parse_shape(object, &entry->shape) || !offsets || json_array_get_length(offsets) != 2)
        return FAIL(error, MODEL, "%s: the type or shape of %s is not supported", file, name);

    gint64 start = json_input_count(json_array_get_element(offsets, 0));
    gint64 end = json_input_count(json_array_get_element(offsets, 1));
    if (start < 0 || end < start || (gsize)end > data_size)
        return FAIL(error, MODEL, "%s is cut off or damaged: %s lies outside it", file, name);
    entry->start = start;
    entry->length = end - start;
    return TRUE;
}

JsonObject *array_entry_to_json(const ArrayEntry *entry)
{
    JsonArray *dims = json_array_new(), *offsets = json_array_new();
    for (int i = 0; i < entry->shape.rank; i++)
        json_array_add_int_element(dims, entry->shape.dims[i]);
    json_array_add_int_element(offsets, (gint64)entry->start);
    json_array_add_int_element(offsets, (gint64)entry->start + (gint64)entry->length);

    JsonObject *object = json_object_new();
    json_object_set_string_member(object, "dtype", types[entry->shape.type].name);
    json_object_set_array_member(object, "shape", dims);
    json_object_set_array_member(object, "data_offsets", offsets);
    return object;
}

static char *shape_text(const Shape *shape)
{
    GString *text = g_string_new(types[shape->type].name);
    for (int i = 0; i < shape->rank; i++)
        g_string_append_printf(text, shape->dims[i] ? "[%d]" : "[]", shape->dims[i]);
    return g_string_free(text, FALSE);
}

gboolean shape_check(const Shape *actual, const Shape *wanted, const char *name, const char *file,
                     GError **error)
{
    gboolean fits = actual->type == wanted->type && actual->rank == wanted->rank;
    for (int i = 0; fits && i < wanted->rank; i++)
        fits = !wanted->dims[i] || wanted->dims[i] == actual->dims[i];
    if (fits)
        return TRUE;
    g_autofree char *is = shape_text(actual);
    g_autofree char *should_be = shape_text(wanted);
    return FAIL(error, MODEL, "%s: %s is %s, not %s", file, name, is, should_be);
}
