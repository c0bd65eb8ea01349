#include "record/record.h"

OasisRecord *record_new(void)
{
    return g_atomic_rc_box_new0(OasisRecord);
}

OasisRecord *oasis_record_ref(OasisRecord *record)
{
    return g_atomic_rc_box_acquire(record);
}

static void record_clear(gpointer data)
{
    OasisRecord *record = data;
    g_clear_pointer(&record->objects, g_array_unref);
    g_clear_pointer(&record->masks, g_array_unref);
    g_clear_pointer(&record->text, g_array_unref);
    g_free(record->json);
}

void oasis_record_unref(OasisRecord *record)
{
    if (record)
        g_atomic_rc_box_release_full(record, record_clear);
}

const OasisObject *oasis_record_objects(const OasisRecord *record, guint *count)
{
    *count = record->objects ? record->objects->len : 0;
    return record->objects ? (const OasisObject *)record->objects->data : NULL;
}

const OasisText *oasis_record_text(const OasisRecord *record, guint *count)
{
    *count = record->text ? record->text->len : 0;
    return record->text ? (const OasisText *)record->text->data : NULL;
}

const char *oasis_record_json(const OasisRecord *record)
{
    return record->json;
}
