/* Which relations a record gives. The numbers were chosen on the dev split. */
#include "record/sections/relations.h"

#include "record/sections/pairs.h"
#include "record/sections/regions.h"

/* A relation is no truer than its ends. */
#define LEAST_SCORE 0.45f
#define LEAST_SCORE_OF_BOARD 0.3f
#define LEAST_SCORE_FOR_LAYOUT 0.7f
#define MAX_LAYOUT_RELATIONS 3
#define LEAST_SHARE_FOR_BACKDROP 0.05f
#define ABSENT_LOGIT (-1.0f)

static void add(Study *study, int subject, const char *predicate, int object)
{
    g_array_append_val(study->record->relations, ((OasisRelation){subject, predicate, object}));
}

/* Boards score low, being thin, and lying under someone's feet bears them out. */
static gboolean is_sure(const Figure *figure)
{
    return figure->object->score >= (has(figure, THING_BOARD) ? LEAST_SCORE_OF_BOARD : LEAST_SCORE);
}

/* Of several people, the one whose box has most of it. */
static gboolean find_user(Study *study, const Figure *thing)
{
    const Figure *user = NULL;
    const char *predicate = NULL;
    for (guint i = 0; i < study->figures->len; i++) {
        const Figure *person = study_figure(study, i);
        if (!has(person, THING_PERSON) || !is_sure(person) ||
            (user && inside(thing, person) <= inside(thing, user) + 0.1f))
            continue;
        const char *found = pair_predicate(PAIR_USE, &(Pair){study, person, thing});
        user = found ? person : user;
        predicate = found ? found : predicate;
    }
    if (user)
        add(study, user->object->id, predicate, thing->object->id);
    return user != NULL;
}

/* The smallest that fits: food is in the bowl, and the bowl on the table. */
static void find_support(Study *study, const Figure *thing)
{
    const Figure *support = NULL;
    const char *predicate = NULL;
    for (guint i = 0; i < study->figures->len; i++) {
        const Figure *other = study_figure(study, i);
        if (!is_sure(other) || (support && box_area(other->box) >= box_area(support->box)))
            continue;
        const char *found = pair_predicate(PAIR_SUPPORT, &(Pair){study, thing, other});
        support = found ? other : support;
        predicate = found ? found : predicate;
    }
    if (support)
        add(study, thing->object->id, predicate, support->object->id);
}

/* Whether something other than the ground bears it. */
static gboolean is_placed(const Study *study, const Figure *figure)
{
    static const char *const borne[] = {"riding", "standing_on", "on", "in", NULL};
    for (guint i = 0; i < study->record->relations->len; i++) {
        const OasisRelation *relation = &g_array_index(study->record->relations, OasisRelation, i);
        if (relation->subject == figure->object->id
                ? g_strv_contains(borne, relation->predicate)
                : relation->object == figure->object->id &&
                      g_str_equal(relation->predicate, "holding"))
            return TRUE;
    }
    return FALSE;
}

static gboolean is_free(const Study *study, const Figure *figure)
{
    return figure->object->score >= LEAST_SCORE_FOR_LAYOUT && !is_placed(study, figure);
}

static gboolean stands(const Figure *figure)
{
    return has(figure, THING_UPRIGHT | THING_TABLETOP | THING_CUDDLY | THING_ANIMAL) ||
           figure_is(figure, "train") || figure_is(figure, "sink");
}

static void find_layout(Study *study, PairKind kind)
{
    g_autoptr(GPtrArray) standing = g_ptr_array_new();
    for (guint i = 0; i < study->figures->len; i++) {
        Figure *figure = study_figure(study, i);
        if (stands(figure) && is_free(study, figure))
            g_ptr_array_add(standing, figure);
    }
    for (guint i = 0, found = 0; i < standing->len; i++) {
        for (guint j = 0; j < standing->len && found < MAX_LAYOUT_RELATIONS; j++) {
            Pair pair = {study, standing->pdata[i], standing->pdata[j]};
            const char *predicate = pair_predicate(kind, &pair);
            if (predicate)
                add(study, pair.subject->object->id, predicate, pair.object->object->id);
            found += predicate != NULL;
        }
    }
}

static gboolean is_doing(const Figure *figure, const char *action)
{
    return !g_strcmp0(figure->action, action);
}

static int count_shown(const Study *study, SceneryTrait first, SceneryTrait last)
{
    int count = 0;
    for (SceneryTrait trait = first; trait <= last; trait++)
        count += study_shows(study, trait);
    return count;
}

