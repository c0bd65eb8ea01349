#pragma once

#include "stream/lanes/lane.h"

/* It lasts as the context does. */
Engine context_engine(OasisContext *context);

/* For the form, or if that is NULL for records. */
gboolean context_load(OasisContext *context, OasisForm *form, const OasisOptions *options,
                      Rank rank, GError **error);
