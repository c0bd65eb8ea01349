#include "record/sections/events.h"

/* What a relation to a thing amounts to. `thing` NULL is any. The first that fits counts. */
static const struct {
    const char *predicate, *thing, *action;
    gboolean has_target;
} meanings[] = {
    {"standing_on", "skis", "skiing"},
    {"riding", "snowboard", "snowboarding"},
    {"riding", "skateboard", "skateboarding"},
    {"riding", "surfboard", "surfing"},
    {"riding", NULL, "riding", TRUE},
    {"holding", "tennis racket", "playing tennis"},
    {"holding", "baseball bat", "playing baseball"},
    {"wearing", "baseball glove", "playing baseball"},
    {"holding", "frisbee", "playing frisbee"},
    {"holding", NULL, "holding", TRUE},
};

static OasisEvent from_relations(const Study *study, int actor)
{
    for (gsize i = 0; i < G_N_ELEMENTS(meanings); i++) {
        for (guint r = 0; r < study->record->relations->len; r++) {
            const OasisRelation *relation =
                &g_array_index(study->record->relations, OasisRelation, r);
            gboolean to_object = relation->object <= (int)study->figures->len;
            if (relation->subject == actor && to_object &&
                g_str_equal(relation->predicate, meanings[i].predicate) &&
                (!meanings[i].thing ||
                 figure_is(study_figure(study, relation->object - 1), meanings[i].thing)))
                return (OasisEvent){actor, meanings[i].action,
                                    meanings[i].has_target ? relation->object : 0};
        }
    }
    return (OasisEvent){0};
}

void events_find(Study *study)
{
    for (guint i = 0; i < study->figures->len; i++) {
        const Figure *figure = study_figure(study, i);
        OasisEvent event = from_relations(study, figure->object->id);
        if (event.action)
            g_array_append_val(study->record->events, event);
        if (figure->action && (!event.action || g_str_equal(event.action, "holding")))
            g_array_append_val(study->record->events,
                               ((OasisEvent){figure->object->id, figure->action}));
    }
}
