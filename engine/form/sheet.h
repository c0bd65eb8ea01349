/* What the ways of answering share while one zone of one picture is worked on. */
#pragma once

#include "form/answers.h"
#include "form/view.h"

typedef struct {
    OasisAnswers *answers;
    View *view;
    GHashTable *scores; /* of the zone's queries, once they have been put */
} Sheet;

static inline double sheet_weigh(const Sheet *sheet, Fit fit, const FormField *field,
                                 Features features)
{
    return calibration_apply(&sheet->answers->form->calibration, fit, field->index, features);
}
