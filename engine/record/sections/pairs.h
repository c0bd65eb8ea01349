/* What the boxes, outlines and kinds of two figures say of how they stand to each other. */
#pragma once

#include "ops/box.h"
#include "record/study.h"

typedef struct {
    const Study *study;
    const Figure *subject, *object;
} Pair;

typedef enum {
    PAIR_USE,
    PAIR_SUPPORT,
    PAIR_LAYOUT,
    PAIR_NEIGHBOURS
} PairKind;

/* The first predicate of that kind that holds, or NULL. */
const char *pair_predicate(PairKind kind, const Pair *pair);

static inline gboolean has(const Figure *figure, guint traits)
{
    return (figure->thing->traits & traits) != 0;
}

/* How much of the box of `part` lies in that of `whole`. */
static inline float inside(const Figure *part, const Figure *whole)
{
    return box_shared_area(part->box, whole->box) / (box_area(part->box) + G_MINFLOAT);
}
