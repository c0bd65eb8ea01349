#include "form/by-detector.h"

#include "form/by-language.h"
#include "ops/box.h"

#define LEAST_SCORE 0.002 /* below it, a sighting tells nothing */
#define LEAST_BOX_SCORE 0.05
#define SAME_THING 0.8f /* the overlap of a "car" and a "truck" that are one vehicle */
#define MAX_MISSED 30

/* The detector finds few more of one kind, however many there are, once their scores sum to this.
 */
#define SATURATED 15

/* A close-up costs a run of the vision tower. */
#define MAX_CLOSE_UPS 12
#define CLOSE_UP_SCORE 0.25

/* The chance that a thing has the colour asked for, by the colour that its mask gave. */
#define SAME_COLOUR 0.9
#define NO_COLOUR 0.15
#define OTHER_COLOUR 0.03

static const Sighting *nth(const GPtrArray *sightings, guint index)
{
    return sightings->pdata[index];
}

static gboolean repeats(const Sighting *sighting, const GPtrArray *better)
{
    for (guint i = 0; i < better->len; i++)
        if (nth(better, i)->name != sighting->name &&
            box_iou(nth(better, i)->box, sighting->box) > SAME_THING)
            return TRUE;
    return FALSE;
}

/* Those with the target's names, best first. */
static GPtrArray *gather(const Sheet *sheet, const Target *target, GError **error)
{
    const Evidence *evidence =
        view_evidence(sheet->view, target->colour ? NEED_COLOURS : NEED_SIGHTINGS, error);
    if (!evidence)
        return NULL;
    GPtrArray *found = g_ptr_array_new();
    for (guint i = 0; i < evidence->sightings->len; i++) {
        Sighting *sighting = &g_array_index(evidence->sightings, Sighting, i);
        if (sighting->score >= LEAST_SCORE && target_names(target, sighting->name) &&
            !repeats(sighting, found))
            g_ptr_array_add(found, sighting);
    }
    return found;
}

static double log_odds(double score)
{
    score = CLAMP(score, LEAST_SCORE, 1 - LEAST_SCORE);
    return log(score / (1 - score));
}

static double total_score(const GPtrArray *sightings)
{
    double sum = LEAST_SCORE;
    for (guint i = 0; i < sightings->len; i++)
        sum += nth(sightings, i)->score;
    return sum;
}

static Features summarise(const GPtrArray *sightings)
{
    double best = sightings->len ? nth(sightings, 0)->score : 0;
    return (Features){{1, log_odds(best), log(total_score(sightings))}};
}

static double presence(const Sheet *sheet, const FormField *field, const GPtrArray *sightings)
{
    return logistic(sheet_weigh(sheet, FIT_PRESENCE, field, summarise(sightings)));
}

gboolean detector_finds(const Sheet *sheet, const FormField *field, double *chance, GError **error)
{
    g_autoptr(GPtrArray) sightings = gather(sheet, &field->plan.target, error);
    if (sightings)
        *chance = presence(sheet, field, sightings);
    return sightings != NULL;
}

/* The chance that a sighting has the target's colour and is on its side. */
static double fit_at_a_glance(const Sheet *sheet, const Target *target, const Sighting *sighting)
{
    const OasisPicture *picture = view_scene(sheet->view)->picture;
    OasisBox box = picture_box_to_upright(picture, sighting->box);
    OasisBox all = picture_box_to_upright(picture, view_region(sheet->view));
    Side side = box.left + box.right < all.left + all.right ? SIDE_LEFT : SIDE_RIGHT;
    if (target->side && target->side != side)
        return 0;
    if (!target->colour)
        return 1;
    if (!sighting->colour)
        return NO_COLOUR;
    return g_str_equal(sighting->colour, target->colour) ? SAME_COLOUR : OTHER_COLOUR;
}

/* For each sighting, and then for one that was missed, the chance that it meets the qualifiers.
 * Those that are not looked at closely are taken to be like those that were. */
static double *qualify(const Sheet *sheet, const FormField *field, const GPtrArray *sightings,
                       GError **error)
{
    const Target *target = &field->plan.target;
    g_autofree double *fits = g_new0(double, sightings->len + 1);
    double passed = 0, weighted = 0, total = 0;
    guint checked = 0;
    for (guint i = 0; i < sightings->len; i++) {
        const Sighting *sighting = nth(sightings, i);
        double passes = !target->check ? 1 : checked ? passed / checked : 0.5;
        fits[i] = fit_at_a_glance(sheet, target, sighting);
        if (target->check && fits[i] > OTHER_COLOUR && checked < MAX_CLOSE_UPS &&
            sighting->score >= CLOSE_UP_SCORE) {
            if (!language_check(sheet, field, sighting->box, &passes, error))
                return NULL;
            passes = target->must_fail ? 1 - passes : passes;
            passed += passes;
            checked++;
        }
        fits[i] *= passes;
        weighted += fits[i] * sighting->score;
        total += sighting->score;
    }
    fits[sightings->len] = total > 0 ? weighted / total : 1;
    return g_steal_pointer(&fits);
}

