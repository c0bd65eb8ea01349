/* Puts a finished English record into another language without running the models again.
 *
 * Without keywords, describe() does nothing by language before its last two steps, which this
 * repeats. The tests hold its results to be those of a whole run.
 */
#include "record/languages/translate.h"
#include "record/sections/reasoning.h"
#include "json/record-json.h"

static void append_all(GArray *to, const GArray *from)
{
    g_array_append_vals(to, from->data, from->len);
}

/* The JSON, for g_free(). */
OASIS_API char *retell(const OasisRecord *english, const OasisOptions *options)
{
    g_autoptr(OasisRecord) record = record_new(english->sections);
    append_all(record->scene, english->scene);
    append_all(record->objects, english->objects);
    append_all(record->regions, english->regions);
    append_all(record->text, english->text);
    append_all(record->relations, english->relations);
    append_all(record->events, english->events);
    record->masks = english->masks ? g_array_ref(english->masks) : nullptr;

    g_auto(Study) study = study_begin(nullptr, options, record);
    for (guint i = 0; i < record->objects->len; i++) {
        OasisObject *object = &g_array_index(record->objects, OasisObject, i);
        Figure figure = {object, thing_called(object->name)};
        g_array_append_val(study.figures, figure);
    }
    Catalog catalog = catalog_open(options_language(options));
    reasoning_write(&study, &catalog, nullptr);
    translate_record(&study, &catalog);
    return record_to_json(record, options);
}
