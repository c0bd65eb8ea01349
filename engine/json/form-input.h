#pragma once

#include "form/form.h"

/* The fields of a form, or of a whole JSON Schema, checked but not yet planned. */
OasisForm *form_from_json(const char *text, gsize length, GError **error);
