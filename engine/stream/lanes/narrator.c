#include "stream/lanes/narrator.h"

#include "record/sections/caption.h"
#include "record/sections/regions.h"
#include "record/sections/text.h"

/* The least seconds between two runs, by what has changed. */
#define FOR_NEW_KINDS 5.0
#define FOR_NEW_SCENE 5.0
#define FOR_NEW_MEMBERS 15.0
#define FOR_NOTHING 60.0

#define COMPARED_EVERY 1.0
#define SLACK 2.0
#define NEW_SCENE_SHARE 0.3f
#define NEW_BRIGHTNESS 2.f
#define CLEAR_SCORE 0.5f /* fainter objects come and go, and no caption hangs on them */

/* Goes with the object of the same index in the notes. */
typedef struct {
    guint key;
    const char *action;
    gboolean is_renamed;
} Subject;

typedef struct {
    Errand errand;
    OasisRecord *record;
    GArray *sightings, *subjects;
    char *caption;
} Narration;

static void hash_cast(const GArray *members, guint *kinds, guint *all)
{
    *kinds = *all = 0;
    for (guint i = 0; i < members->len; i++) {
        const Member *member = &g_array_index(members, Member, i);
        if (member->object.score < CLEAR_SCORE)
            continue;
        guint first = 0;
        while (g_array_index(members, Member, first).object.name != member->object.name)
            first++;
        *kinds += first == i ? g_str_hash(member->object.name) : 0;
        *all += member->track->key * member->track->key * 2654435761U;
    }
}

static gboolean scene_has_changed(Narrator *narrator, const Moment *moment)
{
    if (!has_elapsed(COMPARED_EVERY, narrator->compared_at, moment->time))
        return FALSE;
    narrator->compared_at = moment->time;
    changes_measure(&narrator->changes, moment->thumbnail);
    float ratio = moment->thumbnail->brightness / narrator->brightness;
    return MAX(ratio, 1 / ratio) > NEW_BRIGHTNESS ||
           changes_share(&narrator->changes, narrator->lane.options->roi) > NEW_SCENE_SHARE;
}

static Errand *plan(gpointer owner, const Moment *moment)
{
    Narrator *narrator = owner;
    if (lane_is_waiting(&narrator->spotter->lane) || lane_is_waiting(&narrator->scribe->lane))
        return NULL;
    g_autoptr(GArray) members = cast_members(narrator->spotter, moment);
    guint kinds, all;
    hash_cast(members, &kinds, &all);
    double since = narrator->lane.sent_at, now = moment->time;
    if (!lane_starts_over(&narrator->lane, moment) &&
        !has_elapsed(kinds != narrator->kinds   ? FOR_NEW_KINDS
                     : all != narrator->members ? FOR_NEW_MEMBERS
                                                : FOR_NOTHING,
                     since, now) &&
        !(has_elapsed(FOR_NEW_SCENE, since, now) && scene_has_changed(narrator, moment)))
        return NULL;

    narrator->kinds = kinds;
    narrator->members = all;
    narrator->brightness = moment->thumbnail->brightness;
    changes_accept(&narrator->changes, moment->thumbnail, WHOLE_BOX);

    Narration *narration = (Narration *)lane_errand(&narrator->lane, moment);
    narration->errand.slack = SLACK;
    narration->record = record_new(options_sections(narrator->lane.options));
    narration->sightings = cast_sightings(narrator->spotter, moment);
    narration->subjects = g_array_new(FALSE, FALSE, sizeof(Subject));
    for (guint i = 0; i < members->len; i++) {
        const Member *member = &g_array_index(members, Member, i);
        g_array_append_val(narration->record->objects, member->object);
        g_array_append_val(narration->subjects, ((Subject){member->track->key}));
    }
    text_adopt(narration->record, scribe_lines(narrator->scribe));
    return &narration->errand;
}

