#include "record/languages/translate.h"

typedef struct {
    const Catalog *catalog;
    GStringChunk *strings;
} Translator;

/* The interface has names in lower case, German nouns too. */
static void translate(const Translator *translator, const char *context, const char **words)
{
    if (!*words)
        return;
    g_autofree char *lower = g_utf8_strdown(catalog_text(translator->catalog, context, *words), -1);
    *words = g_string_chunk_insert_const(translator->strings, lower);
}

static void translate_object(const Translator *translator, const Figure *figure)
{
    OasisObject *object = figure->object;
    const char **adjectives[] = {&object->color, &object->size, &object->shape, &object->state,
                                 &object->posture};
    for (gsize i = 0; i < G_N_ELEMENTS(adjectives); i++) {
        if (*adjectives[i]) {
            g_autofree char *form =
                catalog_adjective(translator->catalog, *adjectives[i], object->name);
            *adjectives[i] = g_string_chunk_insert_const(translator->strings, form);
        }
    }
    translate(translator, "material", &object->material);
    translate(translator, "clothing", &object->clothing);
    if (!figure_is_renamed(figure))
        translate(translator, "name", &object->name);
}

void translate_record(Study *study, const Catalog *catalog)
{
    OasisRecord *record = study->record;
    Translator translator = {catalog, record->strings};
    for (guint i = 0; i < record->scene->len; i++)
        translate(&translator, "scene", &g_array_index(record->scene, OasisSceneEntry, i).value);
    for (guint i = 0; i < study->figures->len; i++)
        translate_object(&translator, study_figure(study, i));
    for (guint i = 0; i < record->regions->len; i++) {
        OasisRegion *region = &g_array_index(record->regions, OasisRegion, i);
        if (region->position) /* a keyword has none */
            translate(&translator, "scene", &region->name);
    }
    for (guint i = 0; i < record->events->len; i++) {
        OasisEvent *event = &g_array_index(record->events, OasisEvent, i);
        gboolean of_animal =
            event->target && study_figure(study, event->target - 1)->thing->traits & THING_ANIMAL;
        translate(&translator, of_animal ? "action on an animal" : "action", &event->action);
    }
}
