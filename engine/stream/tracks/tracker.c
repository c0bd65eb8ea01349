#include "stream/tracks/tracker.h"

#include "stream/tracks/pairing.h"

#define MAX_TRACKS 512

#define PLAIN_SCORE 0.75f
#define LASTING_MISFIT 0.4f
#define NEW_TO_THE_SCENE 0.35f
#define AS_IT_WAS 0.12f      /* a misfit */
#define REPEAT_OVERLAP 0.45f /* with a track of its name */
#define REPEAT_SHARE 0.8f
#define ALIAS_OVERLAP 0.7f /* with one of another name */

/* How far a finding pulls its track. */
#define PLACE_GAIN 0.75f
#define SIZE_GAIN 0.55f
#define EDGE_SIZE_GAIN 0.85f
#define STILL_GAIN 0.3f
#define FAINT_GAIN 0.25f
#define SCORE_GAIN 0.3f
#define PALETTE_GAIN 0.25f
#define VELOCITY_GAIN 0.5f
#define VOTES_KEPT 0.92f

#define COVERED_SHARE 0.25f
#define LEAST_IN_SIGHT 0.4f
#define GLIMPSE_WITHIN 0.75f
#define GLIMPSE_AREA 0.6f
#define JUMP_OVERLAP 0.4f

/* Seconds from the first miss to the end. */
#define MOVING_PATIENCE 2.0
#define COVERED_PATIENCE 4.0
#define STILL_PATIENCE 6.0
#define PARKED_PATIENCE 60.0
#define OUTSIDE_PATIENCE 0.5
#define CUT_PATIENCE 2.0 /* a flash or a broken frame passes for two cuts */

#define LONGEST_SCREENING 3.0 /* seconds; after them, the thing itself is taken to have changed */

void tracker_init(Tracker *tracker)
{
    *tracker = (Tracker){g_ptr_array_new_with_free_func((GDestroyNotify)track_free)};
}

void tracker_clear(Tracker *tracker)
{
    g_clear_pointer(&tracker->tracks, g_ptr_array_unref);
}

void tracker_doubt(Tracker *tracker)
{
    for (guint i = 0; i < tracker->tracks->len; i++)
        tracker_at(tracker, i)->is_suspect = TRUE;
    tracker->has_changed = TRUE;
}

gboolean tracker_shows(const Track *track, OasisBox bounds)
{
    float in_sight = box_share_in(track->box, bounds);
    int excused = in_sight < 1 ? 0 : track->is_covered || track->misfit < LASTING_MISFIT ? 2 : 1;
    return track->number && !track->has_ended && !track->is_suspect && !track->is_repeat &&
           track->misses <= excused && in_sight >= LEAST_IN_SIGHT;
}

Track *tracker_find(const Tracker *tracker, guint key)
{
    for (guint i = 0; i < tracker->tracks->len; i++)
        if (tracker_at(tracker, i)->key == key)
            return tracker_at(tracker, i);
    return NULL;
}

/* The anchors of what has come across it lately. The table that a cup stands on is not one. */
static GArray *covers_of(const Tracker *tracker, const Track *track, float *share)
{
    GArray *covers = g_array_new(FALSE, FALSE, sizeof(OasisBox));
    *share = 0;
    for (guint i = 0; i < tracker->tracks->len; i++) {
        const Track *other = tracker_at(tracker, i);
        float shared = box_share_in(track->anchor, other->anchor);
        if (other != track && other->number && other->misses < 2 && shared > 0 &&
            other->stirred_at > track->found_at - 1) {
            g_array_append_val(covers, other->anchor);
            *share += shared;
        }
    }
    return covers;
}

static gboolean touches_edge(OasisBox box, const Thumbnail *thumbnail)
{
    return box_share_in(box, thumbnail_grow(thumbnail, thumbnail->view, -1.5f)) < 0.9999f;
}

static OasisBox pulled(OasisBox box, OasisBox towards, float place_gain, float size_gain)
{
    OasisPoint from = box_centre(box), to = box_centre(towards);
    OasisPoint step = {place_gain * (to.x - from.x), place_gain * (to.y - from.y)};
    return box_grown(box_moved(box, step), size_gain * (box_width(towards) - box_width(box)) / 2,
                     size_gain * (box_height(towards) - box_height(box)) / 2);
}

