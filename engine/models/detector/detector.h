/* The object detector, as the rest of the engine sees it. Behind this is DETR on a ResNet. */
#pragma once

#include "ops/picture.h"
#include "ops/tokens.h"

typedef struct Detector Detector;

typedef struct {
    const char *name; /* interned */
    float score;      /* calibrated: the chance that the name and the box are right */
    OasisBox box;     /* on the upright picture, and within it */
    int label;        /* the name's COCO category */
} Detection;

typedef struct {
    int size;                    /* the option of that name */
    const char *const *favoured; /* NULL, or names that end with NULL */
    float bonus;                 /* added to their logits */
} DetectorQuery;

#define DETECTOR_MAPS 5

/* What a run leaves behind, until the next: bytes that cover the upright picture. */
typedef struct {
    Tensor picture;             /* R, G, B and 0, at the working size */
    Tensor maps[DETECTOR_MAPS]; /* the backbone's stages, finest first, then the encoder's result */
} DetectorFeatures;

extern const OasisModelSource detector_source;

/* From the published files in `folder` to a .oasis file at `path`. */
gboolean detector_pack(const char *folder, const char *path, GError **error);

Detector *detector_load(const Compute *compute, const char *path, GError **error);
void detector_free(Detector *detector);

/* What it can find; ends with NULL. */
const char *const *detector_names(const Detector *detector);

const DetectorFeatures *detector_features(const Detector *detector);

/* What the bytes of one of the maps mean. */
ByteScale detector_map_scale(const Detector *detector, int map, int *channels);

/* Every candidate, however unlikely, best first. */
GArray *detector_run(Detector *detector, const Compute *compute, const OasisPicture *picture,
                     const DetectorQuery *query, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Detector, detector_free)
