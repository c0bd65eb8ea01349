#include "record/objects.h"

#include "record/masks/masks.h"

#include <math.h>

#define FOREGROUND_AREA 0.4f
#define FOREGROUND_BOTTOM 0.9f

gboolean objects_load(ObjectModels *models, const Compute *compute, const char *detector_path,
                      const OasisOptions *options, GError **error)
{
    if (!models->detector && !(models->detector = detector_load(compute, detector_path, error)))
        return FALSE;
    for (GStrv name = options->classes; name && *name; name++)
        if (!options_check_word(*name, detector_names(models->detector), "class", error))
            return FALSE;
    if (models->mask_head || !(options_fields(options) & FIELDS_FROM_MASKS))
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
static GArray *select_objects(GArray *detections, const OasisPicture *picture, OasisBox region,
                              const OasisOptions *options)
{
    GArray *objects = g_array_new(FALSE, FALSE, sizeof(OasisObject));
    for (guint i = 0; i < detections->len && (int)objects->len < options->max_objects; i++) {
        const Detection *detection = &g_array_index(detections, Detection, i);
        /* Compared as it is written, so that `conf` set to a score keeps that object. */
        double score = rint(detection->score * 1000.0) / 1000;
        OasisBox box = box_within(region, picture_box_to_stored(picture, detection->box));
        OasisObject object = {(int)objects->len + 1, detection->name, box, (float)score,
                              position(picture_box_to_upright(picture, box))};
        gboolean wanted = !options->classes ||
                          g_strv_contains((const char *const *)options->classes, object.name);
        if (score >= options->conf && wanted && !is_suppressed(&object, objects, options)) {
            g_array_index(detections, Detection, objects->len) = *detection;
            g_array_append_val(objects, object);
        }
    }
    g_array_set_size(detections, objects->len);
    return objects;
}

gboolean objects_find(const ObjectModels *models, const Compute *compute,
                      const OasisPicture *picture, const OasisOptions *options, OasisRecord *record,
                      GError **error)
{
    OasisBox seen = options->roi;
    OasisPicture cut = picture_cut(picture, &seen);
    g_autoptr(GArray) detections =
        detector_run(models->detector, compute, &cut, options->size, error);
    if (!detections)
        return FALSE;
    record->objects = select_objects(detections, picture, seen, options);
    if (!detections->len || !(options_fields(options) & FIELDS_FROM_MASKS))
        return TRUE;

    const DetectorFeatures *features = detector_features(models->detector);
    g_autofree MaskLogits *logits = g_new(MaskLogits, detections->len);
    if (!mask_head_run(models->mask_head, compute, features, (Detection *)detections->data,
                       detections->len, logits, error))
        return FALSE;
    record->masks = masks_make(compute->team, &(MaskSource){picture, seen, &features->picture},
                               logits, record->objects, options, error);
    return record->masks != NULL;
}
