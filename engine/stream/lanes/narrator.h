/* The language model's lane: the scene, the regions, the caption and details of objects. It runs
 * when the scene or the cast has changed. */
#pragma once

#include "stream/lanes/cast.h"
#include "stream/lanes/scribe.h"

typedef struct {
    Lane lane;
    const Spotter *spotter;
    const Scribe *scribe;
    Changes changes;
    double compared_at;
    float brightness;
    guint kinds, members; /* hashes of the cast that it last looked at */

    /* Its results. */
    OasisRecord *notes; /* in English; NULL until there are any */
    GArray *subjects;
    char *caption;
    gboolean has_changed; /* the caller clears it */
} Narrator;

void narrator_init(Narrator *narrator, const Spotter *spotter, const Scribe *scribe);
void narrator_clear(Narrator *narrator);
void narrator_reset(Narrator *narrator);

/* Adds its notes to a study whose objects are `members`. Returns the caption, cut back to what is
 * still there, or NULL. */
char *narrator_apply(const Narrator *narrator, Study *study, const GArray *members);
