#include "stream/tracks/look.h"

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

#define AS_IT_WAS 0.12f /* a misfit */
#define GLIMPSE_WITHIN 0.75f
#define JUMP_OVERLAP 0.4f
#define LONGEST_SCREENING 3.0 /* seconds; after them, the thing itself is taken to have changed */

/* The anchors of what has come across it lately. The table that a cup stands on is not one. */
static GArray *covers_of(const GPtrArray *tracks, const Track *track, float *share)
{
    GArray *covers = g_array_new(FALSE, FALSE, sizeof(OasisBox));
    *share = 0;
    for (guint i = 0; i < tracks->len; i++) {
        const Track *other = tracks->pdata[i];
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

void track_note_finding(Track *track, const Finding *finding, const Look *look)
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

void track_hit(const GPtrArray *tracks, Track *track, const Finding *finding, const Look *look)
{
    float covered;
    g_autoptr(GArray) covers = covers_of(tracks, track, &covered);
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
    track_note_finding(track, finding, look);
}

void track_miss(const GPtrArray *tracks, Track *track, const Look *look)
{
    float covered;
    g_array_unref(covers_of(tracks, track, &covered));
    gboolean was_covered = track->misses && track->is_covered;
    track->is_covered = covered > COVERED_SHARE;
    if (!track->misses++ || (was_covered && !track->is_covered && track->gait == GAIT_STILL))
        track->missed_at = look->time;
    track->fitted_at = look->time; /* so that it counts as screened while it comes back in sight */
    track->has_ended |= !track->number;
}
