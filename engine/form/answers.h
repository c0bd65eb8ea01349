/* The answers to a form, and how probabilities become one. */
#pragma once

#include "form/form.h"

struct OasisAnswers {
    OasisForm *form;
    OasisAnswer *list; /* one for each field */
    GPtrArray *held;   /* the memory that they point to */
    char *json;
};

OasisAnswers *answers_new(OasisForm *form);

static inline OasisAnswer *answer_to(const OasisAnswers *answers, const FormField *field)
{
    return &answers->list[field->index];
}

/* The outcomes of a field are its choices and then none; true, false and unseen; or each count of
 * its range. */
guint field_outcomes(const FormField *field);

/* The likeliest outcome is the answer. `weights` has one for each, and need not sum to 1. */
void answers_weigh(OasisAnswers *answers, const FormField *field, const double *weights);

/* The same for a choice. One such as "other" takes what belongs to none. */
void answers_choose(OasisAnswers *answers, const FormField *field, double *weights);

/* For a boolean, or a choice between yes and no. */
void answers_affirm(OasisAnswers *answers, const FormField *field, double yes, double unseen);

/* `chances` are those of 0, 1, 2 and so on, whatever the field's range. */
void answers_count(OasisAnswers *answers, const FormField *field, const double *chances,
                   guint length);

/* NULL for nothing to read. */
void answers_quote(OasisAnswers *answers, const FormField *field, const char *text,
                   double probability);

void answers_locate(OasisAnswers *answers, const FormField *field, OasisBox box,
                    double probability);

/* Replaces an answer, since the picture shows nothing. */
void answers_withhold(OasisAnswers *answers, const FormField *field);

/* Copies a field's answer from other answers to the same form. */
void answers_adopt(OasisAnswers *answers, const OasisAnswers *from, const FormField *field);

/* The index of what a choice field chose, or -1. */
int answers_chosen(const OasisAnswers *answers, const FormField *field);