/* Adds to a count one more thing, which is there with some chance. */
static void add_one(double *chances, guint length, double chance)
{
    for (guint n = length; n-- > 0;)
        chances[n] = chances[n] * (1 - chance) + (n ? chances[n - 1] * chance : 0);
}

/* The chance of each count. If there are any, the best sighting is one, each further sighting may
 * be another, and a Poisson number were missed. */
static double *tally(const Sheet *sheet, const FormField *field, const GPtrArray *sightings,
                     guint *length, GError **error)
{
    g_autofree double *fits = qualify(sheet, field, sightings, error);
    if (!fits)
        return NULL;
    Features summary = summarise(sightings);
    double missed = fits[sightings->len] * exp(sheet_weigh(sheet, FIT_MISSED, field, summary));
    *length = sightings->len + 1 + MAX_MISSED;
    double *chances = g_new0(double, *length);
    for (guint n = 0; n < MAX_MISSED; n++)
        chances[n] = n ? chances[n - 1] * missed / n : exp(-missed);

    add_one(chances, *length, fits[0]);
    for (guint i = 1; i < sightings->len; i++) {
        Features features = {{1, log_odds(nth(sightings, i)->score), summary.values[1]}};
        add_one(chances, *length,
                fits[i] * logistic(sheet_weigh(sheet, FIT_FURTHER, field, features)));
    }
    double present = presence(sheet, field, sightings);
    for (guint n = 0; n < *length; n++)
        chances[n] = present * chances[n] + (n ? 0 : 1 - present);
    return chances;
}

static gboolean choose(const Sheet *sheet, const FormField *field, GError **error)
{
    guint count = field->choices->len;
    g_autofree double *weights = g_new0(double, count + 1);
    for (guint i = 0; i < count; i++) {
        const Alternative *alternative = plan_alternative(&field->plan, i);
        weights[i] = -G_MAXFLOAT;
        if (alternative->is_none)
            continue;
        g_autoptr(GPtrArray) sightings = gather(sheet, &alternative->target, error);
        if (!sightings)
            return FALSE;
        weights[i] = sheet_weigh(sheet, FIT_WHICH, field, summarise(sightings));
    }
    softmax(weights, count + 1);
    answers_choose(sheet->answers, field, weights);
    return TRUE;
}

gboolean detector_answer(const Sheet *sheet, const FormField *field, GError **error)
{
    const Target *target = &field->plan.target;
    if (!target->names)
        return choose(sheet, field, error);
    guint length;
    g_autoptr(GPtrArray) sightings = gather(sheet, target, error);
    g_autofree double *chances = sightings ? tally(sheet, field, sightings, &length, error) : NULL;
    if (!chances)
        return FALSE;

    if (field->kind == OASIS_ANSWER_COUNT) {
        answers_count(sheet->answers, field, chances, length);
        answer_to(sheet->answers, field)->at_least |= total_score(sightings) > SATURATED;
        return TRUE;
    }
    double fewer = 0;
    for (guint n = 0; n < MIN((guint)target->least, length); n++)
        fewer = MIN(fewer + chances[n], 1);
    double exactly = (guint)target->least < length ? chances[target->least] : 0;
    double enough = target->is_exact ? exactly : 1 - fewer;
    answers_affirm(sheet->answers, field, target->negated ? 1 - enough : enough, 0);
    return TRUE;
}

gboolean detector_locate(const Sheet *sheet, const FormField *field, const Target *target,
                         GError **error)
{
    g_autoptr(GPtrArray) sightings = gather(sheet, target, error);
    OasisAnswer *answer = answer_to(sheet->answers, field);
    for (guint i = 0; sightings && i < sightings->len; i++) {
        const Sighting *sighting = nth(sightings, i);
        double chance = sighting->score * fit_at_a_glance(sheet, target, sighting);
        /* The detector cannot tell which of several cars the language model meant. */
        if (target->check || field->of->plan.route == ROUTE_LANGUAGE)
            chance /= 1 + total_score(sightings) - sighting->score;
        if (chance > MAX(answer->probability, LEAST_BOX_SCORE))
            answers_locate(sheet->answers, field, sighting->box, chance);
    }
    return sightings != NULL;
}
