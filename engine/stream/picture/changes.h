/* Where the picture differs from what a model last saw there. Boxes are on the whole picture.
 *
 * A cell is compared after its brightness and contrast are matched, so exposure and soft shadows do
 * not count. The bar rises with the noise. A place that keeps changing to no purpose, as a clock or
 * a tree does, is heeded less and less. */
#pragma once

#include "stream/picture/thumbnail.h"

typedef struct Cell Cell;

/* Starts zeroed. */
typedef struct {
    int across, down;
    OasisBox view;
    guint8 *baseline;
    Cell *cells;
    float noise;
} Changes;

/* Takes `part` of this frame as seen. It must be all of it when the thumbnail is reshaped. */
void changes_accept(Changes *changes, const Thumbnail *thumbnail, OasisBox part);

void changes_measure(Changes *changes, const Thumbnail *thumbnail);

/* The share of the cells under `box` that differ. */
float changes_share(const Changes *changes, OasisBox box);

/* Boxes round the patches of lasting change in `part` that are neither explained nor ignored. */
GArray *changes_find(Changes *changes, OasisBox part, double now);

/* Change under `box` is accounted for until then. */
void changes_explain(Changes *changes, OasisBox box, double until);

/* Ignores for a while what changes_find() last found in `part`, and for longer each time. With
 * `clocks_only`, it does so only if that is small and changed in one go. */
void changes_dismiss(Changes *changes, OasisBox part, double now, gboolean clocks_only);

/* Takes that back, since something was there after all. */
void changes_heed(Changes *changes, OasisBox box);

void changes_clear(Changes *changes);
