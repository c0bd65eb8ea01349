/* What the tracks have done since the last frame. */
#pragma once

#include "stream/tracks/tracker.h"
#include "stream/tracks/zones.h"

/* Appends an OasisEvent for each, without its `seq` and `actor`. Its strings are borrowed from the
 * tracks and the zones. A track has no events until it has a label. */
void track_events_find(Tracker *tracker, const GArray *zones, const OasisPicture *picture,
                       OasisBox bounds, GArray *events);

/* Tracks keep their standing in a zone that has the same name and points as before. */
void track_events_replace_zones(Tracker *tracker, const GArray *before, const GArray *zones);
