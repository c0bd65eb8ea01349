#include "stream/chronicle.h"

#include "form/lines.h"
#include "record/masks/masks.h"
#include "record/sections/text.h"
#include "stream/tracks/events.h"

/* A mask is stretched with its box and traced anew, so that outlines stay apart as objects meet. */
static void trace_masks(Study *study, const GArray *members)
{
    const OasisPicture *picture = study->picture;
    g_autofree MaskLogits *logits = g_new(MaskLogits, members->len);
    for (guint i = 0; i < members->len; i++) {
        const Member *member = &g_array_index(members, Member, i);
        const Track *track = member->track;
        logits[i] = *track->mask;
        if (!box_equal(member->object.box, track->mask_box))
            logits[i].region = box_within(
                picture_box_to_upright(picture, track->box),
                box_relative(picture_box_to_upright(picture, track->mask_box), logits[i].region));
    }
    GArray *objects = study->record->objects;
    study->record->masks =
        masks_make(NULL, &(MaskSource){picture, WHOLE_BOX}, logits, objects, study->options, NULL);
    for (guint i = 0; i < members->len; i++)
        g_array_index(objects, OasisObject, i).color =
            g_array_index(members, Member, i).object.color;
}

void chronicle_configure(Chronicle *chronicle, const OasisOptions *options)
{
    g_autoptr(OasisOptions) usual = options_new_default();
    chronicle->needs = needs_of(options);
    chronicle->tracks_everything = !options->classes && !options->keywords &&
                                   options->conf <= usual->conf &&
                                   options->max_objects >= usual->max_objects;
}

/* Sums, since order is no news. */
static guint hash_gist(const OasisRecord *record, const char *caption)
{
    guint hash = g_str_hash(caption ? caption : "");
    for (guint i = 0; i < record->objects->len; i++) {
        const OasisObject *object = &g_array_index(record->objects, OasisObject, i);
        hash += g_str_hash(object->name) * (object->track * 2654435761U | 1);
    }
    for (guint i = 0; i < record->scene->len; i++)
        hash += g_str_hash(g_array_index(record->scene, OasisSceneEntry, i).value);
    for (guint i = 0; i < record->regions->len; i++)
        hash += g_str_hash(g_array_index(record->regions, OasisRegion, i).name);
    return hash;
}

static OasisRecord *compose(Chronicle *chronicle, const Sources *sources, const Moment *moment)
{
    const OasisOptions *options = sources->options;
    Needs needs = chronicle->needs;
    OasisRecord *record = record_new(options_sections(options));
    record->evidence.options = oasis_options_copy(options);
    g_auto(Study) study = study_begin(moment->picture, options, record);

    g_autoptr(GArray) members = cast_members(sources->spotter, moment);
    for (guint i = 0; i < members->len; i++)
        g_array_append_val(record->objects, g_array_index(members, Member, i).object);
    objects_arrange(&study);
    if (needs.masks && members->len)
        trace_masks(&study, members);
    g_autoptr(GArray) sightings = cast_sightings(sources->spotter, moment);
    g_array_append_vals(study.candidates, sightings->data, sightings->len);
    gboolean is_photo = sources->spotter->photo_at == moment->time;
    if (needs.objects && (chronicle->tracks_everything || (is_photo && !options->keywords)))
        record->evidence.sightings = g_array_ref(sightings);
    if (needs.text)
        text_adopt(record, scribe_lines(sources->scribe));
    g_autofree char *caption = narrator_apply(sources->narrator, &study, members);
    describe_finish(&study, caption);

    for (guint i = 0; i < members->len; i++) {
        Track *track = g_array_index(members, Member, i).track;
        g_free(track->label);
        track->label = g_strdup(g_array_index(record->objects, OasisObject, i).name);
    }
    chronicle->gist = hash_gist(record, caption);
    return record;
}

static int id_of_track(const OasisRecord *record, int track)
{
    for (guint i = 0; i < record->objects->len; i++)
        if (g_array_index(record->objects, OasisObject, i).track == track)
            return g_array_index(record->objects, OasisObject, i).id;
    return 0;
}

/* Returns whether there were any. */
static gboolean add_track_events(Chronicle *chronicle, const Sources *sources, const Moment *moment,
                                 OasisRecord *record)
{
    guint first = record->events->len;
    track_events_find(&sources->spotter->tracker, sources->zones, moment->picture,
                      sources->options->roi, record->events);
    for (guint i = first; i < record->events->len; i++) {
        OasisEvent *event = &g_array_index(record->events, OasisEvent, i);
        event->seq = ++chronicle->last_seq;
        event->actor = id_of_track(record, event->track);
        event->name = g_string_chunk_insert(record->strings, event->name);
        event->zone = event->zone ? g_string_chunk_insert(record->strings, event->zone) : NULL;
    }
    return record->events->len > first;
}

static void date_evidence(Evidence *evidence, const Sources *sources, const Moment *moment)
{
    const Lane *narrator = &sources->narrator->lane;
    evidence->fingerprint = evidence_fingerprint(moment->picture);
    evidence->is_early =
        lane_is_waiting(&sources->spotter->lane) || lane_is_waiting(&sources->scribe->lane);
    evidence->sight_is_coming = narrator->pending || lane_is_waiting(narrator);
    evidence->sight_age = narrator->is_stale ? 0 : moment->time - narrator->sent_at;
}

OasisRecord *chronicle_write(Chronicle *chronicle, const Sources *sources, const Moment *moment,
                             gboolean *is_news)
{
    gboolean *flags[] = {&sources->spotter->tracker.has_changed, &sources->scribe->has_changed,
                         &sources->narrator->has_changed, &chronicle->is_provisional};
    gboolean has_changed = *is_news = !chronicle->standing;
    for (gsize i = 0; i < G_N_ELEMENTS(flags); i++) {
        has_changed |= *flags[i];
        *flags[i] = FALSE;
    }
    guint before = chronicle->gist + chronicle->text_gist;
    if (has_changed) {
        oasis_record_unref(chronicle->standing);
        chronicle->standing = compose(chronicle, sources, moment);
    }
    if (chronicle->readings != sources->scribe->lane.runs) {
        chronicle->readings = sources->scribe->lane.runs;
        chronicle->text_gist = lines_hash(chronicle->standing->text, moment->picture);
    }

    OasisRecord *record = record_carry(chronicle->standing);
    date_evidence(&record->evidence, sources, moment);
    gboolean has_events = add_track_events(chronicle, sources, moment, record);
    *is_news |= has_events || before != chronicle->gist + chronicle->text_gist;

    /* What was shown for this frame alone must go, and a stop alters what someone is doing. */
    chronicle->is_provisional = has_events || sources->spotter->lane.seen_at == moment->time;
    return record;
}

void chronicle_clear(Chronicle *chronicle)
{
    g_clear_pointer(&chronicle->standing, oasis_record_unref);
}
