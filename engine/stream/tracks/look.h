/* A run of the detector, and how it corrects one track. */
#pragma once

#include "stream/tracks/track.h"

#define COVERED_SHARE 0.25f
#define GLIMPSE_AREA 0.6f
#define REPEAT_SHARE 0.8f
#define LASTING_MISFIT 0.4f

/* Its frame may be some way back. */
typedef struct {
    OasisBox region;
    float zoom; /* 1 is the scale of a look at the whole picture */
    gboolean is_whole;
    gboolean is_fresh; /* the first since a cut */
    double time;
    OasisPoint drift;
    Thumbnail thumbnail;
    GArray *changed;  /* boxes of the unexplained change that it was meant for */
    GArray *findings; /* objects in order, and then faint ones */
} Look;

/* The look has found it, or should have. `tracks` are all of them, since others may hide it. */
void track_hit(const GPtrArray *tracks, Track *track, const Finding *finding, const Look *look);
void track_miss(const GPtrArray *tracks, Track *track, const Look *look);

/* The part of a hit that a new track needs too: its name, mask and colour. */
void track_note_finding(Track *track, const Finding *finding, const Look *look);
