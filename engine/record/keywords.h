/* The `keywords` option. A word for something that the detector knows favours its name. Any other
 * is put to the language model. */
#pragma once

#include "record/interview.h"
#include "record/study.h"

/* The detector's names that the keywords stand for, and then NULL. */
GPtrArray *keywords_known_names(const OasisOptions *options);

gboolean keywords_need_asking(const OasisOptions *options);

GArray *keywords_ask(const Study *study, Interview *interview);

/* Each keyword that was seen renames an object or becomes a region. That takes more questions. */
gboolean keywords_conclude(Study *study, const GArray *questions, Vlm *vlm, const Compute *compute,
                           GError **error);
