/* The part of a line that a field's length, range and pattern allow. Each is for g_free(), or NULL.
 */
#pragma once

#include "form/form.h"

/* Only its letters and digits. */
char *text_squeezed(const char *text);

/* As it was read, or else without spaces and marks, or else that in capitals. Sets `gave_up` as
 * pattern_find() does. */
char *allowed_spelling(const FormField *field, const char *text, gboolean *gave_up);

/* The longest run of the line's words. */
char *allowed_text(const FormField *field, const char *line);

char *allowed_number(const FormField *field, const char *line);
