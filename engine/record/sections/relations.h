/* The `relations` section, from where things lie and what their names allow. */
#pragma once

#include "record/study.h"

/* The objects must have their masks. */
void relations_find(Study *study);
