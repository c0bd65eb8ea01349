/* What the models made of a picture, before the options thinned it out. A record keeps it, so that
 * a form need not run them again. */
#pragma once

#include "models/vlm/scenery.h"
#include "record/options.h"

typedef struct {
    const char *name; /* the detector's */
    float score;
    OasisBox box;       /* on the stored picture */
    gboolean is_traced; /* it had a mask, and its colour was looked for */
    const char *colour; /* in English; NULL where none prevails */
} Sighting;

/* A member is NULL if its model did not run. */
typedef struct {
    guint fingerprint;
    OasisOptions *options;
    GArray *sightings; /* best first; also NULL if keywords have swayed the scores */
    GArray *lines;     /* of OasisText */
    GBytes *sight;     /* for vlm_recall() */
    Scenery scenery;   /* with `sight` */

    /* On video, each part may be from an earlier frame. */
    gboolean is_early;        /* the first sightings or lines are still on their way */
    double sight_age;         /* seconds, of the sight or of the one that is on its way */
    gboolean sight_is_coming; /* and there is none until then */
} Evidence;

Evidence evidence_copy(const Evidence *evidence);
void evidence_clear(Evidence *evidence);

/* From the objects that some of the sightings became. */
void evidence_add_colours(Evidence *evidence, const GArray *objects);

/* From a sample of the pixels. It changes if the picture is cut, scaled, flipped or converted. */
guint evidence_fingerprint(const OasisPicture *picture);

/* Whether the two would give the same sightings, lines or sight. */
gboolean evidence_detects_alike(const OasisOptions *a, const OasisOptions *b);
gboolean evidence_reads_alike(const OasisOptions *a, const OasisOptions *b);
gboolean evidence_looks_alike(const OasisOptions *a, const OasisOptions *b);
