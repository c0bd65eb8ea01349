/* The detector's lane: when it looks, and what it makes of the tracks. */
#pragma once

#include "stream/lanes/lane.h"
#include "stream/picture/changes.h"
#include "stream/tracks/tracker.h"

typedef struct {
    Lane lane;
    Tracker tracker;
    Changes changes;
    float credit;  /* whole looks that it may still take */
    OasisBox lead; /* something that the last look saw only a part of */

    /* Of the last whole look. */
    double surveyed_at;
    OasisPoint survey_drift;
    double restless_from; /* when much first changed after it */
    GArray *sightings;    /* every candidate */
    GArray *leftovers;    /* those that no track stands for, while their pixels stay as they were */

    double photo_at; /* the frame whose objects are the detector's own, as on a photo */
} Spotter;

void spotter_init(Spotter *spotter);
void spotter_clear(Spotter *spotter);
void spotter_reset(Spotter *spotter);

/* For each frame, between collecting and dispatching. */
void spotter_follow(Spotter *spotter, const Moment *moment);