/* Whether it has stayed where it was, and something has come in front of it. */
static gboolean is_screened(const Track *track, const Finding *finding, double time, float covered)
{
    gboolean is_there = box_share_in(finding->box, track->anchor) > REPEAT_SHARE;
    return track->gait == GAIT_STILL && !track_stirs(track, time) && !track->is_suspect &&
           (covered > 0 || (is_there && track->misfit > GOOD_MISFIT &&
                            time - track->fitted_at < LONGEST_SCREENING));
}

static void correct_box(Track *track, const Finding *finding, const Look *look, float covered)
{
    const Thumbnail *thumbnail = &look->thumbnail;
    gboolean rests = track->gait == GAIT_STILL && !track_stirs(track, look->time) &&
                     box_share_in(finding->box, track->anchor) > GLIMPSE_WITHIN;
    gboolean has_jumped = box_iou(track->anchor, finding->box) < JUMP_OVERLAP;
    gboolean at_edge = touches_edge(finding->box, thumbnail);
    /* Of a thing that is half hidden, the detector often boxes just the part that shows. */
    gboolean is_glimpse = !at_edge && box_share_in(finding->box, track->anchor) > GLIMPSE_WITHIN &&
                          box_area(finding->box) < GLIMPSE_AREA * box_area(track->anchor);
    has_jumped &= !is_glimpse;
    float gain = (finding->rank && !is_glimpse ? 1 : FAINT_GAIN) *
                 (track->gait == GAIT_STILL && track->misfit < AS_IT_WAS ? STILL_GAIN : 1);
    float size_gain = at_edge ? EDGE_SIZE_GAIN : SIZE_GAIN * (covered > COVERED_SHARE ? 0.5f : 1);
    OasisBox box =
        track->is_suspect
            ? finding->box
            : pulled(at_edge ? box_clipped(track->anchor, thumbnail->view) : track->anchor,
                     finding->box, has_jumped ? 1 : gain * PLACE_GAIN, gain * size_gain);

    OasisPoint from = box_centre(track->anchor), now = box_centre(track->box);
    OasisPoint error = {box_centre(box).x - from.x, box_centre(box).y - from.y};
    track->box = box_moved(box, (OasisPoint){now.x - from.x, now.y - from.y});
    track->anchor = box;

    /* It has moved further or faster than its template could be followed. */
    if ((has_jumped || track->misfit > LASTING_MISFIT) && !rests && !track->is_suspect) {
        float pace = (track->knows_velocity ? VELOCITY_GAIN : 1) /
                     (float)MAX(look->time - track->found_at, 0.05);
        track->velocity.x += pace * error.x;
        track->velocity.y += pace * error.y;
        track->travel = (OasisPoint){track->travel.x + error.x, track->travel.y + error.y};
        track->knows_velocity = TRUE;
        track->stirred_at = MAX(track->stirred_at, look->time);
    }
}

static void take_in(Track *track, const Finding *finding, const Look *look)
{
    track->last = *finding;
    track->found_at = look->time;
    track->misses = 0;
    track->is_pressing &= !track->number;
    track->is_suspect = FALSE;
    track->zoom = look->zoom;
    ballot_cast(&track->names, finding->name, finding->score, VOTES_KEPT);
    if (!finding->rank)
        return;
    track->hits++;
    if (finding->mask) {
        g_free(track->mask);
        track->mask = g_memdup2(finding->mask, sizeof *finding->mask);
        track->mask_box = finding->box;
        ballot_cast(&track->colours, finding->colour, finding->colour ? 1 : 0.5f, VOTES_KEPT);
    }
}

