#include "record/sections/text.h"

#include "ops/box.h"

/* At the highest keyword_bias, a keyword wins if the best reading is at most e^this as likely. */
#define MAX_KEYWORD_BONUS 5.0

#define SHARE_ON_OBJECT 0.9f

/* The smallest object whose box holds the line, or 0. */
static int written_on(OasisBox line, const GArray *objects)
{
    const OasisObject *smallest = NULL;
    for (guint i = 0; i < objects->len; i++) {
        const OasisObject *object = &g_array_index(objects, OasisObject, i);
        if (box_shared_area(line, object->box) >= SHARE_ON_OBJECT * box_area(line) &&
            (!smallest || box_area(object->box) < box_area(smallest->box)))
            smallest = object;
    }
    return smallest ? smallest->id : 0;
}

void text_adopt(OasisRecord *record, GArray *lines)
{
    for (guint i = 0; i < lines->len && record->sections & SECTION_OBJECTS; i++) {
        OasisText *line = &g_array_index(lines, OasisText, i);
        line->object = written_on(line->box, record->objects);
    }
    g_array_unref(record->text);
    record->text = lines;
    record->evidence.lines = g_array_ref(lines);
}

gboolean text_find(TextModel *model, const Compute *compute, Study *study, GError **error)
{
    const OasisPicture *picture = study->picture;
    const OasisOptions *options = study->options;
    OasisBox region = options->roi;
    OasisPicture cut = picture_cut(picture, &region);
    TextQuery query = {(float)options->text_conf, options->max_text_lines,
                       (const char *const *)options->keywords,
                       (float)(options->keyword_bias / 100 * MAX_KEYWORD_BONUS)};
    GArray *lines = text_model_run(model, compute, &cut, &query, error);
    if (!lines)
        return FALSE;
    for (guint i = 0; i < lines->len; i++) {
        OasisText *line = &g_array_index(lines, OasisText, i);
        line->box = box_within(region, picture_box_to_stored(picture, line->box));
    }
    text_adopt(study->record, lines);
    return TRUE;
}
