/* Presence, counts and boxes of the things that the detector knows. */
#pragma once

#include "form/sheet.h"

gboolean detector_answer(const Sheet *sheet, const FormField *field, GError **error);

/* The chance that a thing of the field's target is there, whatever its qualifiers. */
gboolean detector_finds(const Sheet *sheet, const FormField *field, double *chance, GError **error);

/* Answers a box field, which stays null if there is no such thing. */
gboolean detector_locate(const Sheet *sheet, const FormField *field, const Target *target,
                         GError **error);
