/* The objects of the frame in hand, as the tracks have them. */
#pragma once

#include "stream/lanes/spotter.h"

typedef struct {
    Track *track;
    OasisObject object; /* its name, box, score, colour and track */
} Member;

/* Of Member, best first. */
GArray *cast_members(const Spotter *spotter, const Moment *moment);

/* Of Sighting, best first: what the detector would give for this frame. */
GArray *cast_sightings(const Spotter *spotter, const Moment *moment);