static void hit(const Tracker *tracker, Track *track, const Finding *finding, const Look *look)
{
    float covered;
    g_autoptr(GArray) covers = covers_of(tracker, track, &covered);
    gboolean screened = is_screened(track, finding, look->time, covered);
    float gain =
        track->is_suspect ? 1 : SCORE_GAIN * (screened || covered > COVERED_SHARE ? 0.3f : 1);
    track->score += gain * (finding->score - track->score);
    if (track->is_suspect) {
        track->drift = look->drift;
        track->followed_at = look->time;
    }
    if (!screened) {
        correct_box(track, finding, look, covered);
        Palette palette;
        template_cut(&track->template, &palette, &look->thumbnail, track->anchor, covers);
        if (covered < COVERED_SHARE / 2 && finding->rank)
            palette_blend(&track->palette, &palette, PALETTE_GAIN);
        track->misfit = 0;
    }
    take_in(track, finding, look);
}

static void miss(const Tracker *tracker, Track *track, const Look *look)
{
    float covered;
    g_array_unref(covers_of(tracker, track, &covered));
    gboolean was_covered = track->misses && track->is_covered;
    track->is_covered = covered > COVERED_SHARE;
    if (!track->misses++ || (was_covered && !track->is_covered && track->gait == GAIT_STILL))
        track->missed_at = look->time;
    track->fitted_at = look->time; /* so that it counts as screened while it comes back in sight */
    track->has_ended |= !track->number;
}

static gboolean repeats_a_track(const Tracker *tracker, const Finding *finding, const Track *self)
{
    for (guint i = 0; i < tracker->tracks->len; i++) {
        const Track *other = tracker_at(tracker, i);
        if (other == self || other->is_repeat || other->has_ended || other->misses > 1 ||
            other->is_suspect)
            continue;
        float overlap = box_iou(other->anchor, finding->box);
        gboolean is_within = box_share_in(finding->box, other->anchor) > REPEAT_SHARE ||
                             box_share_in(other->anchor, finding->box) > REPEAT_SHARE;
        if (track_name(other) == finding->name
                ? overlap > REPEAT_OVERLAP || (is_within && finding->score < PLAIN_SCORE)
                : overlap > ALIAS_OVERLAP)
            return TRUE;
    }
    return FALSE;
}

static gboolean is_part_of_another(const Tracker *tracker, const Track *track)
{
    for (guint i = 0; track->score < PLAIN_SCORE && i < tracker->tracks->len; i++) {
        const Track *other = tracker_at(tracker, i);
        if (other->number && other->last.rank && track_name(other) == track_name(track) &&
            box_area(track->anchor) < GLIMPSE_AREA * box_area(other->anchor) &&
            box_share_in(track->anchor, other->anchor) > REPEAT_SHARE)
            return TRUE;
    }
    return FALSE;
}

static gboolean lies_on_change(const Finding *finding, const Look *look)
{
    for (guint i = 0; i < look->changed->len; i++)
        if (box_shared_area(finding->box, g_array_index(look->changed, OasisBox, i)) > 0)
            return TRUE;
    return FALSE;
}

static void begin(Tracker *tracker, const Finding *finding, const Look *look)
{
    Track *track = g_new(Track, 1);
    *track = (Track){.key = ++tracker->last_key,
                     .score = finding->score,
                     .box = finding->box,
                     .drift = look->drift,
                     .followed_at = look->time,
                     .stirred_at = -INFINITY,
                     .travel_from = look->time,
                     .looked_at = look->time,
                     .is_plain = look->is_fresh || finding->score >= PLAIN_SCORE,
                     .is_repeat = repeats_a_track(tracker, finding, NULL),
                     .anchor = finding->box};
    track->is_pressing = !track->is_repeat && lies_on_change(finding, look);
    template_cut(&track->template, &track->palette, &look->thumbnail, finding->box, NULL);
    take_in(track, finding, look);
    g_ptr_array_add(tracker->tracks, track);
}

static gboolean is_lost_in_cut(const Track *track, double now)
{
    return track->is_suspect && track->misses && now - track->missed_at > CUT_PATIENCE;
}

static void confirm(Tracker *tracker, Track *track)
{
    track->number = ++tracker->last_number;
    track->is_pressing = FALSE;
    tracker->has_changed = TRUE;
}

/* Where its pixels have gone from the place, a faint finding is of what was behind it. */
static gboolean takes_faint(const Track *track, const Look *look)
{
    return track->number && (track->misfit < GONE_MISFIT || track_stirs(track, look->time));
}

