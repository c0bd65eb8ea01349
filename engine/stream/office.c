#include "stream/office.h"

#include "form/planner.h"

void office_init(Office *office, OasisForm *form, Spotter *spotter, Scribe *scribe)
{
    *office = (Office){spotter, scribe};
    returns_init(&office->returns, form);
    clerk_init(&office->quick, &office->returns, FALSE);
    clerk_init(&office->slow, &office->returns, TRUE);
    office->quick.evidence = office->slow.evidence = &office->evidence;
    office->needs = office->quick.needs | office->slow.needs;
}

void office_clear(Office *office)
{
    clerk_clear(&office->quick);
    clerk_clear(&office->slow);
    returns_clear(&office->returns);
    evidence_clear(&office->evidence);
}

static Need need_of_objects(const Office *office)
{
    return office->needs & 1U << NEED_COLOURS ? NEED_COLOURS : NEED_SIGHTINGS;
}

static void configure_for(const Office *office, Lane *lane, Need need, const OasisOptions *options)
{
    OasisOptions own = need_options(need, options);
    lane_configure(lane, office->needs & 1U << need ? &own : NULL);
}

void office_configure(Office *office, const OasisOptions *options)
{
    configure_for(office, &office->spotter->lane, need_of_objects(office), options);
    configure_for(office, &office->scribe->lane, NEED_LINES, options);
    clerk_configure(&office->quick, options);
    clerk_configure(&office->slow, options);
    evidence_clear(&office->evidence);
    office->evidence.options = oasis_options_copy(options);
}

OasisBox office_view(const Office *office, OasisBox roi)
{
    const GPtrArray *fields = office->returns.answers->form->fields;
    for (guint i = 0; i < fields->len; i++) {
        OasisBox zone = ((FormField *)fields->pdata[i])->zone;
        roi = box_area(zone) > 0 ? box_union(roi, zone) : roi;
    }
    return roi;
}

static void replace(GArray **held, GArray *taken)
{
    g_clear_pointer(held, g_array_unref);
    *held = taken;
}

/* An array is replaced only when it has changed, which is how the clerks can tell. */
static gboolean gather_sightings(Office *office, Moment *moment, const Evidence *earlier,
                                 GError **error)
{
    Spotter *spotter = office->spotter;
    if (earlier && evidence_meets(earlier, need_of_objects(office), office->evidence.options)) {
        if (!spotter->lane.is_stale)
            spotter_reset(spotter);
        replace(&office->evidence.sightings, g_array_ref(earlier->sightings));
        office->evidence.is_early |= earlier->is_early;
        return TRUE;
    }
    if (!lane_dispatch(&spotter->lane, moment, error))
        return FALSE;
    if (spotter->tracker.has_changed || office->is_provisional || !office->evidence.sightings)
        replace(&office->evidence.sightings, cast_sightings(spotter, moment));
    spotter->tracker.has_changed = FALSE;
    office->is_provisional = spotter->photo_at == moment->time;
    office->evidence.is_early |= lane_is_waiting(&spotter->lane);
    return TRUE;
}

static gboolean gather_lines(Office *office, Moment *moment, const Evidence *earlier,
                             GError **error)
{
    Scribe *scribe = office->scribe;
    if (earlier && evidence_meets(earlier, NEED_LINES, office->evidence.options)) {
        scribe_reset(scribe);
        replace(&office->evidence.lines, g_array_ref(earlier->lines));
        office->evidence.is_early |= earlier->is_early;
        return TRUE;
    }
    if (!lane_dispatch(&scribe->lane, moment, error))
        return FALSE;
    if (scribe->has_changed || !office->evidence.lines)
        replace(&office->evidence.lines, scribe_lines(scribe));
    scribe->has_changed = FALSE;
    office->evidence.is_early |= lane_is_waiting(&scribe->lane);
    return TRUE;
}

static void borrow_sight(Evidence *evidence, const Evidence *earlier)
{
    g_clear_pointer(&evidence->sight, g_bytes_unref);
    evidence->sight_is_coming = FALSE;
    if (!earlier || !evidence_looks_alike(earlier->options, evidence->options))
        return;
    evidence->sight = earlier->sight ? g_bytes_ref(earlier->sight) : NULL;
    evidence->scenery = earlier->scenery;
    evidence->sight_age = earlier->sight_age;
    evidence->sight_is_coming = earlier->sight_is_coming;
}

gboolean office_work(Office *office, Moment *moment, const Evidence *earlier, GError **error)
{
    office->evidence.is_early = FALSE;
    borrow_sight(&office->evidence, earlier);
    return (!office->spotter->lane.options || gather_sightings(office, moment, earlier, error)) &&
           (!office->scribe->lane.options || gather_lines(office, moment, earlier, error)) &&
           lane_dispatch(&office->quick.lane, moment, error) &&
           lane_dispatch(&office->slow.lane, moment, error);
}
