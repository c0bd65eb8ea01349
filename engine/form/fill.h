/* Runs a form's plan on a picture. */
#pragma once

#include "form/answers.h"
#include "form/view.h"

/* Loads what the plan needs, and no more. */
gboolean form_load(OasisForm *form, Models *models, const Compute *compute,
                   const OasisOptions *options, GError **error);

/* The answers, short of their JSON. The form must be loaded. */
OasisAnswers *form_fill(OasisForm *form, const Scene *scene, GError **error);
