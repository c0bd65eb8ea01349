/* Finds and reads the text in a picture. docs/text.md describes the method. */
#pragma once

#include "ops/picture.h"
#include "ops/tensor.h"

typedef struct TextModel TextModel;

typedef struct {
    float min_score;
    int max_lines;
    const char *const *keywords; /* may be NULL */
    float keyword_bonus;         /* in log likelihood */
} TextQuery;

TextModel *text_model_new(const Kernels *kernels, GError **error);
void text_model_free(TextModel *model);

/* Of OasisText. The array owns the strings. */
GArray *text_lines_new(void);

/* The best lines of a checked picture, as OasisText in reading order, with boxes on the upright
 * picture. */
GArray *text_model_run(TextModel *model, const Compute *compute, const OasisPicture *picture,
                       const TextQuery *query, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TextModel, text_model_free)
