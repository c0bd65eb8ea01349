/* Number plates. The likeliest lines are read again at several sizes, and all readings vote. */
#pragma once

#include "form/sheet.h"

/* `passages` are those of the sheet's view. */
gboolean plate_answer(const Sheet *sheet, const FormField *field, const GArray *passages,
                      GError **error);
