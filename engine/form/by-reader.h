/* Answers that are written in the picture. */
#pragma once

#include "form/sheet.h"

/* For a text field, or an integer that is read rather than counted. */
gboolean reader_answer(Sheet *sheet, const FormField *field, GError **error);

/* Answers a box field with the text that says `words`. It stays null if there is none. */
gboolean reader_locate(const Sheet *sheet, const FormField *field, const char *words,
                       GError **error);
