#include "form/form.h"

#include "runtime/error.h"

static void choice_clear(gpointer choice)
{
    g_free(((FormChoice *)choice)->label);
}

static void field_free(gpointer data)
{
    FormField *field = data;
    plan_clear(&field->plan);
    g_free(field->name);
    g_free(field->description);
    g_array_unref(field->choices);
    g_clear_pointer(&field->pattern, g_regex_unref);
    g_free(field);
}

OasisForm *form_new(void)
{
    OasisForm *form = g_atomic_rc_box_new0(OasisForm);
    form->fields = g_ptr_array_new_with_free_func(field_free);
    return form;
}

FormField *form_add_field(OasisForm *form, const char *name)
{
    FormField *field = g_new0(FormField, 1);
    field->name = g_strdup(name);
    field->choices = g_array_new(FALSE, FALSE, sizeof(FormChoice));
    g_array_set_clear_func(field->choices, choice_clear);
    field->index = form->fields->len;
    g_ptr_array_add(form->fields, field);
    return field;
}

OasisForm *oasis_form_ref(OasisForm *form)
{
    return g_atomic_rc_box_acquire(form);
}

static void form_clear(gpointer data)
{
    OasisForm *form = data;
    g_ptr_array_unref(form->fields);
    g_clear_pointer(&form->priors, g_hash_table_unref);
}

void oasis_form_unref(OasisForm *form)
{
    if (form)
        g_atomic_rc_box_release_full(form, form_clear);
}

gboolean field_refuse(const FormField *field, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return FAIL(error, FORM, "field \"%.80s\": %s", field->name, cause);
}
