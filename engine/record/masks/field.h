/* An object's mask as a function of place, which is positive on the object. Every format is read
 * from it, so they agree. Places are in UNITS, on the stored picture. */
#pragma once

#include "models/masks/mask-head.h"
#include "ops/box.h"

typedef struct {
    UnitBox box;                      /* nothing outside it belongs to the object */
    OasisBox region;                  /* what the grid covers */
    float grid[MASK_GRID][MASK_GRID]; /* [x][y]: logits, less the threshold's */
    float claim;                      /* added to them when objects contend for a place */
} MaskField;

/* The region of `logits` is on the whole upright picture. */
void field_init(MaskField *field, const MaskLogits *logits, const OasisObject *object,
                const OasisPicture *picture, double threshold);

/* Reads one object's field down columns, at fixed heights, with what others win taken away. */
typedef struct FieldReader FieldReader;

/* `ys` rise, and are in the object's box. */
FieldReader *field_reader_new(const MaskField *fields, int count, int object, const float *ys,
                              int n_ys);
void field_reader_free(FieldReader *reader);

/* A value for each of `ys`, which last until the next call. */
const float *field_reader_column(FieldReader *reader, float x);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FieldReader, field_reader_free)