static gboolean run(Errand *errand, const Compute *compute, GError **error)
{
    Narration *narration = (Narration *)errand;
    g_auto(Study) study = study_begin(errand->picture, errand->options, narration->record);
    g_array_append_vals(study.candidates, narration->sightings->data, narration->sightings->len);
    objects_arrange(&study);
    if (!describe_in_words(errand->models, compute, &study, &narration->caption, error))
        return FALSE;
    for (guint i = 0; i < study.figures->len; i++) {
        Subject *subject = &g_array_index(narration->subjects, Subject, i);
        subject->action = study_figure(&study, i)->action;
        subject->is_renamed = figure_is_renamed(study_figure(&study, i));
    }
    return TRUE;
}

static void clear(Errand *errand)
{
    Narration *narration = (Narration *)errand;
    oasis_record_unref(narration->record);
    g_array_unref(narration->sightings);
    g_array_unref(narration->subjects);
    g_free(narration->caption);
}

static void forget(Narrator *narrator)
{
    g_clear_pointer(&narrator->notes, oasis_record_unref);
    g_clear_pointer(&narrator->subjects, g_array_unref);
    g_clear_pointer(&narrator->caption, g_free);
    narrator->has_changed = TRUE;
}

static void take_in(gpointer owner, Errand *errand, const Moment *moment)
{
    Narrator *narrator = owner;
    Narration *narration = (Narration *)errand;
    forget(narrator);
    narrator->notes = oasis_record_ref(narration->record);
    narrator->subjects = g_array_ref(narration->subjects);
    narrator->caption = g_steal_pointer(&narration->caption);
}

void narrator_init(Narrator *narrator, const Spotter *spotter, const Scribe *scribe)
{
    static const Duty duty = {"vision tower", sizeof(Narration), RANK_LONG, plan, take_in, run,
                              clear};
    *narrator = (Narrator){.spotter = spotter, .scribe = scribe};
    lane_init(&narrator->lane, &duty);
}

void narrator_reset(Narrator *narrator)
{
    lane_reset(&narrator->lane);
    forget(narrator);
}

void narrator_clear(Narrator *narrator)
{
    narrator_reset(narrator);
    lane_clear(&narrator->lane);
    changes_clear(&narrator->changes);
}

/* The tracker knows better than a look of some seconds ago whether someone is on the move. */
static const char *action_now(const char *action, const Track *track)
{
    if (track->gait == GAIT_STILL &&
        (!g_strcmp0(action, "walking") || !g_strcmp0(action, "running")))
        return "standing";
    return track->gait == GAIT_MOVING && !g_strcmp0(action, "standing") ? "walking" : action;
}

static void apply_details(const Narrator *narrator, Figure *figure, const Track *track)
{
    for (guint i = 0; i < narrator->subjects->len; i++) {
        const Subject *subject = &g_array_index(narrator->subjects, Subject, i);
        const OasisObject *noted = &g_array_index(narrator->notes->objects, OasisObject, i);
        OasisObject *object = figure->object;
        if (subject->key != track->key || (!subject->is_renamed && noted->name != object->name))
            continue;
        object->name = noted->name;
        object->material = noted->material;
        object->state = noted->state;
        object->clothing = noted->clothing;
        object->posture = noted->posture;
        figure->action = narrator->lane.seen_at == track->followed_at
                             ? subject->action
                             : action_now(subject->action, track);
    }
}

char *narrator_apply(const Narrator *narrator, Study *study, const GArray *members)
{
    OasisRecord *notes = narrator->notes, *record = study->record;
    if (!notes)
        return NULL;
    record->basis = oasis_record_ref(notes);
    record->evidence.sight = g_bytes_ref(notes->evidence.sight);
    record->evidence.scenery = notes->evidence.scenery;
    study_take_scenery(study);
    g_array_append_vals(record->scene, notes->scene->data, notes->scene->len);
    for (guint i = 0; i < notes->regions->len; i++) {
        const OasisRegion *region = &g_array_index(notes->regions, OasisRegion, i);
        regions_add(study, region->name, region->position);
    }
    for (guint i = 0; i < members->len; i++)
        apply_details(narrator, study_figure(study, i), g_array_index(members, Member, i).track);
    return narrator->caption ? caption_edit(study, narrator->caption) : NULL;
}
