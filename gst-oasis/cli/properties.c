#include "properties.h"

#include "elements.h"

/* The command sets these itself. */
static const char *const taken[] = {"post-messages", "schema-file", "uri", NULL};

static void add_properties(GPtrArray *all, const char *factory)
{
    g_autoptr(GstElement) element = gst_object_ref_sink(gst_element_factory_make(factory, NULL));
    guint count;
    g_autofree GParamSpec **specs =
        g_object_class_list_properties(G_OBJECT_GET_CLASS(element), &count);

    for (guint i = 0; i < count; i++)
        if (g_str_has_prefix(g_type_name(specs[i]->owner_type), "GstOasis") &&
            (specs[i]->flags & G_PARAM_WRITABLE) && !g_strv_contains(taken, specs[i]->name))
            g_ptr_array_add(all, specs[i]);
}

GPtrArray *list_properties(GError **error)
{
    if (!gst_init_check(NULL, NULL, error))
        return NULL;
    gst_oasis_register_elements(NULL);

    GPtrArray *all = g_ptr_array_new();
    add_properties(all, "oasisdescribe");
    add_properties(all, "oasisform");
    add_properties(all, "oasiscamerasrc");
    return all;
}

static GParamSpec *find(GstElement *element, const char *name)
{
    return element ? g_object_class_find_property(G_OBJECT_GET_CLASS(element), name) : NULL;
}

static gboolean set_from_text(GstElement *element, const char *name, const char *text,
                              GError **error)
{
    GParamSpec *spec = find(element, name);
    if (!spec) {
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                    "--%s does not apply to this input", name);
        return FALSE;
    }
    g_auto(GValue) value = G_VALUE_INIT;
    g_value_init(&value, spec->value_type);

    if (G_VALUE_HOLDS_STRING(&value)) {
        g_value_set_string(&value, text);
    } else if (!gst_value_deserialize(&value, text) || g_param_value_validate(spec, &value)) {
        g_set_error(error, OASIS_ERROR, OASIS_ERROR_OPTIONS, "invalid options: %s cannot be \"%s\"",
                    name, text);
        return FALSE;
    }
    g_object_set_property(G_OBJECT(element), name, &value);
    return TRUE;
}

gboolean set_properties(GstElement *analyser, GstElement *camera, const Arguments *arguments,
                        GError **error)
{
    GHashTableIter iterator;
    gpointer name, text;
    g_hash_table_iter_init(&iterator, arguments->flags);
    while (g_hash_table_iter_next(&iterator, &name, &text)) {
        const char *property = g_str_equal(name, "schema") ? "schema-file" : name;
        gboolean is_printed_anyway = g_str_equal(name, "location") && g_str_equal(text, "-");
        if (!g_str_equal(name, "draw") && !is_printed_anyway &&
            !set_from_text(find(analyser, property) ? analyser : camera, property, text, error))
            return FALSE;
    }
    return TRUE;
}
