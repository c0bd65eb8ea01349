#include "record/record.h"

#include "record/options.h"

OasisRecord *record_new(guint sections)
{
    OasisRecord *record = g_atomic_rc_box_new0(OasisRecord);
    *record = (OasisRecord){.sections = sections,
                            .scene = g_array_new(FALSE, FALSE, sizeof(OasisSceneEntry)),
                            .objects = g_array_new(FALSE, FALSE, sizeof(OasisObject)),
                            .regions = g_array_new(FALSE, FALSE, sizeof(OasisRegion)),
                            .text = g_array_new(FALSE, FALSE, sizeof(OasisText)),
                            .relations = g_array_new(FALSE, FALSE, sizeof(OasisRelation)),
                            .events = g_array_new(FALSE, FALSE, sizeof(OasisEvent)),
                            .strings = g_string_chunk_new(256)};
    return record;
}

OasisRecord *record_carry(OasisRecord *earlier)
{
    OasisRecord *record = g_atomic_rc_box_new0(OasisRecord);
    *record = (OasisRecord){.sections = earlier->sections,
                            .scene = g_array_ref(earlier->scene),
                            .objects = g_array_ref(earlier->objects),
                            .regions = g_array_ref(earlier->regions),
                            .text = g_array_ref(earlier->text),
                            .relations = g_array_ref(earlier->relations),
                            .events = g_array_copy(earlier->events),
                            .masks = earlier->masks ? g_array_ref(earlier->masks) : NULL,
                            .reasoning = earlier->reasoning,
                            .strings = g_string_chunk_new(64),
                            .basis = oasis_record_ref(earlier),
                            .evidence = evidence_copy(&earlier->evidence)};
    return record;
}

OasisRecord *oasis_record_ref(OasisRecord *record)
{
    return g_atomic_rc_box_acquire(record);
}

static void record_clear(gpointer data)
{
    OasisRecord *record = data;
    GArray *arrays[] = {record->scene, record->objects,   record->regions,
                        record->text,  record->relations, record->events};
    for (gsize i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_clear_pointer(&record->masks, g_array_unref);
    g_string_chunk_free(record->strings);
    evidence_clear(&record->evidence);
    g_clear_pointer(&record->basis, oasis_record_unref);
    g_free(record->json);
}

void oasis_record_unref(OasisRecord *record)
{
    if (record)
        g_atomic_rc_box_release_full(record, record_clear);
}

static gconstpointer entries(const OasisRecord *record, Section section, const GArray *array,
                             guint *count)
{
    *count = record->sections & section ? array->len : 0;
    return *count ? array->data : NULL;
}

const OasisSceneEntry *oasis_record_scene(const OasisRecord *record, guint *count)
{
    return entries(record, SECTION_SCENE, record->scene, count);
}

const OasisObject *oasis_record_objects(const OasisRecord *record, guint *count)
{
    return entries(record, SECTION_OBJECTS, record->objects, count);
}

const OasisRegion *oasis_record_regions(const OasisRecord *record, guint *count)
{
    return entries(record, SECTION_REGIONS, record->regions, count);
}

const OasisText *oasis_record_text(const OasisRecord *record, guint *count)
{
    return entries(record, SECTION_TEXT, record->text, count);
}

const OasisRelation *oasis_record_relations(const OasisRecord *record, guint *count)
{
    return entries(record, SECTION_RELATIONS, record->relations, count);
}

const OasisEvent *oasis_record_events(const OasisRecord *record, guint *count)
{
    return entries(record, SECTION_EVENTS, record->events, count);
}

const char *oasis_record_reasoning(const OasisRecord *record)
{
    return record->reasoning;
}

const char *oasis_record_json(const OasisRecord *record)
{
    return record->json;
}
