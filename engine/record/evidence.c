#include "record/evidence.h"

#include "ops/box.h"
#include "ops/picture.h"

#define SIDE_SAMPLES 32

Evidence evidence_copy(const Evidence *evidence)
{
    Evidence copy = *evidence;
    copy.options = oasis_options_copy(evidence->options);
    copy.sightings = copy.sightings ? g_array_ref(copy.sightings) : NULL;
    copy.lines = copy.lines ? g_array_ref(copy.lines) : NULL;
    copy.sight = copy.sight ? g_bytes_ref(copy.sight) : NULL;
    return copy;
}

void evidence_clear(Evidence *evidence)
{
    g_clear_pointer(&evidence->options, oasis_options_free);
    g_clear_pointer(&evidence->sightings, g_array_unref);
    g_clear_pointer(&evidence->lines, g_array_unref);
    g_clear_pointer(&evidence->sight, g_bytes_unref);
}

void evidence_add_colours(Evidence *evidence, const GArray *objects)
{
    for (guint i = 0, next = 0; evidence->sightings && i < evidence->sightings->len; i++) {
        Sighting *sighting = &g_array_index(evidence->sightings, Sighting, i);
        sighting->is_traced =
            next < objects->len &&
            box_equal(g_array_index(objects, OasisObject, next).box, sighting->box);
        if (sighting->is_traced)
            sighting->colour = g_array_index(objects, OasisObject, next++).color;
    }
}

guint evidence_fingerprint(const OasisPicture *picture)
{
    OasisRect area = picture_area(picture);
    const Component *first = picture_layout(picture)->components;
    guint hash = ((guint)area.width * 65599 + area.height) * 65599 + picture->orientation;
    for (int i = 0; i < SIDE_SAMPLES * SIDE_SAMPLES; i++) {
        ptrdiff_t x = area.x + i % SIDE_SAMPLES * area.width / SIDE_SAMPLES;
        ptrdiff_t y = area.y + i / SIDE_SAMPLES * area.height / SIDE_SAMPLES;
        const guint8 *row = picture->planes[first->plane] + y * picture->strides[first->plane];
        hash = hash * 65599 + row[first->offset + x * first->step];
    }
    return hash;
}

gboolean evidence_looks_alike(const OasisOptions *a, const OasisOptions *b)
{
    return box_equal(a->roi, b->roi);
}

gboolean evidence_detects_alike(const OasisOptions *a, const OasisOptions *b)
{
    return evidence_looks_alike(a, b) && a->size == b->size;
}

gboolean evidence_reads_alike(const OasisOptions *a, const OasisOptions *b)
{
    gboolean same_keywords = words_equal(a->keywords, b->keywords) &&
                             (!a->keywords || a->keyword_bias == b->keyword_bias);
    return evidence_looks_alike(a, b) && same_keywords && a->text_conf == b->text_conf &&
           a->max_text_lines == b->max_text_lines;
}
