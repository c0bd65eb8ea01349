#include "stream/tracks/track.h"

/* Misfits of the template. */
#define AT_REST 0.1f
#define TRUSTED 0.35f
#define HOPELESS 0.65f
#define TO_LEAVE_REST 0.7f /* of the misfit where it is */

/* In sides of the box. */
#define REACH 0.08f
#define REACH_A_SECOND 1.3f
#define FIRST_REACH_A_SECOND 4.f
#define MOST_REACH 1.5f
#define STIRRING_SPEED 0.1f
#define STAYS_WITHIN 0.15f
#define MOVES_BEYOND 0.35f

#define LEAST_REACH 2.f /* pixels */

/* Seconds. */
#define VELOCITY_MEMORY 0.3
#define COASTING_MEMORY 4.0
#define LONGEST_STEP 1.0
#define STIRRING 0.5
#define STOPS_AFTER 1.5

void track_free(Track *track)
{
    ballot_clear(&track->names);
    ballot_clear(&track->colours);
    g_free(track->mask);
    g_free(track->presence);
    g_free(track->label);
    g_free(track);
}

gboolean track_stirs(const Track *track, double now)
{
    return now - track->stirred_at < STIRRING;
}

static void judge_gait(Track *track, const Thumbnail *thumbnail, double now)
{
    float sides =
        thumbnail_length(thumbnail, track->travel) / thumbnail_side(thumbnail, track->box);
    if (sides > (track->gait == GAIT_STILL ? MOVES_BEYOND : STAYS_WITHIN))
        track->gait = GAIT_MOVING;
    else if (track->gait != GAIT_STILL && now - track->travel_from >= STOPS_AFTER)
        track->gait = GAIT_STILL;
    else
        return;
    track->travel = (OasisPoint){0};
    track->travel_from = now;
}

/* Where it is now, given where it would be had it not moved. Sets the misfit. */
static OasisPoint locate(Track *track, const Thumbnail *thumbnail, OasisPoint rest, double now)
{
    float seconds = (float)MIN(now - track->followed_at, LONGEST_STEP);
    gboolean rests = !track_stirs(track, now);
    float at_rest = rests ? template_misfit(&track->template, thumbnail, rest) : 1;
    track->misfit = at_rest;
    if (at_rest < AT_REST)
        return rest;

    OasisPoint expected = rests ? rest
                                : (OasisPoint){rest.x + track->velocity.x * seconds,
                                               rest.y + track->velocity.y * seconds};
    float pace = track->knows_velocity ? REACH_A_SECOND : FIRST_REACH_A_SECOND;
    float reach = thumbnail_side(thumbnail, track->box) * MIN(REACH + pace * seconds, MOST_REACH);
    OasisPoint found = expected;
    float misfit = template_find(&track->template, thumbnail, MAX(reach, LEAST_REACH), &found);

    /* What passes in front of a thing must not drag it along. */
    if (rests && (misfit > TO_LEAVE_REST * at_rest || (track->misses && misfit > TRUSTED)))
        return rest;
    track->misfit = misfit;
    float trust = CLAMP((HOPELESS - misfit) / (HOPELESS - TRUSTED), 0, 1);
    return (OasisPoint){expected.x + trust * (found.x - expected.x),
                        expected.y + trust * (found.y - expected.y)};
}

static void learn_velocity(Track *track, OasisPoint step, double seconds)
{
    float share = track->knows_velocity ? (float)(1 - exp(-seconds / VELOCITY_MEMORY)) : 1;
    float kept = track->misfit < HOPELESS ? 1 : (float)exp(-seconds / COASTING_MEMORY);
    track->velocity.x += share * (step.x / (float)seconds - track->velocity.x);
    track->velocity.y += share * (step.y / (float)seconds - track->velocity.y);
    track->velocity = (OasisPoint){track->velocity.x * kept, track->velocity.y * kept};
    track->knows_velocity |= track->misfit < HOPELESS;
}

gboolean track_follow(Track *track, const Thumbnail *thumbnail, const Camera *camera, double now)
{
    OasisPoint before = box_centre(track->box);
    OasisPoint slid = {camera->drift.x - track->drift.x, camera->drift.y - track->drift.y};
    OasisPoint rest = {before.x + slid.x, before.y + slid.y};
    OasisPoint centre = locate(track, thumbnail, rest, now);
    OasisPoint own = {centre.x - rest.x, centre.y - rest.y}, all = {own.x + slid.x, own.y + slid.y};

    if (track->misfit < GOOD_MISFIT)
        track->fitted_at = now;
    learn_velocity(track, own, now - track->followed_at);
    if (thumbnail_length(thumbnail, track->velocity) >
        STIRRING_SPEED * thumbnail_side(thumbnail, track->box))
        track->stirred_at = now;
    track->box = box_moved(track->box, all);
    track->path = (OasisPoint){track->path.x + all.x, track->path.y + all.y};
    track->travel = (OasisPoint){track->travel.x + own.x, track->travel.y + own.y};
    track->drift = camera->drift;
    track->followed_at = now;
    judge_gait(track, thumbnail, now);
    return all.x != 0 || all.y != 0;
}
