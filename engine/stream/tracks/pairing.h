/* Which of a look's findings is which track. */
#pragma once

#include "stream/tracks/track.h"

/* For each finding, its track or NULL; for g_free(). Tracks are taken at their anchors, in the
 * frame of `thumbnail` and `time`. */
Track **pairing_find(const GPtrArray *tracks, const GArray *findings, OasisBox region,
                     const Thumbnail *thumbnail, double time);
