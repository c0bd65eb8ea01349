/* The `text` section. */
#pragma once

#include "models/text/text.h"
#include "record/study.h"

/* The lines come in reading order. The objects must have been found. */
gboolean text_find(TextModel *model, const Compute *compute, Study *study, GError **error);

/* Takes over `lines` as the record's text, and notes which object each is written on. */
void text_adopt(OasisRecord *record, GArray *lines);
