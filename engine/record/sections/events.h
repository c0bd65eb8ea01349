/* The `events` section of a single picture: what people and animals are doing. */
#pragma once

#include "record/study.h"

/* It builds on the relations. */
void events_find(Study *study);
