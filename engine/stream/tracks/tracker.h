/* The tracks of one stream: how they begin, are corrected by the detector, and end. */
#pragma once

#include "stream/tracks/look.h"

typedef struct {
    GPtrArray *tracks; /* oldest first */
    guint last_key;
    int last_number;
    gboolean has_changed; /* in what it shows; the caller clears it */
} Tracker;

void tracker_init(Tracker *tracker);
void tracker_clear(Tracker *tracker);

/* Hides every track until a fresh look finds it again. */
void tracker_doubt(Tracker *tracker);

/* Every track's anchor must have been set when the look began. Sets `lead` round whatever new thing
 * the look's edge cut, and leaves it alone if there is none. */
void tracker_correct(Tracker *tracker, const Look *look, OasisBox *lead);

/* Moves the tracks to a new frame. `bounds` is what can be seen. */
void tracker_follow(Tracker *tracker, const Thumbnail *thumbnail, const Camera *camera,
                    OasisBox bounds, double now);

/* Frees those that have ended. */
void tracker_sweep(Tracker *tracker);

/* Whether it is confirmed and believed to be in sight. */
gboolean tracker_shows(const Track *track, OasisBox bounds);

/* NULL if it has gone. */
Track *tracker_find(const Tracker *tracker, guint key);

static inline Track *tracker_at(const Tracker *tracker, guint index)
{
    return tracker->tracks->pdata[index];
}
