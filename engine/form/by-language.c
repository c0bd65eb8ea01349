#include "form/by-language.h"

#define MAX_COUNTED 20 /* the model cannot tell larger numbers apart */

/* The answers of a choice's queries begin with the empty one, which gives the total. */
enum {
    BRIEF,
    SENTENCE
};

void language_word_yes_or_no(GPtrArray *queries, const char *question)
{
    queries_add_yes_or_no(queries, question, "");
    queries_add_yes_or_no(queries, question, "Answer yes or no.");
}

void language_word_choice(Plan *plan, const char *question, const char *opening)
{
    Query *brief = queries_add_brief(plan->queries, question);
    Query *sentence = queries_add(plan->queries, question, "", opening);
    query_offer(brief, "%s", "");
    query_offer(sentence, "%s", "");
    for (guint i = 0; i < plan->alternatives->len; i++) {
        const char *words = plan_alternative(plan, i)->words;
        query_offer_brief(brief, words);
        query_offer(sentence, "%s", words);
        query_offer(sentence, "%s %s", strchr("aeiou", *words) ? "an" : "a", words);
    }
}

/* A count is offered from 0 whatever the range, so that it can fall outside. */
static int first_number(const FormField *field)
{
    return field->plan.is_exhaustive ? field->minimum : 0;
}

static int last_number(const FormField *field)
{
    return field->plan.is_exhaustive ? field->maximum : MAX_COUNTED;
}

void language_word_number(FormField *field, const char *question)
{
    Query *query = queries_add_brief(field->plan.queries, question);
    for (int number = first_number(field); number <= last_number(field); number++)
        query_offer(query, "%d.", number);
}

gboolean language_learn_priors(OasisForm *form, Vlm *vlm, const Compute *compute, GError **error)
{
    if (g_atomic_pointer_get(&form->priors))
        return TRUE;
    g_autoptr(GPtrArray) queries = g_ptr_array_new();
    for (guint i = 0; i < form->fields->len; i++) {
        const FormField *field = form->fields->pdata[i];
        g_ptr_array_extend(queries, field->plan.checks, NULL, NULL);
        if (field->kind != OASIS_ANSWER_COUNT) /* small numbers really are the likelier */
            g_ptr_array_extend(queries, field->plan.queries, NULL, NULL);
    }
    vlm_recall(vlm, NULL);
    GHashTable *priors = queries_ask(queries, vlm, compute, error);
    if (priors && !g_atomic_pointer_compare_and_exchange(&form->priors, NULL, priors))
        g_hash_table_unref(priors); /* another context was first */
    return priors != NULL;
}

GHashTable *language_put(View *view, const GPtrArray *queries, GError **error)
{
    const Scene *scene = view_scene(view);
    return view_evidence(view, NEED_SIGHT, error)
               ? queries_ask(queries, scene->models->vlm, scene->compute, error)
               : NULL;
}

gboolean language_ask(Sheet *sheet, const GPtrArray *fields, GError **error)
{
    g_autoptr(GPtrArray) queries = g_ptr_array_new();
    for (guint i = 0; i < fields->len; i++) {
        const Plan *plan = &((const FormField *)fields->pdata[i])->plan;
        g_ptr_array_extend(queries, plan->subject, NULL, NULL);
        g_ptr_array_extend(queries, plan->queries, NULL, NULL);
    }
    g_clear_pointer(&sheet->scores, g_hash_table_unref);
    return !queries->len || (sheet->scores = language_put(sheet->view, queries, error));
}

/* The mean over the wordings. */
static double odds_of_yes(GHashTable *scores, const GPtrArray *queries)
{
    double sum = 0;
    for (guint i = 0; i < queries->len; i++) {
        const float *yes_and_no = g_hash_table_lookup(scores, queries->pdata[i]);
        sum += yes_and_no[0] - yes_and_no[1];
    }
    return sum / queries->len;
}

static double chance_of_yes(const Sheet *sheet, const FormField *field, GHashTable *scores,
                            const GPtrArray *queries)
{
    GHashTable *priors = sheet->answers->form->priors;
    Features features = {{1, odds_of_yes(scores, queries), odds_of_yes(priors, queries)}};
    return logistic(sheet_weigh(sheet, FIT_YES, field, features));
}

gboolean language_check(const Sheet *sheet, const FormField *field, OasisBox box, double *chance,
                        GError **error)
{
    g_autoptr(GHashTable) scores =
        language_put(view_close_up(sheet->view, box), field->plan.checks, error);
    if (scores)
        *chance = chance_of_yes(sheet, field, scores, field->plan.checks);
    return scores != NULL;
}

