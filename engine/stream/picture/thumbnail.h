/* A small copy of each frame, on which change and motion are judged. It has the picture's true
 * shape, on its stored axes. */
#pragma once

#include "ops/box.h"
#include "ops/picture.h"
#include "ops/tensor.h"

#define CELL 8 /* pixels a side; a thumbnail is a whole number of cells */

/* Starts zeroed. */
typedef struct {
    int width, height;
    OasisBox view;    /* the part of the picture that it shows */
    OasisPoint scale; /* its pixels in the whole picture's width and height */
    float brightness; /* mean luma, and at least 1 */

    gboolean is_slow; /* frames are too far apart to wait for another */

    /* One block. */
    guint8 *colours; /* R, G, B and 0 */
    guint8 *luma;
    guint8 *background; /* what each pixel has mostly shown of late */
    guint8 *steady;     /* the median of the last three frames, which has no rain in it */
    guint8 *earlier[2];
} Thumbnail;

/* Runs on the calling thread. `is_reshaped` says that it does not line up with the last. */
gboolean thumbnail_take(Thumbnail *thumbnail, const Kernels *kernels, const OasisPicture *picture,
                        OasisBox view, Arena *scratch, gboolean *is_reshaped, GError **error);

/* One of these two follows each take, and sets `background` and `steady`: with the frames before,
 * of which the last came `step` seconds ago, or without. */
void thumbnail_learn(Thumbnail *thumbnail, double step);
void thumbnail_forget(Thumbnail *thumbnail);

/* Without `steady` and `earlier`. */
Thumbnail thumbnail_copy(const Thumbnail *thumbnail);
void thumbnail_clear(Thumbnail *thumbnail);

/* From the whole picture's axes to pixels. */
static inline OasisBox thumbnail_box(const Thumbnail *thumbnail, OasisBox box)
{
    return box_within((OasisBox){0, 0, (float)thumbnail->width, (float)thumbnail->height},
                      box_relative(thumbnail->view, box));
}

/* In pixels: the side of a square as large as `box`, and the length of a step. */
static inline float thumbnail_side(const Thumbnail *thumbnail, OasisBox box)
{
    return MAX(sqrtf(box_area(box) * thumbnail->scale.x * thumbnail->scale.y), 1);
}

static inline float thumbnail_length(const Thumbnail *thumbnail, OasisPoint step)
{
    return hypotf(step.x * thumbnail->scale.x, step.y * thumbnail->scale.y);
}

static inline OasisBox thumbnail_grow(const Thumbnail *thumbnail, OasisBox box, float pixels)
{
    return box_grown(box, pixels / thumbnail->scale.x, pixels / thumbnail->scale.y);
}
