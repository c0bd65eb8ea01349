/* The text is a form, which is planned in two languages. The rest is a line read in a picture. */
#include "form/allowed.h"
#include "fuzz.h"

static void plan(const char *schema, const char *options_json, const char *line)
{
    GError *error = nullptr;
    g_autoptr(OasisOptions) options = oasis_options_new(options_json, nullptr);
    g_autoptr(OasisForm) form = oasis_form_new(schema, -1, options, &error);
    if (!assert_outcome(form, &error))
        return;
    g_autofree char *explanation = oasis_form_explain(form);
    g_assert_true(g_utf8_validate(explanation, -1, nullptr));
    for (guint i = 0; i < form->fields->len; i++) {
        const FormField *field = form->fields->pdata[i];
        g_autofree char *value = field->kind == OASIS_ANSWER_TEXT    ? allowed_text(field, line)
                                 : field->kind == OASIS_ANSWER_COUNT ? allowed_number(field, line)
                                                                     : nullptr;
        g_assert_true(!value || g_utf8_validate(value, -1, nullptr));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_auto(Parts) parts = parts_of(data, size);
    g_autofree char *line = g_utf8_make_valid((const char *)parts.rest, (gssize)parts.rest_size);
    plan(parts.text, "{}", line);
    plan(parts.text, "{\"language\":\"pl\"}", line);
    return 0;
}
