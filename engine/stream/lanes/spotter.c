#include "stream/lanes/spotter.h"

#include "stream/lanes/framing.h"

/* The budget, in whole looks. What is new may overdraw it. */
#define LOOKS_A_SECOND 2.6f
#define MOST_CREDIT 2.f
#define OVERDRAFT 1.f

/* Seconds between looks at the whole picture, */
#define QUIET_SURVEY 10.0
#define RESTLESS_SURVEY 5.0
#define PRESSING_SURVEY 0.3
/* and at one track. */
#define PRESSING_GAP 0.1
#define UNSURE_GAP 0.3
#define USUAL_GAP 1.0

#define RESTLESS_SHARE 0.03f
#define PANNED_PIXELS 6.f
#define TOUCHED_SHARE 0.12f /* of a track's cells */
#define UNSURE_MISFIT 0.35f
#define FAR_IN_SIDES 0.5f
#define WORTH_JOINING 0.45f /* the urgency from which a track goes along with a look */
#define NEW_URGENCY 4.f
#define EXPLAINED_FOR 1.2
#define EXPLAINED_MARGIN 0.2f
#define WITHIN_LOOK 0.9f
#define EDGE_PIXELS 1.5f
#define FAINT_SHARE 0.25f /* of `conf`: the least score that keeps a track going */

/* A small look at something new interrupts others, and goes before those of the last seconds. */
#define URGENT_COST 0.6f
#define URGENT_LEAD 2.0

typedef struct {
    Errand errand;
    Look look;
    OasisRecord *record;
    Study study;
} Spotting;

static float urgency_of(const Spotter *spotter, const Track *track, const Moment *moment)
{
    double age = moment->time - track->looked_at + 1e-3;
    if (track->is_suspect)
        return 0;
    if (!track->number)
        return track->is_pressing ? (float)(age / PRESSING_GAP) : 0;
    gboolean is_touched = changes_share(&spotter->changes, track->box) >= TOUCHED_SHARE;
    if (!is_touched && !track->is_pressing && !track_stirs(track, moment->time))
        return track->zoom > CLOSER_THAN_WHOLE && age > QUIET_SURVEY;

    OasisPoint from = box_centre(track->anchor), to = box_centre(track->box);
    float gone = thumbnail_length(moment->thumbnail, (OasisPoint){to.x - from.x, to.y - from.y}) /
                 thumbnail_side(moment->thumbnail, track->box);
    double doubt = MAX(gone / FAR_IN_SIDES, track->misfit / UNSURE_MISFIT);
    if (track->gait == GAIT_STILL && track->misses >= 2)
        doubt = track->misfit < UNSURE_MISFIT; /* it is back in sight */
    return (float)MAX(age / USUAL_GAP, MIN(age / UNSURE_GAP, doubt * age / UNSURE_GAP));
}

/* Returns the highest urgency. */
static float gather_wishes(const Spotter *spotter, const Moment *moment, const GArray *patches,
                           GArray *wishes)
{
    float highest = 0;
    for (guint i = 0; i < patches->len; i++)
        g_array_append_val(wishes,
                           ((Wish){g_array_index(patches, OasisBox, i), highest = NEW_URGENCY}));
    if (box_area(spotter->lead) > 0) {
        OasisBox lead = spotter->lead;
        Wish wish = {box_grown(lead, box_width(lead) / 2, box_height(lead) / 2), 2 * NEW_URGENCY};
        g_array_append_val(wishes, wish);
        highest = wish.urgency;
    }
    for (guint i = 0; i < spotter->tracker.tracks->len; i++) {
        const Track *track = tracker_at(&spotter->tracker, i);
        Wish wish = {box_clipped(track->box, spotter->lane.options->roi),
                     urgency_of(spotter, track, moment)};
        if (wish.urgency >= WORTH_JOINING && box_area(wish.box) > 0 && !track->has_ended) {
            g_array_append_val(wishes, wish);
            highest = MAX(highest, wish.urgency);
        }
    }
    return highest;
}

