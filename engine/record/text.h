/* The `text` section. */
#pragma once

#include "models/text/text.h"
#include "record/options.h"

/* An array of OasisText in reading order, which owns the strings. `objects` may be NULL. */
GArray *text_find(TextModel *model, const Compute *compute, const OasisPicture *picture,
                  const GArray *objects, const OasisOptions *options, GError **error);
