#include "form/answers.h"

OasisAnswers *answers_new(OasisForm *form)
{
    OasisAnswers *answers = g_atomic_rc_box_new0(OasisAnswers);
    *answers = (OasisAnswers){oasis_form_ref(form), g_new0(OasisAnswer, form->fields->len),
                              g_ptr_array_new_with_free_func(g_free)};
    for (guint i = 0; i < form->fields->len; i++) {
        const FormField *field = form->fields->pdata[i];
        answers->list[i] = (OasisAnswer){field->name, field->kind, .zone = field->zone};
    }
    return answers;
}

static gpointer hold(OasisAnswers *answers, gpointer memory)
{
    g_ptr_array_add(answers->held, memory);
    return memory;
}

guint field_outcomes(const FormField *field)
{
    if (field->kind == OASIS_ANSWER_COUNT)
        return field->maximum - field->minimum + 1;
    return field->kind == OASIS_ANSWER_CHOICE ? field->choices->len + 1 : 3;
}

static const char *label_of(OasisAnswers *answers, const FormField *field, guint outcome)
{
    if (field->kind == OASIS_ANSWER_COUNT)
        return hold(answers, g_strdup_printf("%u", field->minimum + outcome));
    if (outcome == field_outcomes(field) - 1)
        return NO_ANSWER;
    if (field->kind == OASIS_ANSWER_CHOICE)
        return field_choice(field, outcome)->label;
    return outcome == 0 ? "true" : "false";
}

void answers_weigh(OasisAnswers *answers, const FormField *field, const double *weights)
{
    guint count = field_outcomes(field), best = 0;
    OasisOutcome *outcomes = hold(answers, g_new(OasisOutcome, count));
    double total = 0;
    for (guint i = 0; i < count; i++)
        total += weights[i];
    for (guint i = 0; i < count; i++) {
        outcomes[i] = (OasisOutcome){label_of(answers, field, i), (float)(weights[i] / total)};
        /* A tie must not go by the order of the choices. */
        if (weights[i] > weights[best] ||
            (weights[i] == weights[best] && strcmp(outcomes[i].label, outcomes[best].label) < 0))
            best = i;
    }
    OasisAnswer *answer = answer_to(answers, field);
    answer->outcomes = outcomes;
    answer->n_outcomes = count;
    answer->value = g_str_equal(outcomes[best].label, NO_ANSWER) ? NULL : outcomes[best].label;
    answer->probability = outcomes[best].probability;
}

void answers_choose(OasisAnswers *answers, const FormField *field, double *weights)
{
    guint none = field->choices->len, heir = none;
    for (guint i = 0; i < none; i++)
        if (plan_alternative(&field->plan, i)->is_none &&
            (heir == none ||
             strcmp(field_choice(field, i)->label, field_choice(field, heir)->label) < 0))
            heir = i;
    if (heir != none) {
        weights[heir] = weights[none];
        weights[none] = 0;
    }
    answers_weigh(answers, field, weights);
}

void answers_affirm(OasisAnswers *answers, const FormField *field, double yes, double unseen)
{
    guint count = field_outcomes(field);
    g_autofree double *weights = g_new0(double, count);
    weights[field->plan.yes] = (1 - unseen) * yes;
    weights[field->plan.no] = (1 - unseen) * (1 - yes);
    weights[count - 1] = unseen;
    answers_choose(answers, field, weights);
}

void answers_count(OasisAnswers *answers, const FormField *field, const double *chances,
                   guint length)
{
    g_autofree double *weights = g_new0(double, field_outcomes(field));
    double total = 0, fewer = 0, more = 0;
    for (int n = 0; n < (int)length; n++) {
        weights[CLAMP(n, field->minimum, field->maximum) - field->minimum] += chances[n];
        total += chances[n];
        fewer += n < field->minimum ? chances[n] : 0;
        more += n > field->maximum ? chances[n] : 0;
    }
    answers_weigh(answers, field, weights);
    answer_to(answers, field)->at_least = more > total / 2;
    if (fewer > total / 2) /* the minimum would be a false answer */
        answer_to(answers, field)->value = NULL;
}

void answers_quote(OasisAnswers *answers, const FormField *field, const char *text,
                   double probability)
{
    answer_to(answers, field)->value = text ? hold(answers, g_strdup(text)) : NULL;
    answer_to(answers, field)->probability = (float)probability;
}

void answers_locate(OasisAnswers *answers, const FormField *field, OasisBox box, double probability)
{
    OasisAnswer *answer = answer_to(answers, field);
    answer->value = answer_to(answers, field->of)->value;
    answer->box = box;
    answer->probability = (float)probability;
}

void answers_withhold(OasisAnswers *answers, const FormField *field)
{
    OasisAnswer *answer = answer_to(answers, field);
    if (field->kind != OASIS_ANSWER_TEXT && field->kind != OASIS_ANSWER_BOX) {
        guint count = field_outcomes(field);
        g_autofree double *weights = g_new0(double, count);
        for (guint i = 0; i < count; i++) /* any count is as likely as another */
            weights[i] = field->kind == OASIS_ANSWER_COUNT || i == count - 1;
        answers_weigh(answers, field, weights);
    } else {
        answer->probability = field->kind == OASIS_ANSWER_TEXT;
    }
    answer->value = NULL;
    answer->at_least = FALSE;
}

void answers_adopt(OasisAnswers *answers, const OasisAnswers *from, const FormField *field)
{
    const OasisAnswer *source = answer_to(from, field);
    OasisAnswer *answer = answer_to(answers, field);
    *answer = *source;
    OasisOutcome *outcomes = hold(answers, g_new(OasisOutcome, source->n_outcomes));
    for (guint i = 0; i < source->n_outcomes; i++)
        outcomes[i] = (OasisOutcome){label_of(answers, field, i), source->outcomes[i].probability};
    answer->outcomes = outcomes;
    if (source->value && field->kind != OASIS_ANSWER_CHOICE) /* whose labels are the form's */
        answer->value = hold(answers, g_strdup(source->value));
}

int answers_chosen(const OasisAnswers *answers, const FormField *field)
{
    for (guint i = 0; i < field->choices->len; i++)
        if (answer_to(answers, field)->value == field_choice(field, i)->label)
            return (int)i;
    return -1;
}

const OasisAnswer *oasis_answers_list(const OasisAnswers *answers, guint *count)
{
    *count = answers->form->fields->len;
    return answers->list;
}

const char *oasis_answers_json(const OasisAnswers *answers)
{
    return answers->json;
}

OasisAnswers *oasis_answers_ref(OasisAnswers *answers)
{
    return g_atomic_rc_box_acquire(answers);
}

static void answers_clear(gpointer data)
{
    OasisAnswers *answers = data;
    oasis_form_unref(answers->form);
    g_free(answers->list);
    g_ptr_array_unref(answers->held);
    g_free(answers->json);
}

void oasis_answers_unref(OasisAnswers *answers)
{
    if (answers)
        g_atomic_rc_box_release_full(answers, answers_clear);
}
