#include "stream/lanes/clerk.h"

#include "form/fill.h"
#include "form/lines.h"
#include "form/planner.h"

/* Seconds between two fillings. The tower's gap grows while change goes on and no answer alters. */
#define READING_GAP 0.2
#define ZONE_GAP 0.4
#define TOWER_GAP 1.0
#define LONGEST_TOWER_GAP 5.0
#define GAP_GROWTH 1.4
#define SURVEY 10.0
#define TOWER_SURVEY 60.0

/* A new answer replaces the old at once if that is left with less than this chance, and otherwise
 * once it has held for so many seconds. */
#define RULED_OUT 0.1f
#define HOLDS_FOR 1.0

#define COUNTED_SCORE 0.3f
#define SLACK 0.1
#define TOWER_SLACK 1.0

typedef struct {
    Errand errand;
    OasisForm *form;
    GBytes *fields;
    Evidence evidence;
    OasisAnswers *answers;
} Filling;

static const FormField *field_at(const Returns *returns, guint index)
{
    return returns->answers->form->fields->pdata[index];
}

static guint count_fields(const Returns *returns)
{
    return returns->answers->form->fields->len;
}

static gboolean is_own(const Clerk *clerk, guint index)
{
    return ((const bool *)g_bytes_get_data(clerk->fields, NULL))[index];
}

void returns_init(Returns *returns, OasisForm *form)
{
    *returns = (Returns){answers_new(form), g_new(double, form->fields->len)};
    returns_withdraw(returns);
}

void returns_withdraw(Returns *returns)
{
    g_autoptr(OasisAnswers) old = returns->answers;
    returns->answers = answers_new(old->form);
    returns->is_news = TRUE;
    for (guint i = 0; i < count_fields(returns); i++) {
        answers_withhold(returns->answers, field_at(returns, i));
        returns->doubted_at[i] = -1;
    }
}

void returns_clear(Returns *returns)
{
    oasis_answers_unref(returns->answers);
    g_free(returns->doubted_at);
}

static gboolean picture_has_changed(Clerk *clerk, const Moment *moment)
{
    changes_measure(&clerk->changes, moment->thumbnail);
    gboolean has_changed = FALSE;
    for (guint i = 0; i < count_fields(clerk->returns) && !has_changed; i++) {
        OasisBox zone = field_at(clerk->returns, i)->zone;
        if (!is_own(clerk, i))
            continue;
        g_autoptr(GArray) patches = changes_find(
            &clerk->changes, box_area(zone) > 0 ? zone : clerk->lane.options->roi, moment->time);
        has_changed = patches->len > 0;
    }
    return has_changed;
}

/* What is there, wherever it is. A track begins and ends some frames after its pixels change. */
static guint gist_of(const Clerk *clerk, const Evidence *evidence, const OasisPicture *picture)
{
    guint hash = 0;
    gboolean needs_objects = clerk->needs & (1U << NEED_SIGHTINGS | 1U << NEED_COLOURS);
    for (guint i = 0; needs_objects && evidence->sightings && i < evidence->sightings->len; i++) {
        const Sighting *sighting = &g_array_index(evidence->sightings, Sighting, i);
        hash += sighting->score >= COUNTED_SCORE ? g_str_hash(sighting->name) : 0;
    }
    gboolean has_lines = clerk->needs & 1U << NEED_LINES && evidence->lines;
    return hash + (has_lines ? lines_hash(evidence->lines, picture) : 0);
}

static gboolean is_due(Clerk *clerk, const Moment *moment)
{
    const Lane *lane = &clerk->lane;
    if (lane_starts_over(lane, moment) ||
        has_elapsed(clerk->looks ? TOWER_SURVEY : SURVEY, lane->sent_at, moment->time))
        return TRUE;
    for (guint i = 0; i < count_fields(clerk->returns); i++)
        if (is_own(clerk, i) && clerk->returns->doubted_at[i] >= 0 &&
            has_elapsed(HOLDS_FOR, lane->sent_at, moment->time))
            return TRUE;
    if (!has_elapsed(clerk->gap, lane->sent_at, moment->time))
        return FALSE;
    gboolean has_moved = clerk->evidence->sightings != clerk->last.sightings ||
                         clerk->evidence->lines != clerk->last.lines;
    if (has_moved && (clerk->gap < ZONE_GAP || gist_of(clerk, clerk->evidence, moment->picture) !=
                                                   gist_of(clerk, &clerk->last, moment->picture)))
        return TRUE;
    return picture_has_changed(clerk, moment);
}

static Errand *plan(gpointer owner, const Moment *moment)
{
    Clerk *clerk = owner;
    const Evidence *evidence = clerk->evidence;
    double now = moment->time;
    if (clerk->wanted_at < 0 || lane_starts_over(&clerk->lane, moment)) {
        if (!is_due(clerk, moment))
            return NULL;
        clerk->wanted_at = clerk->wanted_at < 0 ? now : clerk->wanted_at;
    }

    /* Another element's run of the tower will do, if it is no older than the need for one. */
    gboolean sight_will_do = has_elapsed(evidence->sight_age, clerk->wanted_at, now);
    if (evidence->is_early || (clerk->looks && sight_will_do && evidence->sight_is_coming))
        return NULL;

    Filling *filling = (Filling *)lane_errand(&clerk->lane, moment);
    filling->errand.slack = clerk->looks ? TOWER_SLACK : SLACK;
    filling->form = oasis_form_ref(clerk->returns->answers->form);
    filling->fields = g_bytes_ref(clerk->fields);
    filling->evidence = evidence_copy(evidence);
    if (!sight_will_do)
        g_clear_pointer(&filling->evidence.sight, g_bytes_unref);

    if (clerk->looks)
        clerk->gap = now - clerk->lane.sent_at > 2 * clerk->gap
                         ? TOWER_GAP
                         : MIN(clerk->gap * GAP_GROWTH, LONGEST_TOWER_GAP);
    if (!clerk->lane.is_stale)
        changes_dismiss(&clerk->changes, WHOLE_BOX, now, TRUE);
    changes_accept(&clerk->changes, moment->thumbnail, WHOLE_BOX);
    evidence_clear(&clerk->last);
    clerk->last = evidence_copy(evidence);
    clerk->wanted_at = -1;
    return &filling->errand;
}

