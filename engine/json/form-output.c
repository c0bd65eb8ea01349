#include "json/form-output.h"

#include "json/writing.h"

static void write_value(GString *json, const OasisAnswers *answers, const FormField *field)
{
    const OasisAnswer *answer = answer_to(answers, field);
    if (field->kind == OASIS_ANSWER_TEXT)
        json_write_string(json, answer->value ? answer->value : NO_ANSWER);
    else if (!answer->value)
        g_string_append(json, "null");
    else if (field->kind == OASIS_ANSWER_BOX)
        json_write_box(json, answer->box);
    else if (field->kind == OASIS_ANSWER_CHOICE &&
             !field_choice(field, answers_chosen(answers, field))->is_literal)
        json_write_string(json, answer->value);
    else
        g_string_append(json, answer->value);
}

static void write_probabilities(GString *json, const OasisAnswer *answer)
{
    if (!answer->outcomes) {
        g_string_append(json, ",\"probability\":");
        if (answer->kind == OASIS_ANSWER_BOX && !answer->value)
            g_string_append(json, "null");
        else
            json_write_share(json, answer->probability);
        return;
    }
    for (guint i = 0; i < answer->n_outcomes; i++) {
        g_string_append(json, i ? "," : ",\"probabilities\":{");
        json_write_string(json, answer->outcomes[i].label);
        g_string_append_c(json, ':');
        json_write_share(json, answer->outcomes[i].probability);
    }
    g_string_append_c(json, '}');
}

char *answers_to_json(const OasisAnswers *answers)
{
    GString *json = g_string_new("{\"form\":{");
    for (guint i = 0; i < answers->form->fields->len; i++) {
        const FormField *field = answers->form->fields->pdata[i];
        g_string_append(json, i ? "," : "");
        json_write_string(json, field->name);
        g_string_append(json, ":{\"value\":");
        write_value(json, answers, field);
        write_probabilities(json, answer_to(answers, field));
        g_string_append(json, answer_to(answers, field)->at_least ? ",\"at_least\":true}" : "}");
    }
    return g_string_free(g_string_append(json, "}}"), FALSE);
}
