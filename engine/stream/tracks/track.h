/* One object over time. Places are on the whole stored picture, and times in seconds of video. */
#pragma once

#include "models/masks/mask-head.h"
#include "stream/picture/camera.h"
#include "stream/tracks/ballot.h"
#include "stream/tracks/template.h"

#define GOOD_MISFIT 0.2f
#define GONE_MISFIT 0.6f

/* The zoom from which a look finds things that one at the whole picture cannot. */
#define CLOSER_THAN_WHOLE 1.25f

typedef enum {
    GAIT_UNKNOWN,
    GAIT_STILL,
    GAIT_MOVING,
} Gait;

/* What the detector made of something in one look. */
typedef struct {
    const char *name, *colour;
    float score;
    OasisBox box;
    int rank;               /* among the look's objects, from 1; 0 if it was too faint to be one */
    const MaskLogits *mask; /* or NULL */
    gboolean is_cut;        /* by the edge of the look, so it may be larger */
} Finding;

typedef struct {
    guint key;  /* never used twice in a stream */
    int number; /* 0 until it is confirmed */
    Ballot names, colours;
    float score;
    OasisBox box;        /* may reach out of the picture */
    OasisPoint velocity; /* a second, without the camera's */
    OasisPoint path;     /* how far its pixels have come in all, with the camera's */

    Template template;
    Palette palette;
    float misfit;
    gboolean knows_velocity;
    OasisPoint drift; /* the camera's, when `box` was set */
    double followed_at, stirred_at, fitted_at;

    Gait gait;
    OasisPoint travel; /* since `travel_from`, without the camera's */
    double travel_from;

    /* The detector's view of it. */
    Finding last; /* its rank is 0 unless the last look found it */
    MaskLogits *mask;
    OasisBox mask_box; /* the box that the mask was made for */
    float zoom;        /* of the last look that found it */
    double looked_at, found_at, missed_at;
    int hits, misses;
    gboolean is_plain;    /* so clear that it is confirmed if its pixels last another frame */
    gboolean is_repeat;   /* a second box on another track's object */
    gboolean is_pressing; /* in doubt, and where the picture has changed */
    gboolean is_covered;  /* by another track, when it was last missed */
    gboolean is_suspect;  /* there has been a cut since it was found */
    gboolean has_ended;

    /* As it was in the frame that the detector is looking at. */
    OasisBox anchor;
    gboolean is_examined; /* that look is a fair test of it */

    struct Presence *presence; /* events.c's, for g_free() */
    char *label;               /* its name as it was last reported */
} Track;

void track_free(Track *track);

/* Finds it in a new frame. Returns whether it has moved. */
gboolean track_follow(Track *track, const Thumbnail *thumbnail, const Camera *camera, double now);

/* Whether its pixels have lately moved by themselves. */
gboolean track_stirs(const Track *track, double now);

/* The detector's own string. */
static inline const char *track_name(const Track *track)
{
    return g_intern_string(ballot_winner(&track->names));
}
