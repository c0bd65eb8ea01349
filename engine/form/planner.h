#pragma once

#include "form/form.h"
#include "form/view.h"

/* Gives each field its plan. */
gboolean form_plan(OasisForm *form, const char *language, GError **error);

/* A bit for each Need that the plan may have. */
guint field_needs(const FormField *field);
guint form_needs(const OasisForm *form);
