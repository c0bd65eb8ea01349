/* Runs the models that the options need, and makes the record's sections from them in order. */
#pragma once

#include "models/text/text.h"
#include "models/vlm/vlm.h"
#include "record/sections/objects.h"

/* Starts zeroed but for `folder`. Each is loaded when it is first needed. */
typedef struct {
    const char *folder;
    ObjectModels objects;
    TextModel *text;
    Vlm *vlm;
    SceneryHead scenery;
} Models;

typedef struct {
    gboolean objects, masks, text, vlm;
} Needs;

Needs needs_of(const OasisOptions *options);

/* Where a published model is packed, for g_free(). */
char *models_path(const Models *models, const OasisModelSource *source);

/* Loads what `options` need, and checks them against it. */
gboolean models_load(Models *models, const Compute *compute, const OasisOptions *options,
                     GError **error);
void models_unload(Models *models);

/* The record, short of its JSON. The models must be loaded. */
OasisRecord *describe(const Models *models, const Compute *compute, const OasisPicture *picture,
                      const OasisOptions *options, GError **error);

/* Its last two steps, for video, where objects and text come from earlier frames. The first is all
 * that the language model has to say, and leaves `caption` alone where there is none. The second
 * needs no model: relations, events, reasoning and translation. */
gboolean describe_in_words(const Models *models, const Compute *compute, Study *study,
                           char **caption, GError **error);
void describe_finish(Study *study, const char *caption);
