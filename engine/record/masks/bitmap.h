#pragma once

#include "record/masks/field.h"
#include "record/masks/polygon.h"

/* The source pixel that holds `point`. */
Vertex bitmap_pixel(Vertex point, int width, int height);

/* COCO's run lengths, as guint32: down each column in turn, background first. The pixel under each
 * of `points`, of which every object has one, is that object's whatever the fields say. */
GArray *bitmap_runs(const MaskField *fields, const Vertex *points, int count, int object, int width,
                    int height);
