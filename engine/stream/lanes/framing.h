/* Which part of the picture the detector should look at, and how closely. */
#pragma once

#include "record/options.h"
#include "stream/picture/thumbnail.h"

/* Something that wants looking at. */
typedef struct {
    OasisBox box;
    float urgency; /* 1 when it is due */
} Wish;

typedef struct {
    OasisBox region;
    float zoom; /* 1 is the scale of a look at all of `roi` */
    float cost; /* in such looks */
    gboolean is_whole;
} Framing;

Framing framing_whole(const OasisOptions *options);

/* One look that meets the most urgent of `wishes`, and as many of the rest as it can for less than
 * they would cost alone. It sorts them. */
Framing framing_choose(GArray *wishes, const OasisOptions *options, const OasisPicture *picture,
                       const Thumbnail *thumbnail);

/* The `size` option that gives it its zoom. */
int framing_size(const Framing *framing, const OasisOptions *options);