static gboolean awaits_confirmation(const Spotter *spotter)
{
    for (guint i = 0; i < spotter->tracker.tracks->len; i++)
        if (!tracker_at(&spotter->tracker, i)->number &&
            tracker_at(&spotter->tracker, i)->is_pressing)
            return TRUE;
    return FALSE;
}

/* Whether something has been found twice out of context, and only a whole look can settle it. */
static gboolean awaits_survey(const Spotter *spotter)
{
    for (guint i = 0; i < spotter->tracker.tracks->len; i++) {
        const Track *track = tracker_at(&spotter->tracker, i);
        if (!track->number && !track->is_repeat && track->hits > 1 &&
            track->zoom <= CLOSER_THAN_WHOLE)
            return TRUE;
    }
    return FALSE;
}

static gboolean survey_is_due(const Spotter *spotter, const Moment *moment)
{
    OasisPoint now = moment->camera->drift, then = spotter->survey_drift;
    gboolean has_panned =
        thumbnail_length(moment->thumbnail, (OasisPoint){now.x - then.x, now.y - then.y}) >
        PANNED_PIXELS;
    double since = spotter->surveyed_at, time = moment->time;
    /* What has just come in wants a quicker look first. */
    gboolean is_restless = has_elapsed(USUAL_GAP, spotter->restless_from, time);
    return has_elapsed((has_panned || awaits_survey(spotter)) && spotter->credit > 0
                           ? PRESSING_SURVEY
                       : is_restless ? RESTLESS_SURVEY
                                     : QUIET_SURVEY,
                       since, time);
}

/* A look can only be held against a track if it had a fair chance to find it. */
static void anchor_tracks(Spotter *spotter, const Moment *moment, Look *look)
{
    gboolean starts_over = lane_starts_over(&spotter->lane, moment);
    for (guint i = 0; i < spotter->tracker.tracks->len; i++) {
        Track *track = tracker_at(&spotter->tracker, i);
        OasisBox seen = box_clipped(track->box, spotter->lane.options->roi);
        gboolean is_touched = starts_over || track->is_pressing ||
                              track_stirs(track, moment->time) ||
                              changes_share(&spotter->changes, track->box) >= TOUCHED_SHARE;
        gboolean is_own_scale = track->zoom > CLOSER_THAN_WHOLE
                                    ? !look->is_whole && urgency_of(spotter, track, moment) >= 1
                                    : look->is_whole;
        track->is_examined = (is_touched || is_own_scale) &&
                             (look->is_whole || box_share_in(seen, look->region) >= WITHIN_LOOK);
        track->anchor = track->box;
        if (track->is_examined) {
            track->looked_at = moment->time;
            track->is_pressing = is_touched && track->misses < 2;
        }
        if (is_touched)
            g_array_append_val(look->changed, track->box);
    }
}

