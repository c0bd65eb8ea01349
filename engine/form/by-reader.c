#include "form/by-reader.h"

#include "form/allowed.h"
#include "form/by-language.h"
#include "form/by-plate.h"
#include "form/lines.h"

#define MAX_ASKED 100 /* bytes of a line that the language model is shown */

/* The language model is surer among lines than it has reason to be. */
#define TEMPERATURE 2

#define LONGEST_FITTED 16 /* letters */

typedef struct {
    char *text;
    double score;  /* that it is text */
    double weight; /* that it is the one asked for */
} Candidate;

static void candidate_clear(gpointer candidate)
{
    g_free(((Candidate *)candidate)->text);
}

static void consider(GArray *candidates, const FormField *field, const Passage *passage)
{
    const Plan *plan = &field->plan;
    gboolean is_plate = plan->line_choice == READ_PLATE;
    if (passage->is_stamp && (is_plate || !plan->wants_time))
        return;
    g_autofree char *text = field->kind == OASIS_ANSWER_COUNT ? allowed_number(field, passage->text)
                                                              : allowed_text(field, passage->text);
    if (!text)
        return;

    /* Of a line and the pair that it is in, the longer should win. */
    double weight = passage->score * passage->height * sqrt((double)g_utf8_strlen(text, -1));
    /* Squared, since the best by a clear margin is nearly always the one. */
    Candidate candidate = {g_steal_pointer(&text), passage->score, weight * weight};
    g_array_append_val(candidates, candidate);
}

/* The model writes what it reads in lower case but for the first letter. */
static gboolean ask_which(const Sheet *sheet, const FormField *field, GArray *candidates,
                          GError **error)
{
    g_autoptr(GPtrArray) queries = queries_new();
    Query *query = queries_add_brief(queries, field->plan.question);
    for (guint i = 0; i < candidates->len; i++) {
        const char *text = g_array_index(candidates, Candidate, i).text;
        g_autofree char *start = g_utf8_make_valid(text, (gssize)MIN(strlen(text), MAX_ASKED));
        g_autofree char *lower = g_utf8_strdown(start, -1);
        query_offer_brief(query, lower);
    }
    g_autoptr(GHashTable) scores = language_put(sheet->view, queries, error);
    if (!scores)
        return FALSE;
    const float *likelihoods = g_hash_table_lookup(scores, query);
    g_autofree double *weights = g_new0(double, candidates->len);
    for (guint i = 0; i < candidates->len; i++)
        weights[i] =
            likelihoods[i] / TEMPERATURE + log(g_array_index(candidates, Candidate, i).score);
    softmax(weights, candidates->len);
    for (guint i = 0; i < candidates->len; i++)
        g_array_index(candidates, Candidate, i).weight = weights[i];
    return TRUE;
}

/* A line that is surely text often still has a wrong letter. */
static double chance_of_no_slip(const Sheet *sheet, const FormField *field, const Candidate *line)
{
    g_autofree char *letters = text_squeezed(line->text);
    double length = CLAMP((double)g_utf8_strlen(letters, -1), 1, LONGEST_FITTED);
    Features features = {{1, lines_log_odds(line->score), log(length)}};
    return logistic(sheet_weigh(sheet, FIT_READ, field, features));
}

/* NULL if there is none. `chance` is that it is the one asked for, and was read rightly. */
static const char *best_of(const Sheet *sheet, const FormField *field, const GArray *candidates,
                           double *chance)
{
    *chance = 0;
    if (!candidates->len)
        return NULL;
    const Candidate *all = (const Candidate *)candidates->data, *best = all;
    double total = G_MINDOUBLE, agreeing = 0;
    for (guint i = 1; i < candidates->len; i++)
        best = all[i].weight > best->weight ? &all[i] : best;
    for (guint i = 0; i < candidates->len; i++) {
        total += all[i].weight;
        agreeing += g_str_equal(all[i].text, best->text) ? all[i].weight : 0;
    }
    *chance = chance_of_no_slip(sheet, field, best) * agreeing / total;
    return best->text;
}

static void give_number(const Sheet *sheet, const FormField *field, const char *text, double chance)
{
    guint count = field_outcomes(field);
    g_autofree double *weights = g_new0(double, count);
    for (guint i = 0; i < count; i++)
        weights[i] = (1 - chance) / count;
    if (text)
        weights[g_ascii_strtoll(text, NULL, 10) - field->minimum] += chance;
    answers_weigh(sheet->answers, field, weights);
    if (!text)
        answer_to(sheet->answers, field)->value = NULL;
}

static GArray *read_passages(const Sheet *sheet, GError **error)
{
    const Evidence *evidence = view_evidence(sheet->view, NEED_LINES, error);
    return evidence ? lines_offer(evidence->lines, view_scene(sheet->view)->picture) : NULL;
}

gboolean reader_answer(Sheet *sheet, const FormField *field, GError **error)
{
    g_autoptr(GArray) passages = read_passages(sheet, error);
    if (!passages)
        return FALSE;
    if (field->plan.line_choice == READ_PLATE && field->kind == OASIS_ANSWER_TEXT)
        return plate_answer(sheet, field, passages, error);
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    g_array_set_clear_func(candidates, candidate_clear);
    for (guint i = 0; i < passages->len; i++)
        consider(candidates, field, &g_array_index(passages, Passage, i));

    /* Where there is nothing to choose from, the vision tower need not run. */
    double seen = 1, chance;
    const Plan *plan = &field->plan;
    if (candidates->len && plan->subject->len) {
        g_autoptr(GPtrArray) alone = g_ptr_array_new();
        g_ptr_array_add(alone, (gpointer)field);
        if (!language_ask(sheet, alone, error) || !language_sees(sheet, field, &seen, error))
            return FALSE;
    }
    if (candidates->len > 1 && plan->line_choice == READ_ASKED && seen >= 0.5 &&
        !ask_which(sheet, field, candidates, error))
        return FALSE;

    const char *text = best_of(sheet, field, candidates, &chance);
    text = seen >= 0.5 ? text : NULL;
    if (field->kind == OASIS_ANSWER_COUNT)
        give_number(sheet, field, text, text ? seen * chance : 0);
    else
        answers_quote(sheet->answers, field, text, text ? seen * chance : 1 - seen * chance);
    return TRUE;
}

static gboolean says(const char *text, const char *phrase)
{
    g_auto(GStrv) split = words_split(text);
    g_autofree char *key = words_key(words_all(split));
    g_autofree char *whole = g_strconcat(" ", key, " ", NULL);
    g_autofree char *folded = g_str_to_ascii(phrase, "C");
    g_autofree char *sought = g_strconcat(" ", folded, " ", NULL);
    return strstr(whole, sought) != NULL;
}

gboolean reader_locate(const Sheet *sheet, const FormField *field, const char *words,
                       GError **error)
{
    g_autoptr(GArray) passages = read_passages(sheet, error);
    const OasisAnswer *answer = answer_to(sheet->answers, field);
    for (guint i = 0; passages && i < passages->len; i++) {
        const Passage *passage = &g_array_index(passages, Passage, i);
        if ((float)passage->score > answer->probability && says(passage->text, words))
            answers_locate(sheet->answers, field, passage->box, passage->score);
    }
    return passages != NULL;
}
