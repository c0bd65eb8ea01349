#include "record/sections/objects.h"

#include "record/keywords.h"
#include "record/masks/masks.h"

#include <math.h>

#define FOREGROUND_AREA 0.4f
#define FOREGROUND_BOTTOM 0.9f
#define MAX_KEYWORD_BONUS 1.5f

gboolean objects_load(ObjectModels *models, const Compute *compute, const char *detector_path,
                      const OasisOptions *options, gboolean with_masks, GError **error)
{
    if (!models->detector && !(models->detector = detector_load(compute, detector_path, error)))
        return FALSE;
    for (GStrv name = options->classes; name && *name; name++)
        if (!options_check_word(*name, detector_names(models->detector), "class", error))
            return FALSE;
    if (models->mask_head || !with_masks)
        return TRUE;
    models->mask_head = mask_head_new(compute, models->detector, error);
    return models->mask_head != NULL;
}

void objects_unload(ObjectModels *models)
{
    g_clear_pointer(&models->mask_head, mask_head_free);
    g_clear_pointer(&models->detector, detector_free);
}

/* A box alone does not show that a thing is far away, so this never says "background". */
static const char *position(OasisBox upright)
{
    if (box_area(upright) >= FOREGROUND_AREA && upright.bottom >= FOREGROUND_BOTTOM)
        return "foreground";
    float x = (upright.left + upright.right - 1) / 2, y = (upright.top + upright.bottom - 1) / 2;
    if (fmaxf(fabsf(x), fabsf(y)) <= 1.f / 6)
        return "center";
    if (fabsf(x) >= fabsf(y))
        return x < 0 ? "left" : "right";
    return y < 0 ? "top" : "bottom";
}

static gboolean is_suppressed(const OasisObject *object, const GArray *better,
                              const OasisOptions *options)
{
    for (guint i = 0; i < better->len; i++) {
        const OasisObject *other = &g_array_index(better, OasisObject, i);
        if ((options->agnostic_nms || (options->nms && g_str_equal(other->name, object->name))) &&
            box_iou(other->box, object->box) > options->iou)
            return TRUE;
    }
    return FALSE;
}

/* Leaves in `detections`, which were made within `region`, only those that became objects. */
static void select_objects(GArray *detections, const OasisPicture *picture, OasisBox region,
                           const OasisOptions *options, GArray *objects)
{
    for (guint i = 0; i < detections->len && (int)objects->len < options->max_objects; i++) {
        const Detection *detection = &g_array_index(detections, Detection, i);
        /* Compared as it is written, so that `conf` set to a score keeps that object. */
        double score = rint(detection->score * 1000.0) / 1000;
        OasisBox box = box_within(region, picture_box_to_stored(picture, detection->box));
        OasisObject object = {.name = detection->name, box, (float)score};
        if (score >= options->conf && options_want_class(options, object.name) &&
            !is_suppressed(&object, objects, options)) {
            g_array_index(detections, Detection, objects->len) = *detection;
            g_array_append_val(objects, object);
        }
    }
    g_array_set_size(detections, objects->len);
}

void objects_arrange(Study *study)
{
    static const Thing unknown = {""};
    float aspect = (float)picture_aspect(study->picture);
    for (guint i = 0; i < study->record->objects->len; i++) {
        OasisObject *object = &g_array_index(study->record->objects, OasisObject, i);
        const Thing *thing = thing_called(object->name);
        OasisBox box = picture_box_to_upright(study->picture, object->box);
        object->id = (int)i + 1;
        object->position = position(box);
        Figure figure = {object, thing ? thing : &unknown,
                         box_within((OasisBox){0, 0, aspect, 1}, box)};
        g_array_append_val(study->figures, figure);
    }
}

static void add_candidates(Study *study, const GArray *detections, OasisBox region)
{
    for (guint i = 0; i < detections->len; i++) {
        const Detection *detection = &g_array_index(detections, Detection, i);
        OasisBox box = box_within(region, picture_box_to_stored(study->picture, detection->box));
        g_array_append_val(study->candidates, ((Sighting){detection->name, detection->score, box}));
    }
}

gboolean objects_find(const ObjectModels *models, const Compute *compute, Study *study,
                      gboolean with_masks, GError **error)
{
    const OasisPicture *picture = study->picture;
    const OasisOptions *options = study->options;
    OasisRecord *record = study->record;
    OasisBox seen = options->roi;
    OasisPicture cut = picture_cut(picture, &seen);
    g_autoptr(GPtrArray) favoured = keywords_known_names(options);
    DetectorQuery query = {options->size, (const char *const *)favoured->pdata,
                           (float)(options->keyword_bias / 100) * MAX_KEYWORD_BONUS};
    g_autoptr(GArray) detections = detector_run(models->detector, compute, &cut, &query, error);
    if (!detections)
        return FALSE;
    add_candidates(study, detections, seen);
    if (!query.favoured[0])
        record->evidence.sightings = g_array_ref(study->candidates);
    select_objects(detections, picture, seen, options, record->objects);
    objects_arrange(study);
    if (!detections->len || !with_masks)
        return TRUE;

    const DetectorFeatures *features = detector_features(models->detector);
    MaskLogits *logits = study->logits = g_new(MaskLogits, detections->len);
    if (!mask_head_run(models->mask_head, compute, features, (Detection *)detections->data,
                       detections->len, logits, error))
        return FALSE;
    for (guint i = 0; i < detections->len; i++)
        logits[i].region = box_within(picture_box_to_upright(picture, seen), logits[i].region);
    record->masks = masks_make(compute->team, &(MaskSource){picture, seen, &features->picture},
                               logits, record->objects, options, error);
    if (record->masks && options_fields(options) & FIELD_DESCRIPTION)
        evidence_add_colours(&record->evidence, record->objects);
    return record->masks != NULL;
}
