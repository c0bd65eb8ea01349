/* One part of a picture. Each model runs on it when it is first needed, and at most once. */
#pragma once

#include "record/describe.h"

typedef enum {
    NEED_SIGHTINGS,
    NEED_COLOURS, /* sightings, of which the likely ones are traced */
    NEED_LINES,
    NEED_SIGHT,
    N_NEEDS
} Need;

/* What the views of one picture share. */
typedef struct {
    Models *models;
    const Compute *compute;
    const OasisPicture *picture;
    const OasisOptions *options;
    const Evidence *earlier; /* of the same picture; or NULL */
    const bool *wanted;      /* for each field, whether to answer it; NULL for all */
} Scene;

typedef struct View View;

/* The options under which describe() meets a need. They borrow from `options`. */
OasisOptions need_options(Need need, const OasisOptions *options);

gboolean evidence_meets(const Evidence *evidence, Need need, const OasisOptions *options);

View *view_new(const Scene *scene, OasisBox region);
void view_free(View *view);

const Scene *view_scene(const View *view);
OasisBox view_region(const View *view);

/* After NEED_SIGHT, the language model's questions are about this view. */
const Evidence *view_evidence(View *view, Need need, GError **error);

/* The view of one of this view's sightings, with some room round it. This view owns it. */
View *view_close_up(View *view, OasisBox box);

/* Whether the models that have run on it found an object or a line with such a score. */
gboolean view_has_found(const View *view, float score);

/* Whether it is flat or mere noise, as when the lens is covered. */
gboolean view_is_blank(View *view, gboolean *blank, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(View, view_free)
