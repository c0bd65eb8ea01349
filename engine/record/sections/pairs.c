/* The numbers in the rules were chosen on the dev split. */
#include "record/sections/pairs.h"

#include "record/masks/masks.h"

static float width(const Figure *figure)
{
    return figure->box.right - figure->box.left;
}

static float height(const Figure *figure)
{
    return figure->box.bottom - figure->box.top;
}

/* Where `y` is on a figure: 0 at its top, 1 at its bottom. */
static float level(float y, const Figure *figure)
{
    return (y - figure->box.top) / (height(figure) + G_MINFLOAT);
}

static float middle(const Figure *figure)
{
    return (figure->box.top + figure->box.bottom) / 2;
}

static gboolean centred_over(const Figure *figure, const Figure *base)
{
    float x = (figure->box.left + figure->box.right) / 2;
    return x > base->box.left && x < base->box.right;
}

static float size_ratio(const Figure *figure, const Figure *other)
{
    return sqrtf(box_area(figure->box) / (box_area(other->box) + G_MINFLOAT));
}

/* Between the outlines, in heights of the picture; 0 where one lies within the other. */
static float gap(const Pair *pair)
{
    const Study *study = pair->study;
    const ObjectMask *masks = (ObjectMask *)study->record->masks->data;
    const GPtrArray *first = masks[pair->subject->object->id - 1].rings;
    const GPtrArray *second = masks[pair->object->object->id - 1].rings;
    double across = picture_aspect(study->picture) / UNITS, down = 1.0 / UNITS, least = G_MAXFLOAT;
    gboolean transposed = picture_turn(study->picture).transposed;
    for (guint i = 0; i < first->len; i++)
        for (guint j = 0; j < second->len; j++)
            least =
                fmin(least, polygon_gap(first->pdata[i], second->pdata[j],
                                        transposed ? down : across, transposed ? across : down));
    return (float)least;
}

/* `slack` is a share of the subject's longer side. */
static gboolean touch(const Pair *pair, float slack)
{
    return gap(pair) <= slack * MAX(width(pair->subject), height(pair->subject));
}

static gboolean is_astride(const Pair *pair)
{
    const Figure *rider = pair->subject, *mount = pair->object;
    float feet = level(rider->box.bottom, mount), size = size_ratio(rider, mount);
    return has(mount, THING_MOUNT) && centred_over(rider, mount) &&
           level(rider->box.top, mount) < -0.05f && feet > 0 && feet < 0.93f && size > 0.2f &&
           size < 1.7f && touch(pair, 0.1f);
}

static gboolean is_on_board(const Pair *pair)
{
    const Figure *rider = pair->subject, *board = pair->object;
    float at = level(middle(board), rider), size = size_ratio(board, rider);
    return has(board, THING_BOARD) && at > 0.75f && at < 1.35f && size > 0.1f && size < 1.5f &&
           board->box.right > rider->box.left && board->box.left < rider->box.right &&
           touch(pair, 0.12f);
}

static gboolean rides(const Pair *pair)
{
    return is_astride(pair) || (is_on_board(pair) && !figure_is(pair->object, "skis"));
}

static gboolean wears(const Pair *pair)
{
    const Figure *person = pair->subject, *thing = pair->object;
    return has(thing, THING_WORN) && inside(thing, person) > 0.6f &&
           size_ratio(thing, person) < 0.6f && level(middle(thing), person) < 0.85f &&
           touch(pair, 0.02f);
}

static gboolean is_on_table(const Pair *pair)
{
    const Figure *thing = pair->subject, *table = pair->object;
    float foot = level(thing->box.bottom, table);
    return figure_is(table, "dining table") && has(thing, THING_TABLETOP) &&
           centred_over(thing, table) && foot > 0.02f && foot < 1.02f &&
           size_ratio(thing, table) < 0.95f;
}

static gboolean lies_on_a_table(const Study *study, const Figure *thing)
{
    for (guint i = 0; i < study->figures->len; i++)
        if (is_on_table(&(Pair){study, thing, study_figure(study, i)}))
            return TRUE;
    return FALSE;
}

static gboolean holds(const Pair *pair)
{
    const Figure *person = pair->subject, *thing = pair->object;
    float at = level(middle(thing), person), size = size_ratio(thing, person);
    if (figure_is(thing, "umbrella"))
        return centred_over(person, thing) && at > -0.4f && at < 0.35f && size > 0.4f && size < 2 &&
               touch(pair, 0.1f);
    if (has(thing, THING_BOARD))
        return at > 0.2f && at < 0.7f && size > 0.3f && size < 1.6f &&
               inside(thing, person) > 0.2f && touch(pair, 0.01f);
    if (has(thing, THING_WIELDED))
        return size < 0.9f && at < 0.95f && touch(pair, 0.02f);
    return has(thing, THING_HANDY) && inside(thing, person) > 0.85f && at < 0.8f && size > 0.08f &&
           touch(pair, 0.005f) && !lies_on_a_table(pair->study, thing);
}

