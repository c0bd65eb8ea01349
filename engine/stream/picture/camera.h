/* What happens to the picture as a whole: the camera pans or shakes, or the video cuts. */
#pragma once

#include "stream/picture/thumbnail.h"

#define CAMERA_BLOCKS 16 /* a side */

typedef struct {
    int x, y;
} Shift;

/* Starts zeroed. */
typedef struct {
    OasisPoint drift;            /* how far the scene has slid in the picture, in all */
    gboolean has_moved, has_cut; /* since the last frame */

    /* Shifts are measured from one frame for a while, so that slow ones add up. */
    guint8 *key;
    double key_age;
    float key_brightness;
    Shift offset, pace;
    float blocks[CAMERA_BLOCKS * CAMERA_BLOCKS]; /* the last frame's mean luma */
} Camera;

/* For the first frame, or one that does not line up with the last. It counts as a cut. */
void camera_restart(Camera *camera, const Thumbnail *thumbnail);

void camera_follow(Camera *camera, const Thumbnail *thumbnail, double step);
void camera_clear(Camera *camera);
