/* What the sections share while one picture is being described. All is in English until the end. */
#pragma once

#include "models/masks/mask-head.h"
#include "models/vlm/scenery.h"
#include "record/options.h"
#include "record/record.h"
#include "record/things.h"

/* An object, as it stands in the upright picture. */
typedef struct {
    OasisObject *object;
    const Thing *thing;
    OasisBox box;       /* in heights of the picture, on both axes */
    const char *action; /* what the language model says it is doing, or NULL */
} Figure;

typedef struct {
    const OasisPicture *picture;
    const OasisOptions *options;
    OasisRecord *record;
    GArray *candidates; /* every Sighting, whatever the options keep */
    GArray *figures;    /* one for each object */
    Scenery scenery;    /* unset unless the tower has run */
    MaskLogits *logits; /* one for each object, if they have masks; on the whole picture */
} Study;

/* It borrows all three. */
Study study_begin(const OasisPicture *picture, const OasisOptions *options, OasisRecord *record);
void study_clear(Study *study);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Study, study_clear)

static inline Figure *study_figure(const Study *study, guint index)
{
    return &g_array_index(study->figures, Figure, index);
}

static inline gboolean study_shows(const Study *study, SceneryTrait trait)
{
    return study->scenery.logits[trait] > 0;
}

/* From the record's evidence. FALSE, and no traits, if the picture shows nothing. */
gboolean study_take_scenery(Study *study);

static inline gboolean figure_is(const Figure *figure, const char *name)
{
    return g_str_equal(figure->thing->name, name);
}

/* By a keyword. */
static inline gboolean figure_is_renamed(const Figure *figure)
{
    return !figure_is(figure, figure->object->name);
}

/* Whether it is the largest of its kind by `factor`, and can be made out. */
gboolean study_stands_out(const Study *study, const Figure *figure, float factor);

/* A question can only say "the dog". This tells whether that is sure to mean `figure`. */
static inline gboolean study_singles_out(const Study *study, const Figure *figure)
{
    return study_stands_out(study, figure, 2.5f);
}