static double chance_of(Leaning leaning, const Evidence *evidence)
{
    return leaning.sign ? logistic((double)leaning.sign * evidence->scenery.logits[leaning.trait])
                        : 1;
}

gboolean language_sees(const Sheet *sheet, const FormField *field, double *chance, GError **error)
{
    const Plan *plan = &field->plan;
    const Evidence *evidence = view_evidence(sheet->view, NEED_SIGHT, error);
    if (!evidence)
        return FALSE;
    *chance = chance_of(plan->setting, evidence);
    if (plan->subject->len) {
        /* One of a thing's states always fits, so nothing else would show that it is missing. */
        gboolean asks_state =
            plan->is_yes_or_no || (plan->is_exhaustive && field->kind == OASIS_ANSWER_CHOICE);
        Features features = {{1, odds_of_yes(sheet->scores, plan->subject), asks_state}};
        *chance *= logistic(sheet_weigh(sheet, FIT_SEEN, field, features));
    }
    return TRUE;
}

/* The log likelihood of an alternative in each wording. */
typedef struct {
    double brief, sentence;
} Likelihood;

static Likelihood likelihood(GHashTable *scores, const Plan *plan, guint index)
{
    const float *brief = g_hash_table_lookup(scores, plan->queries->pdata[BRIEF]);
    const float *sentence = g_hash_table_lookup(scores, plan->queries->pdata[SENTENCE]);
    return (Likelihood){brief[1 + index] - brief[0],
                        log_add(sentence[1 + 2 * index], sentence[2 + 2 * index]) - sentence[0]};
}

static void choose(const Sheet *sheet, const FormField *field, double seen)
{
    const Plan *plan = &field->plan;
    guint count = plan->alternatives->len;
    g_autofree double *weights = g_new0(double, count + 1);
    Likelihood best = {-G_MAXFLOAT, -G_MAXFLOAT}, gain = best;
    for (guint i = 0; i < count; i++) {
        weights[i] = -G_MAXFLOAT;
        if (plan_alternative(plan, i)->is_none)
            continue;
        Likelihood now = likelihood(sheet->scores, plan, i);
        Likelihood prior = likelihood(sheet->answers->form->priors, plan, i);
        weights[i] =
            sheet_weigh(sheet, FIT_CHOICE, field,
                        (Features){{now.brief, now.sentence, prior.brief, prior.sentence}});
        best = (Likelihood){MAX(best.brief, now.brief), MAX(best.sentence, now.sentence)};
        gain = (Likelihood){MAX(gain.brief, now.brief - prior.brief),
                            MAX(gain.sentence, now.sentence - prior.sentence)};
    }
    softmax(weights, count);

    Features features = {{1, best.brief, best.sentence, gain.brief, gain.sentence}};
    double fits = plan->is_exhaustive ? 1 : logistic(sheet_weigh(sheet, FIT_SOME, field, features));
    for (guint i = 0; i < count; i++)
        weights[i] *= seen * fits;
    weights[count] = 1 - seen * fits;
    answers_choose(sheet->answers, field, weights);
}

static void number(const Sheet *sheet, const FormField *field, double seen)
{
    const float *scores = g_hash_table_lookup(sheet->scores, field->plan.queries->pdata[0]);
    guint count = last_number(field) - first_number(field) + 1;
    g_autofree double *chances = g_new0(double, count);
    for (guint i = 0; i < count; i++)
        chances[i] = scores[i];
    softmax(chances, count);
    if (field->plan.is_exhaustive) {
        answers_weigh(sheet->answers, field, chances);
        if (seen < 0.5)
            answer_to(sheet->answers, field)->value = NULL;
        return;
    }
    for (guint i = 0; i < count; i++)
        chances[i] = seen * chances[i] + (i ? 0 : 1 - seen);
    answers_count(sheet->answers, field, chances, count);
}

gboolean language_answer(const Sheet *sheet, const FormField *field, double possible,
                         GError **error)
{
    const Plan *plan = &field->plan;
    double seen;
    if (!language_sees(sheet, field, &seen, error))
        return FALSE;
    if (plan->is_yes_or_no) {
        double yes = plan->route == ROUTE_SCENERY
                         ? chance_of(plan->leaning, view_evidence(sheet->view, NEED_SIGHT, NULL))
                         : chance_of_yes(sheet, field, sheet->scores, plan->queries);
        answers_affirm(sheet->answers, field, possible * yes, 1 - seen);
    } else {
        (field->kind == OASIS_ANSWER_CHOICE ? choose : number)(sheet, field, seen);
    }
    return TRUE;
}