static gboolean run(Errand *errand, const Compute *compute, GError **error)
{
    Filling *filling = (Filling *)errand;
    Scene scene = {errand->models,     compute,
                   errand->picture,    errand->options,
                   &filling->evidence, g_bytes_get_data(filling->fields, NULL)};
    filling->answers = form_fill(filling->form, &scene, error);
    return filling->answers != NULL;
}

static void clear(Errand *errand)
{
    Filling *filling = (Filling *)errand;
    oasis_form_unref(filling->form);
    g_bytes_unref(filling->fields);
    evidence_clear(&filling->evidence);
    oasis_answers_unref(filling->answers);
}

/* How likely the old value still is. The reader's lines have been voted on already. */
static float chance_of(const OasisAnswer *old, const OasisAnswer *new)
{
    for (guint i = 0; i < new->n_outcomes; i++)
        if (g_str_equal(new->outcomes[i].label, old->value ? old->value : NO_ANSWER))
            return new->outcomes[i].probability;
    return 0;
}

static gboolean holds_back(Returns *returns, const Errand *errand, guint index,
                           const OasisAnswer *new)
{
    const OasisAnswer *old = &returns->answers->list[index];
    double *doubted_at = &returns->doubted_at[index];
    if (!g_strcmp0(old->value, new->value) || chance_of(old, new) < RULED_OUT ||
        (*doubted_at >= 0 && has_elapsed(HOLDS_FOR, *doubted_at, errand->time)))
        *doubted_at = -1;
    else if (*doubted_at < 0)
        *doubted_at = errand->time;
    return *doubted_at >= 0;
}

static void take_in(gpointer owner, Errand *errand, const Moment *moment)
{
    Clerk *clerk = owner;
    Returns *returns = clerk->returns;
    const OasisAnswers *new = ((Filling *)errand)->answers;
    OasisAnswers *merged = answers_new(new->form);
    for (guint i = 0; i < count_fields(returns); i++) {
        const FormField *field = field_at(returns, i);
        gboolean is_kept = !is_own(clerk, i);
        if (!is_kept && (errand->is_fresh || !moment->reuses))
            returns->doubted_at[i] = -1;
        else if (!is_kept) /* a box goes with its choice */
            is_kept = field->of ? returns->doubted_at[field->of->index] >= 0
                                : holds_back(returns, errand, i, &new->list[i]);
        answers_adopt(merged, is_kept ? returns->answers : new, field);
        if (g_strcmp0(merged->list[i].value, returns->answers->list[i].value) != 0) {
            returns->is_news = TRUE;
            clerk->gap = clerk->looks ? TOWER_GAP : clerk->gap;
            changes_heed(&clerk->changes, WHOLE_BOX);
        }
    }
    oasis_answers_unref(returns->answers);
    returns->answers = merged;
}

/* A choice and its boxes are filled in together. */
static gboolean needs_tower(const Returns *returns, const FormField *field)
{
    const FormField *choice = field->of ? field->of : field;
    guint needs = field_needs(choice);
    for (guint i = 0; i < count_fields(returns); i++)
        needs |= field_at(returns, i)->of == choice ? field_needs(field_at(returns, i)) : 0;
    return (needs & 1U << NEED_SIGHT) != 0;
}

void clerk_init(Clerk *clerk, Returns *returns, gboolean looks)
{
    static const Duty quick = {"form", sizeof(Filling), RANK_BRIEF, plan, take_in, run, clear};
    static const Duty slow = {"form", sizeof(Filling), RANK_LONG, plan, take_in, run, clear};
    *clerk = (Clerk){.returns = returns, .looks = looks, .wanted_at = -1};
    lane_init(&clerk->lane, looks ? &slow : &quick);

    bool *own = g_new(bool, count_fields(returns));
    for (guint i = 0; i < count_fields(returns); i++) {
        const FormField *field = field_at(returns, i);
        if (!(own[i] = needs_tower(returns, field) == looks))
            continue;
        clerk->has_fields = TRUE;
        clerk->needs |= box_area(field->zone) > 0 ? 0 : field_needs(field);
        double gap = looks                                   ? TOWER_GAP
                     : box_area(field->zone) > 0             ? ZONE_GAP
                     : field_needs(field) & 1U << NEED_LINES ? READING_GAP
                                                             : 0;
        clerk->gap = MAX(clerk->gap, gap);
    }
    clerk->fields = g_bytes_new_take(own, count_fields(returns) * sizeof *own);
}

void clerk_configure(Clerk *clerk, const OasisOptions *options)
{
    lane_configure(&clerk->lane, clerk->has_fields ? options : NULL);
}

void clerk_clear(Clerk *clerk)
{
    lane_clear(&clerk->lane);
    changes_clear(&clerk->changes);
    evidence_clear(&clerk->last);
    g_bytes_unref(clerk->fields);
}
