/* What an object looked like when the detector last saw it, for finding it in later frames. */
#pragma once

#include "stream/picture/thumbnail.h"

#define MAX_TEMPLATE_POINTS 400
#define PALETTE_SIDE 3

typedef struct {
    int count;
    gint16 xs[MAX_TEMPLATE_POINTS], ys[MAX_TEMPLATE_POINTS];
    guint8 luma[MAX_TEMPLATE_POINTS], weights[MAX_TEMPLATE_POINTS];
    OasisPoint centre; /* of the box that it was cut from */
    float brightness;  /* of that frame */
    float novelty;     /* from 0 to 1: how much of it is not the background */
} Template;

/* The mean colour of each part of an object, for telling it from others. */
typedef struct {
    float parts[PALETTE_SIDE * PALETTE_SIDE][3];
} Palette;

/* Pixels count for more near the middle of `box` and where they are not the background's, and for
 * little under any of the boxes in `covers`, which may be NULL. */
void template_cut(Template *template, Palette *palette, const Thumbnail *thumbnail, OasisBox box,
                  const GArray *covers);

/* From 0 to 1: how badly it fits with its centre at `centre`. */
float template_misfit(const Template *template, const Thumbnail *thumbnail, OasisPoint centre);

/* Moves `centre` to the best fit within `reach` pixels, and returns the misfit there. */
float template_find(const Template *template, const Thumbnail *thumbnail, float reach,
                    OasisPoint *centre);

/* From 0 to 1. */
float palette_distance(const Palette *a, const Palette *b);
void palette_blend(Palette *palette, const Palette *towards, float share);