void tracker_correct(Tracker *tracker, const Look *look, OasisBox *lead)
{
    const Finding *findings = (Finding *)look->findings->data;
    g_autofree Track **paired =
        pairing_find(tracker->tracks, look->findings, look->region, &look->thumbnail, look->time);
    for (guint i = 0; i < tracker->tracks->len; i++)
        tracker_at(tracker, i)->last.rank = 0;
    for (guint f = 0; f < look->findings->len; f++) {
        Track *track = paired[f];
        gboolean counts = track && (track->is_examined || (look->is_whole && findings[f].rank));
        if (counts && !findings[f].is_cut && (findings[f].rank || takes_faint(track, look)))
            hit(tracker, track, &findings[f], look);
        else if (track && findings[f].is_cut)
            track->is_examined = FALSE;
    }

    for (guint i = 0; i < tracker->tracks->len; i++) {
        Track *track = tracker_at(tracker, i);
        if (track->is_examined && track->found_at != look->time)
            miss(tracker, track, look);
        track->has_ended |= is_lost_in_cut(track, look->time);
        if (track->number && track->last.rank)
            track->is_repeat = is_part_of_another(tracker, track);
        if (!track->number && track->last.rank) {
            track->is_repeat = repeats_a_track(tracker, &track->last, track);
            track->is_pressing &= !track->is_repeat && track->hits < 3;
            /* Close up, a post that someone passes can look like a person twice over. */
            if (!track->is_repeat &&
                (look->is_whole || track->score >= PLAIN_SCORE || track->gait == GAIT_MOVING ||
                 (look->zoom > CLOSER_THAN_WHOLE && track->template.novelty >= NEW_TO_THE_SCENE)))
                confirm(tracker, track);
        }
    }

    /* Out of context the detector sees things, so only a whole look may add to what is unchanged.
     */
    for (guint f = 0; f < look->findings->len && tracker->tracks->len < MAX_TRACKS; f++) {
        const Finding *finding = &findings[f];
        if (paired[f] || !finding->rank || !(look->is_whole || lies_on_change(finding, look)))
            continue;
        if (!finding->is_cut)
            begin(tracker, finding, look);
        else if (!repeats_a_track(tracker, finding, NULL))
            *lead = box_area(*lead) > 0 ? box_union(*lead, finding->box) : finding->box;
    }
    tracker->has_changed = TRUE;
}

static gboolean is_given_up(const Track *track, OasisBox bounds, double now)
{
    if (box_share_in(track->box, bounds) < LEAST_IN_SIGHT)
        return now - track->found_at > OUTSIDE_PATIENCE;
    double patience = track->gait == GAIT_STILL
                          ? (track->is_covered ? PARKED_PATIENCE : STILL_PATIENCE)
                          : (track->is_covered ? COVERED_PATIENCE : MOVING_PATIENCE);
    return track->misses >= 2 && now - track->missed_at > patience;
}

void tracker_follow(Tracker *tracker, const Thumbnail *thumbnail, const Camera *camera,
                    OasisBox bounds, double now)
{
    for (guint i = 0; i < tracker->tracks->len; i++) {
        Track *track = tracker_at(tracker, i);
        track->has_ended |= is_lost_in_cut(track, now);
        if (track->is_suspect || track->has_ended)
            continue;
        gboolean was_shown = tracker_shows(track, bounds);
        gboolean has_moved = track_follow(track, thumbnail, camera, now);
        gboolean is_believed = track->is_plain || (track->hits > 1 && track->gait == GAIT_MOVING);
        if (!track->number && is_believed && !track->is_repeat && track->misfit < LASTING_MISFIT)
            confirm(tracker, track);
        track->has_ended = is_given_up(track, bounds, now);
        gboolean is_shown = tracker_shows(track, bounds);
        tracker->has_changed |= is_shown != was_shown || (is_shown && has_moved);
    }
}

void tracker_sweep(Tracker *tracker)
{
    for (guint i = tracker->tracks->len; i-- > 0;)
        if (tracker_at(tracker, i)->has_ended)
            g_ptr_array_remove_index(tracker->tracks, i);
}
