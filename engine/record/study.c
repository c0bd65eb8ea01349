#include "record/study.h"

#include "ops/box.h"

#define LEAST_SHARE 0.012f
#define LEAST_SCORE 0.5f

Study study_begin(const OasisPicture *picture, const OasisOptions *options, OasisRecord *record)
{
    return (Study){picture, options, record, g_array_new(FALSE, FALSE, sizeof(Sighting)),
                   g_array_new(FALSE, FALSE, sizeof(Figure))};
}

void study_clear(Study *study)
{
    g_array_unref(study->candidates);
    g_array_unref(study->figures);
    g_free(study->logits);
}

gboolean study_take_scenery(Study *study)
{
    const Scenery *scenery = &study->record->evidence.scenery;
    gboolean shows_nothing = scenery->logits[SCENERY_NOTHING] > 0;
    study->scenery = shows_nothing ? (Scenery){0} : *scenery;
    return !shows_nothing;
}

gboolean study_stands_out(const Study *study, const Figure *figure, float factor)
{
    float area = box_area(figure->object->box);
    for (guint i = 0; i < study->figures->len; i++) {
        const Figure *other = study_figure(study, i);
        if (other != figure && other->thing == figure->thing &&
            factor * box_area(other->object->box) > area)
            return FALSE;
    }
    return area >= LEAST_SHARE * box_area(study->options->roi) &&
           figure->object->score >= LEAST_SCORE;
}