static Errand *plan(gpointer owner, const Moment *moment)
{
    Spotter *spotter = owner;
    const OasisOptions *options = spotter->lane.options;
    Framing framing = framing_whole(options);
    gboolean starts_over = lane_starts_over(&spotter->lane, moment);
    g_autoptr(GArray) patches = starts_over
                                    ? g_array_new(FALSE, FALSE, sizeof(OasisBox))
                                    : changes_find(&spotter->changes, options->roi, moment->time);
    gboolean is_new = patches->len || box_area(spotter->lead) > 0 || awaits_confirmation(spotter);
    if (!starts_over && !survey_is_due(spotter, moment)) {
        g_autoptr(GArray) wishes = g_array_new(FALSE, FALSE, sizeof(Wish));
        if (gather_wishes(spotter, moment, patches, wishes) < 1 ||
            spotter->credit <= (is_new ? -OVERDRAFT : 0) ||
            !has_elapsed(PRESSING_GAP, spotter->lane.sent_at, moment->time))
            return NULL;
        framing = framing_choose(wishes, options, moment->picture, moment->thumbnail);
    }

    Spotting *spotting = (Spotting *)lane_errand(&spotter->lane, moment);
    if (is_new && framing.cost <= URGENT_COST) {
        spotting->errand.rank = RANK_URGENT;
        spotting->errand.slack = -URGENT_LEAD;
    }
    spotting->errand.options->size = framing_size(&framing, options);
    spotting->errand.options->roi = framing.region;
    spotting->look = (Look){framing.region,
                            framing.zoom,
                            framing.is_whole,
                            spotter->lane.is_stale,
                            moment->time,
                            moment->camera->drift,
                            thumbnail_copy(moment->thumbnail),
                            g_steal_pointer(&patches),
                            g_array_new(FALSE, FALSE, sizeof(Finding))};
    if (box_area(spotter->lead) > 0)
        g_array_append_val(spotting->look.changed, spotter->lead);
    anchor_tracks(spotter, moment, &spotting->look);

    if (!starts_over && !moment->camera->has_moved)
        changes_dismiss(&spotter->changes, framing.region, moment->time, FALSE);
    changes_accept(&spotter->changes, moment->thumbnail, framing.region);
    spotter->credit = MAX(spotter->credit - framing.cost, -2 * OVERDRAFT);
    spotter->lead = (OasisBox){0};
    if (framing.is_whole) {
        spotter->surveyed_at = moment->time;
        spotter->survey_drift = moment->camera->drift;
        spotter->restless_from = INFINITY;
    }
    return &spotting->errand;
}

static gboolean run(Errand *errand, const Compute *compute, GError **error)
{
    Spotting *spotting = (Spotting *)errand;
    spotting->record = record_new(SECTION_OBJECTS);
    spotting->study = study_begin(errand->picture, errand->options, spotting->record);
    return objects_find(&errand->models->objects, compute, &spotting->study,
                        needs_of(errand->options).masks, error);
}

static void clear(Errand *errand)
{
    Spotting *spotting = (Spotting *)errand;
    if (spotting->record) {
        study_clear(&spotting->study);
        oasis_record_unref(spotting->record);
    }
    thumbnail_clear(&spotting->look.thumbnail);
    g_array_unref(spotting->look.changed);
    g_array_unref(spotting->look.findings);
}

/* By an edge of the look that is not one of the picture's. */
static gboolean is_cut(OasisBox box, const Look *look, OasisBox bounds)
{
    OasisBox reach = box_clipped(thumbnail_grow(&look->thumbnail, box, EDGE_PIXELS), bounds);
    return !look->is_whole && box_share_in(reach, look->region) < 0.9999f;
}

static void list_findings(Spotting *spotting, const OasisOptions *options)
{
    Look *look = &spotting->look;
    const Study *study = &spotting->study;
    for (guint i = 0; i < study->record->objects->len; i++) {
        const OasisObject *object = &g_array_index(study->record->objects, OasisObject, i);
        Finding finding = {object->name,
                           object->color,
                           object->score,
                           object->box,
                           object->id,
                           study->logits ? &study->logits[i] : NULL,
                           is_cut(object->box, look, options->roi)};
        g_array_append_val(look->findings, finding);
    }
    for (guint i = 0; i < study->candidates->len; i++) {
        const Sighting *faint = &g_array_index(study->candidates, Sighting, i);
        Finding finding = {faint->name, NULL, faint->score, faint->box,
                           .is_cut = is_cut(faint->box, look, options->roi)};
        if (faint->score < options->conf && faint->score >= FAINT_SHARE * options->conf &&
            options_want_class(options, faint->name))
            g_array_append_val(look->findings, finding);
    }
}

static void keep_sightings(Spotter *spotter, GArray *sightings)
{
    g_array_unref(spotter->sightings);
    spotter->sightings = g_array_ref(sightings);
    g_array_set_size(spotter->leftovers, 0);
    for (guint i = 0; i < sightings->len; i++) {
        const Sighting *sighting = &g_array_index(sightings, Sighting, i);
        gboolean is_tracked = FALSE;
        for (guint t = 0; t < spotter->tracker.tracks->len; t++) {
            const Track *track = tracker_at(&spotter->tracker, t);
            is_tracked |= !track->is_repeat && box_equal(track->last.box, sighting->box);
        }
        if (!is_tracked)
            g_array_append_val(spotter->leftovers, *sighting);
    }
}

