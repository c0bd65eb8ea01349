#include "stream/lanes/cast.h"

#include "runtime/order.h"

/* Seconds a frame, from which a thing may be gone before it is seen twice. */
#define SLOW_VIDEO 0.45

static int by_rank(gconstpointer a, gconstpointer b)
{
    return ((const Member *)a)->track->last.rank - ((const Member *)b)->track->last.rank;
}

static int best_member_first(gconstpointer a, gconstpointer b)
{
    return higher_first(((const Member *)a)->object.score, ((const Member *)b)->object.score);
}

static int best_sighting_first(gconstpointer a, gconstpointer b)
{
    return higher_first(((const Sighting *)a)->score, ((const Sighting *)b)->score);
}

static OasisObject as_found(const Track *track)
{
    const Finding *last = &track->last;
    return (OasisObject){
        .name = last->name, last->box, last->score, .color = last->colour, .track = track->number};
}

static OasisObject as_tracked(const Track *track, OasisBox bounds)
{
    return (OasisObject){.name = track_name(track),
                         box_clipped(track->box, bounds),
                         rintf(track->score * 1000) / 1000,
                         .color = g_intern_string(ballot_winner(&track->colours)),
                         .track = track->number};
}

GArray *cast_members(const Spotter *spotter, const Moment *moment)
{
    GArray *members = g_array_new(FALSE, FALSE, sizeof(Member));
    const OasisOptions *options = spotter->lane.options;
    if (!options)
        return members;
    gboolean is_photo = spotter->photo_at == moment->time;
    for (guint i = 0; i < spotter->tracker.tracks->len; i++) {
        Track *track = tracker_at(&spotter->tracker, i);
        gboolean is_glimpsed = moment->step >= SLOW_VIDEO && track->found_at == moment->time &&
                               !track->number && !track->is_repeat;
        if (is_photo ? track->last.rank > 0
                     : (is_glimpsed || tracker_shows(track, options->roi)) &&
                           track->score >= options->conf) {
            Member member = {track, is_photo ? as_found(track) : as_tracked(track, options->roi)};
            g_array_append_val(members, member);
        }
    }
    g_array_sort(members, is_photo ? by_rank : best_member_first);
    return g_array_set_size(members, MIN(members->len, (guint)options->max_objects));
}

GArray *cast_sightings(const Spotter *spotter, const Moment *moment)
{
    const OasisOptions *options = spotter->lane.options;
    if (spotter->photo_at == moment->time)
        return g_array_ref(spotter->sightings);
    GArray *sightings = g_array_copy(spotter->leftovers);
    gboolean has_colours = options && options_fields(options) & FIELD_DESCRIPTION;
    for (guint i = 0; options && i < spotter->tracker.tracks->len; i++) {
        const Track *track = tracker_at(&spotter->tracker, i);
        if (!tracker_shows(track, options->roi))
            continue;
        OasisObject object = as_tracked(track, options->roi);
        Sighting sighting = {object.name, object.score, object.box, has_colours, object.color};
        g_array_append_val(sightings, sighting);
    }
    g_array_sort(sightings, best_sighting_first);
    return sightings;
}
