/* The `regions` section. */
#pragma once

#include "record/study.h"

void regions_find(Study *study);

/* `position` may be NULL. */
void regions_add(Study *study, const char *name, const char *position);

/* The id of the region for `trait`, or 0. */
int regions_id(const Study *study, SceneryTrait trait);

/* NULL for a trait that is no region. */
const char *region_name(SceneryTrait trait);
