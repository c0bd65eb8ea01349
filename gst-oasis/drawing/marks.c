#include "marks.h"

#include <math.h>

#define SATURATION 0.58

static void clear_mark(gpointer mark)
{
    g_free(((GstOasisMark *)mark)->label);
}

GArray *gst_oasis_marks_new(void)
{
    GArray *marks = g_array_new(FALSE, FALSE, sizeof(GstOasisMark));
    g_array_set_clear_func(marks, clear_mark);
    return marks;
}

/* One of red, green and blue, from its distance to the hue in sixths of the colour wheel. */
static double channel(double hue, double own_hue)
{
    return 1 - SATURATION * CLAMP(fabs(remainder(hue - own_hue, 6)) - 1, 0, 1);
}

static GstOasisColor color_of_number(guint32 number)
{
    /* The golden ratio parts neighbours, such as tracks 4 and 5, or car and cat. */
    double hue = 6.0 * (guint32)(number * 2654435769U) / G_MAXUINT32;
    return (GstOasisColor){channel(hue, 0), channel(hue, 2), channel(hue, 4)};
}

static GstOasisColor color_of(const char *name)
{
    return color_of_number(g_str_hash(name));
}

void gst_oasis_marks_add_object(GArray *marks, const OasisObject *object)
{
    double percent = 100.0 * object->score;
    GstOasisMark mark = {
        .box = object->box,
        .outlines = object->outlines,
        .n_outlines = object->n_outlines,
        .label = object->track
                     ? g_strdup_printf("%s #%d %.0f%%", object->name, object->track, percent)
                     : g_strdup_printf("%s %.0f%%", object->name, percent),
        .color = object->track ? color_of_number(object->track) : color_of(object->name),
    };
    g_array_append_val(marks, mark);
}

void gst_oasis_marks_add_record(GArray *marks, const OasisRecord *record)
{
    guint count;
    const OasisObject *objects = oasis_record_objects(record, &count);
    for (guint i = 0; i < count; i++)
        gst_oasis_marks_add_object(marks, &objects[i]);
    const OasisText *lines = oasis_record_text(record, &count);
    for (guint i = 0; i < count; i++) {
        GstOasisMark mark = {.box = lines[i].box,
                             .label = g_strdup(lines[i].string),
                             .color = {1, 1, 1},
                             .keep_clear = TRUE};
        g_array_append_val(marks, mark);
    }
}

void gst_oasis_marks_add_answers(GArray *marks, const OasisAnswers *answers)
{
    guint count;
    const OasisAnswer *list = oasis_answers_list(answers, &count);
    for (const OasisAnswer *answer = list; answer < list + count; answer++) {
        gboolean is_box = answer->kind == OASIS_ANSWER_BOX;
        if (is_box && !answer->value)
            continue;
        GstOasisMark mark = {
            .box = is_box ? answer->box : answer->zone,
            .label = answer->value
                         ? g_strdup_printf("%s: %s%s (%.0f%%)", answer->name, answer->value,
                                           answer->at_least ? "+" : "", 100.0 * answer->probability)
                         : g_strdup_printf("%s: -", answer->name),
            .color = color_of(answer->name),
            .is_note = !is_box,
        };
        g_array_append_val(marks, mark);
    }
}