static void take_in(gpointer owner, Errand *errand, const Moment *moment)
{
    Spotter *spotter = owner;
    Spotting *spotting = (Spotting *)errand;
    list_findings(spotting, spotter->lane.options);
    guint last_key = spotter->tracker.last_key;
    tracker_correct(&spotter->tracker, &spotting->look, &spotter->lead);
    for (guint i = 0; i < spotter->tracker.tracks->len; i++)
        if (tracker_at(&spotter->tracker, i)->key > last_key)
            changes_heed(&spotter->changes, tracker_at(&spotter->tracker, i)->box);
    if (spotting->look.is_whole)
        keep_sightings(spotter, spotting->study.candidates);
    if (errand->is_fresh || !moment->reuses)
        spotter->photo_at = errand->time;
}

void spotter_init(Spotter *spotter)
{
    static const Duty duty = {"detector", sizeof(Spotting), RANK_BRIEF, plan, take_in, run, clear};
    *spotter = (Spotter){.credit = MOST_CREDIT,
                         .sightings = g_array_new(FALSE, FALSE, sizeof(Sighting)),
                         .leftovers = g_array_new(FALSE, FALSE, sizeof(Sighting)),
                         .photo_at = -INFINITY};
    lane_init(&spotter->lane, &duty);
    tracker_init(&spotter->tracker);
}

void spotter_clear(Spotter *spotter)
{
    lane_clear(&spotter->lane);
    tracker_clear(&spotter->tracker);
    changes_clear(&spotter->changes);
    g_array_unref(spotter->sightings);
    g_array_unref(spotter->leftovers);
}

void spotter_reset(Spotter *spotter)
{
    lane_reset(&spotter->lane);
    tracker_doubt(&spotter->tracker);
    changes_clear(&spotter->changes);
    g_array_set_size(spotter->leftovers, 0);
    spotter->lead = (OasisBox){0};
}

/* Its own looks then take care of it. Change on a bus or a table may be something in front. */
static gboolean explains_change(const Track *track, double now)
{
    if (track->misses || track->is_repeat || track->is_suspect)
        return FALSE;
    if (track_stirs(track, now))
        return TRUE;
    const Thing *thing = track->number ? thing_called(track_name(track)) : NULL;
    return thing && thing->traits & THING_ACTOR;
}

void spotter_follow(Spotter *spotter, const Moment *moment)
{
    const Thumbnail *thumbnail = moment->thumbnail;
    Tracker *tracker = &spotter->tracker;
    if (!spotter->lane.options || spotter->lane.is_stale)
        return;
    OasisBox bounds = spotter->lane.options->roi;
    spotter->credit = MIN(spotter->credit + LOOKS_A_SECOND * (float)moment->step, MOST_CREDIT);
    changes_measure(&spotter->changes, thumbnail);
    if (changes_share(&spotter->changes, bounds) > RESTLESS_SHARE)
        spotter->restless_from = MIN(spotter->restless_from, moment->time);
    tracker_follow(tracker, thumbnail, moment->camera, bounds, moment->time);

    for (guint i = 0; i < tracker->tracks->len; i++) {
        const Track *track = tracker_at(tracker, i);
        if (explains_change(track, moment->time)) {
            float margin = EXPLAINED_MARGIN * thumbnail_side(thumbnail, track->box);
            changes_explain(&spotter->changes, thumbnail_grow(thumbnail, track->box, margin),
                            moment->time + EXPLAINED_FOR);
            changes_heed(&spotter->changes, track->box);
        }
    }
    for (guint i = spotter->leftovers->len; i-- > 0;) {
        OasisBox box = g_array_index(spotter->leftovers, Sighting, i).box;
        if (changes_share(&spotter->changes, box) >= TOUCHED_SHARE) {
            g_array_remove_index(spotter->leftovers, i);
            tracker->has_changed = TRUE;
        }
    }
}
