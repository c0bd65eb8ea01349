#pragma once

#include "stream/lanes/lane.h"

/* It lasts as the context does. */
Engine context_engine(OasisContext *context);

/* For the form, or if that is NULL for records. `is_brief` is as for the executor. */
gboolean context_load(OasisContext *context, OasisForm *form, const OasisOptions *options,
                      gboolean is_brief, GError **error);
