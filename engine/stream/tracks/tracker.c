#include "stream/tracks/tracker.h"

#include "stream/tracks/pairing.h"

#define MAX_TRACKS 512

#define PLAIN_SCORE 0.75f
#define NEW_TO_THE_SCENE 0.35f
#define REPEAT_OVERLAP 0.45f /* with a track of its name */
#define ALIAS_OVERLAP 0.7f   /* with one of another name */

#define LEAST_IN_SIGHT 0.4f

/* Seconds from the first miss to the end. */
#define MOVING_PATIENCE 2.0
#define COVERED_PATIENCE 4.0
#define STILL_PATIENCE 6.0
#define PARKED_PATIENCE 60.0
#define OUTSIDE_PATIENCE 0.5
#define CUT_PATIENCE 2.0 /* a flash or a broken frame passes for two cuts */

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
    track_note_finding(track, finding, look);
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
            track_hit(tracker->tracks, track, &findings[f], look);
        else if (track && findings[f].is_cut)
            track->is_examined = FALSE;
    }

    for (guint i = 0; i < tracker->tracks->len; i++) {
        Track *track = tracker_at(tracker, i);
        if (track->is_examined && track->found_at != look->time)
            track_miss(tracker->tracks, track, look);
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
