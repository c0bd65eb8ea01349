#include "form/by-plate.h"

#include "form/allowed.h"
#include "form/magnifier.h"
#include "form/plate-spelling.h"
#include "ops/box.h"

#define MAX_PLACES 3
#define OUTCLASSED 0.03 /* a place with this share of the best one's support is not read again */

/* The mean weight that the readings must give a text for it to be a plate. */
#define LEAST_SUPPORT 0.004

/* A field's pattern says more than the usual layouts do. */
#define PATTERN_LIKENESS 0.3

#define AT_EDGE 0.03 /* what lies there is more often a camera's label */
#define RESPACES 3   /* a later reading must be so much better, since lenses lose spaces */
#define EVEN_ODDS 20 /* a reading with these odds of being text has half a vote */

/* Plates have narrow letters, which read better when they are widened. */
static const Lens lenses[] = {{20, 1}, {28, 1.3}, {17, 1.6}, {36, 1}, {24, 1.9}};
static const int n_readings = 1 + G_N_ELEMENTS(lenses);

typedef struct {
    char *text;      /* as its first good reading spaces it */
    double best;     /* the weight of its best reading */
    double score;    /* and that reading's score */
    double support;  /* the weights of all its readings */
    double standing; /* the same, by the size and place of its letters */
} Tally;

static void tally_free(gpointer tally)
{
    g_free(((Tally *)tally)->text);
    g_free(tally);
}

static double cast(GHashTable *tallies, const char *text, const Passage *passage, double weight)
{
    char *letters = text_squeezed(text);
    Tally *tally = g_hash_table_lookup(tallies, letters);
    if (tally)
        g_free(letters);
    else
        g_hash_table_insert(tallies, letters, tally = g_new0(Tally, 1));
    weight *= passage->score / (passage->score + EVEN_ODDS * (1 - passage->score));
    if (!tally->text || weight > RESPACES * tally->best) {
        g_free(tally->text);
        tally->text = g_strdup(text);
    }
    if (weight > tally->best) {
        tally->best = weight;
        tally->score = passage->score;
    }
    tally->support += weight;
    weight *= passage->height * (passage->is_at_edge ? AT_EDGE : 1);
    tally->standing += weight;
    return weight;
}

/* Casts a vote for each plate that the passage may be. Returns the largest. */
static double vote(GHashTable *tallies, const FormField *field, const Passage *passage)
{
    if (passage->is_stamp)
        return 0;
    g_autoptr(GArray) spellings = plate_spellings(passage->text);
    gboolean gave_up = FALSE;
    double largest = 0;
    for (guint i = 0; i < spellings->len && !gave_up; i++) {
        const PlateSpelling *spelling = &g_array_index(spellings, PlateSpelling, i);
        g_autofree char *text = allowed_spelling(field, spelling->text, &gave_up);
        double likeness = MAX(spelling->likeness, field->pattern ? PATTERN_LIKENESS : 0);
        if (text)
            largest = fmax(largest, cast(tallies, text, passage, spelling->fidelity * likeness));
    }
    /* A pattern may ask for what no usual plate has. */
    g_autofree char *as_read =
        field->pattern && !largest && !gave_up ? allowed_text(field, passage->text) : NULL;
    return as_read ? cast(tallies, as_read, passage, PATTERN_LIKENESS) : largest;
}

static gboolean overlap(const Passage *a, const Passage *b)
{
    return box_shared_area(a->box, b->box) > MIN(box_area(a->box), box_area(b->box)) / 2;
}

static gboolean look_closer(const Sheet *sheet, const FormField *field, const Passage *place,
                            GHashTable *tallies, GError **error)
{
    for (gsize lens = 0; lens < G_N_ELEMENTS(lenses); lens++) {
        g_autoptr(GArray) passages = magnifier_read(sheet->view, place, lenses[lens], error);
        if (!passages)
            return FALSE;
        for (guint i = 0; i < passages->len; i++) {
            const Passage *passage = &g_array_index(passages, Passage, i);
            if (overlap(passage, place))
                vote(tallies, field, passage);
        }
    }
    return TRUE;
}

static gboolean poll_readings(const Sheet *sheet, const FormField *field, const GArray *passages,
                              GHashTable *tallies, GError **error)
{
    const Passage *all = (const Passage *)passages->data;
    g_autofree double *promises = g_new0(double, passages->len + 1);
    for (guint i = 0; i < passages->len; i++)
        promises[i] = vote(tallies, field, &all[i]);

    double least = 0;
    for (int places = 0; places < MAX_PLACES; places++) {
        guint best = 0;
        for (guint i = 1; i < passages->len; i++)
            best = promises[i] > promises[best] ? i : best;
        if (promises[best] <= least)
            break;
        least = MAX(least, OUTCLASSED * promises[best]);
        if (!look_closer(sheet, field, &all[best], tallies, error))
            return FALSE;
        for (guint i = 0; i < passages->len; i++)
            promises[i] = overlap(&all[i], &all[best]) ? 0 : promises[i];
    }
    return TRUE;
}

gboolean plate_answer(const Sheet *sheet, const FormField *field, const GArray *passages,
                      GError **error)
{
    g_autoptr(GHashTable) tallies =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, tally_free);
    if (!poll_readings(sheet, field, passages, tallies, error))
        return FALSE;

    const Tally *best = NULL;
    double total = 0;
    g_autoptr(GList) all = g_hash_table_get_values(tallies);
    for (const GList *at = all; at; at = at->next) {
        const Tally *tally = at->data;
        total += tally->standing;
        if (tally->support / n_readings >= LEAST_SUPPORT &&
            tally->standing > (best ? best->standing : 0))
            best = tally;
    }
    if (!best) {
        answers_quote(sheet->answers, field, NULL, 1);
        return TRUE;
    }
    Features features = {{1, log(best->standing / total), log(best->support / n_readings),
                          log(best->support / best->best), lines_log_odds(best->score)}};
    answers_quote(sheet->answers, field, best->text,
                  logistic(sheet_weigh(sheet, FIT_PLATE, field, features)));
    return TRUE;
}
