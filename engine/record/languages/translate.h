#pragma once

#include "record/languages/catalog.h"
#include "record/study.h"

/* Puts the record's names, descriptions, scene values and actions into the catalogue's language.
 * Keywords stay as the user wrote them. */
void translate_record(Study *study, const Catalog *catalog);
