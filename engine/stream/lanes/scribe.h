/* The reader's lane. Text is read again where it has changed, is voted on over frames, and moves
 * with what it is written on. */
#pragma once

#include "stream/lanes/lane.h"
#include "stream/picture/changes.h"
#include "stream/tracks/tracker.h"

typedef struct {
    Lane lane;
    const Tracker *tracker;
    Changes changes;
    GPtrArray *lines; /* in reading order */
    double surveyed_at;
    double rests_until;
    gboolean has_changed; /* the caller clears it */
} Scribe;

void scribe_init(Scribe *scribe, const Tracker *tracker);
void scribe_clear(Scribe *scribe);
void scribe_reset(Scribe *scribe);

/* For each frame, once the tracks have been followed. */
void scribe_follow(Scribe *scribe, const Moment *moment);

/* Of OasisText; the array owns the strings. */
GArray *scribe_lines(const Scribe *scribe);
