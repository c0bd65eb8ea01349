#include "record/describe.h"

#include "record/keywords.h"
#include "record/languages/translate.h"
#include "record/sections/caption.h"
#include "record/sections/details.h"
#include "record/sections/events.h"
#include "record/sections/reasoning.h"
#include "record/sections/regions.h"
#include "record/sections/relations.h"
#include "record/sections/scene.h"
#include "record/sections/text.h"

Needs needs_of(const OasisOptions *options)
{
    guint sections = options_sections(options);
    gboolean of_actions = (sections & SECTIONS_OF_ACTIONS) != 0;
    gboolean with_objects = (sections & SECTION_OBJECTS) != 0;
    return (Needs){
        .objects = with_objects || of_actions,
        .masks = of_actions || (with_objects && options_fields(options) & FIELDS_FROM_MASKS),
        .text = (sections & (SECTION_TEXT | SECTION_REASONING)) != 0,
        .vlm = sections & (SECTION_SCENE | SECTION_REGIONS | SECTION_EVENTS | SECTION_REASONING) ||
               (with_objects && keywords_need_asking(options))};
}

char *models_path(const Models *models, const OasisModelSource *source)
{
    return g_strdup_printf("%s/%s.oasis", models->folder, source->name);
}

static gboolean load_vlm(Models *models, const Compute *compute, GError **error)
{
    g_autofree char *path = models_path(models, &vlm_source);
    g_autoptr(Vlm) vlm = vlm_load(compute, path, error);
    scenery_head_clear(&models->scenery);
    if (vlm && scenery_head_load(&models->scenery, vlm_patch_channels(vlm), error))
        models->vlm = g_steal_pointer(&vlm);
    return models->vlm != NULL;
}

gboolean models_load(Models *models, const Compute *compute, const OasisOptions *options,
                     GError **error)
{
    Needs needs = needs_of(options);
    g_autofree char *path = models_path(models, &detector_source);
    if (needs.objects &&
        !objects_load(&models->objects, compute, path, options, needs.masks, error))
        return FALSE;
    if (needs.text && !models->text && !(models->text = text_model_new(compute->kernels, error)))
        return FALSE;
    return !needs.vlm || models->vlm || load_vlm(models, compute, error);
}

void models_unload(Models *models)
{
    objects_unload(&models->objects);
    g_clear_pointer(&models->text, text_model_free);
    g_clear_pointer(&models->vlm, vlm_free);
    scenery_head_clear(&models->scenery);
}

gboolean describe_in_words(const Models *models, const Compute *compute, Study *study,
                           char **caption, GError **error)
{
    OasisRecord *record = study->record;
    OasisBox seen = study->options->roi;
    OasisPicture cut = picture_cut(study->picture, &seen);
    const TowerResult *sight = vlm_look(models->vlm, compute, &cut, error);
    if (!sight)
        return FALSE;
    record->evidence.scenery = scenery_head_run(&models->scenery, compute, &sight->patches);
    record->evidence.sight = vlm_memory(models->vlm);
    if (!study_take_scenery(study))
        return !team_check_cancelled(compute->team, error);

    g_autoptr(Interview) interview = interview_new();
    SceneQuestions scene = {0};
    if (record->sections & (SECTION_SCENE | SECTION_REASONING))
        scene = scene_ask(study, interview);
    g_autoptr(GArray) details = details_ask(study, interview);
    g_autoptr(GArray) keywords = keywords_ask(study, interview);
    if (!interview_run(interview, models->vlm, compute, error))
        return FALSE;
    if (scene.setting)
        scene_conclude(study, &scene);
    details_conclude(details);
    if (record->sections & SECTION_REGIONS)
        regions_find(study);
    if (!keywords_conclude(study, keywords, models->vlm, compute, error))
        return FALSE;

    if (!(record->sections & SECTION_REASONING) || !options_in_english(study->options))
        return !team_check_cancelled(compute->team, error);
    *caption = caption_write(study, models->vlm, compute, error);
    return *caption != NULL;
}

void describe_finish(Study *study, const char *caption)
{
    if (study->record->sections & SECTIONS_OF_ACTIONS) {
        relations_find(study);
        events_find(study);
    }
    Catalog catalog = catalog_open(options_language(study->options));
    if (study->record->sections & SECTION_REASONING)
        reasoning_write(study, &catalog, caption);
    if (!options_in_english(study->options))
        translate_record(study, &catalog);
}

OasisRecord *describe(const Models *models, const Compute *compute, const OasisPicture *picture,
                      const OasisOptions *options, GError **error)
{
    Needs needs = needs_of(options);
    g_autoptr(OasisRecord) record = record_new(options_sections(options));
    g_auto(Study) study = study_begin(picture, options, record);
    record->evidence = (Evidence){evidence_fingerprint(picture), oasis_options_copy(options)};
    g_autofree char *caption = NULL;
    if ((needs.objects && !objects_find(&models->objects, compute, &study, needs.masks, error)) ||
        (needs.text && !text_find(models->text, compute, &study, error)) ||
        (needs.vlm && !describe_in_words(models, compute, &study, &caption, error)))
        return NULL;
    describe_finish(&study, caption);
    return g_steal_pointer(&record);
}