/* With no trace of land or water in the picture. */
static gboolean is_aloft(const Study *study, const Figure *figure)
{
    for (SceneryTrait trait = SCENERY_ROAD; trait < N_SCENERY; trait++)
        if (study->scenery.logits[trait] > ABSENT_LOGIT)
            return FALSE;
    return figure_is(figure, "airplane") || figure_is(figure, "kite");
}

/* The region that a figure must be on, given what it is and what ground there is; or 0. */
static int ground_of(const Study *study, const Figure *figure)
{
    gboolean feet_in_view = figure->box.bottom < 0.98f;
    if (has(figure, THING_VEHICLE))
        return regions_id(study, SCENERY_ROAD);
    if (figure_is(figure, "boat"))
        return study_shows(study, SCENERY_SAND) ? 0 : regions_id(study, SCENERY_WATER);
    if (has(figure, THING_FURNITURE)) /* too obvious to add to anything else */
        return study->record->relations->len ? 0 : regions_id(study, SCENERY_FLOOR);
    int ground = 0;
    for (SceneryTrait trait = SCENERY_ROAD; trait <= SCENERY_FLOOR; trait++)
        if (trait != SCENERY_WATER && study_shows(study, trait))
            ground = regions_id(study, trait);
    gboolean on_foot = is_doing(figure, "standing") || is_doing(figure, "walking");
    gboolean rests = is_doing(figure, "sitting") || is_doing(figure, "lying");
    gboolean on_ground = on_foot || (has(figure, THING_CUDDLY) && rests) ||
                         (has(figure, THING_ANIMAL) && has(figure, THING_UPRIGHT) &&
                          study_shows(study, SCENERY_OUTDOORS)) ||
                         (has(figure, THING_PERSON) && study_shows(study, SCENERY_SNOW));
    gboolean one_ground = count_shown(study, SCENERY_ROAD, SCENERY_FLOOR) == 1;
    return one_ground && feet_in_view && on_ground ? ground : 0;
}

static void find_grounds(Study *study)
{
    for (guint i = 0, found = 0; i < study->figures->len && found < MAX_LAYOUT_RELATIONS; i++) {
        const Figure *figure = study_figure(study, i);
        gboolean aloft = is_aloft(study, figure);
        int region = aloft ? regions_id(study, SCENERY_SKY) : ground_of(study, figure);
        if (!region || !is_free(study, figure))
            continue;
        const char *predicate = aloft                          ? "in"
                                : is_doing(figure, "walking")  ? "walking_on"
                                : is_doing(figure, "standing") ? "standing_on"
                                                               : "on";
        add(study, figure->object->id, predicate, region);
        found++;
    }
}

/* What is behind the largest thing that stands in the picture. A fence or a crowd may be nearer. */
static void find_backdrop(Study *study)
{
    const Figure *largest = NULL;
    for (guint i = 0; i < study->figures->len; i++) {
        const Figure *figure = study_figure(study, i);
        if (stands(figure) && figure->object->score >= LEAST_SCORE_FOR_LAYOUT &&
            (!largest || box_area(figure->box) > box_area(largest->box)))
            largest = figure;
    }
    if (!largest || box_area(largest->object->box) < LEAST_SHARE_FOR_BACKDROP)
        return;
    static const SceneryTrait backdrops[] = {SCENERY_WALL, SCENERY_BUILDINGS, SCENERY_TREES,
                                             SCENERY_MOUNTAINS};
    SceneryTrait best = backdrops[0];
    for (gsize i = 1; i < G_N_ELEMENTS(backdrops); i++)
        if (study->scenery.logits[backdrops[i]] > study->scenery.logits[best])
            best = backdrops[i];
    int region = regions_id(study, best);
    if (region)
        add(study, region, "behind", largest->object->id);
}

void relations_find(Study *study)
{
    const GArray *relations = study->record->relations;
    for (guint i = 0; i < study->figures->len; i++) {
        const Figure *figure = study_figure(study, i);
        if (is_sure(figure) && !find_user(study, figure))
            find_support(study, figure);
    }
    find_layout(study, PAIR_LAYOUT);
    find_grounds(study);

    /* These say less, and would only crowd a record that has others. */
    if (!relations->len)
        find_layout(study, PAIR_NEIGHBOURS);
    if (!relations->len)
        find_backdrop(study);
}
