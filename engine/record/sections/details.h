/* What the language model can tell of single objects: the rest of `description`, and actions. */
#pragma once

#include "record/interview.h"
#include "record/study.h"

GArray *details_ask(const Study *study, Interview *interview);
void details_conclude(const GArray *questions);