static gboolean sits_on(const Pair *pair)
{
    const Figure *sitter = pair->subject, *seat = pair->object;
    if (has(seat, THING_SOFT) && has(sitter, THING_CUDDLY | THING_PERSON) &&
        inside(sitter, seat) > 0.8f && size_ratio(sitter, seat) < 0.95f)
        return touch(pair, 0.02f);
    if (has(seat, THING_SOFT) && has(sitter, THING_CUDDLY)) { /* it may rise above the bed */
        float paws = level(sitter->box.bottom, seat);
        if (centred_over(sitter, seat) && paws > 0.15f && paws < 0.9f &&
            inside(sitter, seat) > 0.3f && size_ratio(sitter, seat) < 0.95f)
            return touch(pair, 0.02f);
    }
    float size = size_ratio(sitter, seat), feet = level(sitter->box.bottom, seat);
    gboolean sitting = has(sitter, THING_CUDDLY) || !g_strcmp0(sitter->action, "sitting");
    return has(seat, THING_SEAT) && sitting && centred_over(sitter, seat) && size > 0.3f &&
           size < 2 && feet > 0.4f && feet < 1.3f && inside(sitter, seat) > 0.35f &&
           touch(pair, 0.02f);
}

static gboolean rests_on(const Pair *pair)
{
    return is_on_table(pair) || sits_on(pair);
}

static gboolean is_in(const Pair *pair)
{
    const Figure *content = pair->subject, *container = pair->object;
    gboolean fits = has(content, THING_FOOD) || figure_is(content, "spoon")
                        ? figure_is(container, "bowl")
                    : has(content, THING_CUDDLY)
                        ? figure_is(container, "suitcase") || figure_is(container, "sink")
                        : FALSE;
    return fits && inside(content, container) > 0.85f && size_ratio(content, container) < 0.95f;
}

/* What lies wholly within a box may be on its screen or behind its window, and what rises
 * above a sink stands on its rim. */
static gboolean is_in_front(const Pair *pair)
{
    const Figure *near = pair->subject, *far = pair->object;
    return !figure_is(near, "sink") && level(far->box.bottom, near) < 0.8f &&
           level(near->box.bottom, far) > 1.15f &&
           MAX(inside(near, far), inside(far, near)) > 0.2f && inside(far, near) < 0.95f &&
           touch(pair, 0.01f);
}

static gboolean is_beside(const Pair *pair)
{
    const Figure *one = pair->subject, *other = pair->object;
    float shorter = MIN(height(one), height(other)), taller = MAX(height(one), height(other));
    return one < other && fabsf(one->box.bottom - other->box.bottom) < 0.2f * shorter &&
           taller < 2 * shorter && MAX(inside(one, other), inside(other, one)) < 0.5f &&
           gap(pair) < 0.3f * shorter;
}

/* Things of like size whose outlines all but meet, whatever they stand on. */
static gboolean is_close(const Pair *pair)
{
    const Figure *one = pair->subject, *other = pair->object;
    float size = size_ratio(one, other);
    gboolean contained = MAX(inside(one, other), inside(other, one)) > 0.8f &&
                         !(has(one, THING_ACTOR) && has(other, THING_ACTOR));
    return one < other && size > 0.33f && size < 3 && !contained &&
           gap(pair) < 0.25f * sqrtf(MIN(box_area(one->box), box_area(other->box)));
}

typedef struct {
    const char *predicate;
    gboolean (*holds)(const Pair *pair);
} Rule;

/* An object is ridden, worn or held by one person, and lies on or in one thing. */
static const Rule uses[] = {
    {"riding", rides}, {"standing_on", is_on_board}, {"wearing", wears}, {"holding", holds}, {0}};
static const Rule supports[] = {{"in", is_in}, {"on", rests_on}, {0}};
static const Rule layouts[] = {{"in_front_of", is_in_front}, {"next_to", is_beside}, {0}};
static const Rule neighbours[] = {{"next_to", is_close}, {0}};

const char *pair_predicate(PairKind kind, const Pair *pair)
{
    static const Rule *const rules[] = {[PAIR_USE] = uses,
                                        [PAIR_SUPPORT] = supports,
                                        [PAIR_LAYOUT] = layouts,
                                        [PAIR_NEIGHBOURS] = neighbours};
    if (pair->subject == pair->object)
        return NULL;
    const Rule *rule = rules[kind];
    while (rule->predicate && !rule->holds(pair))
        rule++;
    return rule->predicate;
}
