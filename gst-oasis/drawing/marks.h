/* What results look like. Each kind of result becomes marks, which are all the painter knows. */
#pragma once

#include <oasis/oasis.h>

typedef struct {
    double red, green, blue; /* 0 to 1, and light enough for black letters */
} GstOasisColor;

typedef struct {
    OasisBox box;
    const OasisOutline *outlines; /* borrowed */
    guint n_outlines;
    char *label; /* plain UTF-8 */
    GstOasisColor color;
    gboolean keep_clear; /* labels avoid the box */
    gboolean is_note;    /* its label joins a list in the box, or if that is empty in the picture */
} GstOasisMark;

/* An array of GstOasisMark that owns the labels. Earlier marks get the better places for theirs. */
GArray *gst_oasis_marks_new(void);

/* The results must outlive the marks. */
void gst_oasis_marks_add_object(GArray *marks, const OasisObject *object);
void gst_oasis_marks_add_record(GArray *marks, const OasisRecord *record);
void gst_oasis_marks_add_answers(GArray *marks, const OasisAnswers *answers);
