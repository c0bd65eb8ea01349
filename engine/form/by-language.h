/* Answers from the language model and the scenery head. A question is put in two wordings, and
 * what the model says without any picture is taken out. No choice appears in a question, so their
 * order cannot count. */
#pragma once

#include "form/sheet.h"

/* These word the queries that the rest will read. */
void language_word_yes_or_no(GPtrArray *queries, const char *question);
void language_word_choice(Plan *plan, const char *question, const char *opening);
void language_word_number(FormField *field, const char *question);

/* Does nothing the second time. */
gboolean language_learn_priors(OasisForm *form, Vlm *vlm, const Compute *compute, GError **error);

/* As queries_ask(), about `view`. */
GHashTable *language_put(View *view, const GPtrArray *queries, GError **error);

/* Puts the queries of `fields` in one batch, and sets the sheet's scores. */
gboolean language_ask(Sheet *sheet, const GPtrArray *fields, GError **error);

/* The rest need those scores. `possible` is the chance that what a yes needs is there. */
gboolean language_answer(const Sheet *sheet, const FormField *field, double possible,
                         GError **error);

/* The chance that what the field asks about is in sight. */
gboolean language_sees(const Sheet *sheet, const FormField *field, double *chance, GError **error);

/* The chance that what is in `box` passes the check of the field's target. */
gboolean language_check(const Sheet *sheet, const FormField *field, OasisBox box, double *chance,
                        GError **error);
