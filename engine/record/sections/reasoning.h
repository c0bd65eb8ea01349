/* The `reasoning` section: the language, a caption, and the evidence. */
#pragma once

#include "record/languages/catalog.h"
#include "record/study.h"

/* Without a `caption`, which may be NULL or empty, one is built from the record. */
void reasoning_write(Study *study, const Catalog *catalog, const char *caption);
