/* The vision-language model, as the rest of the engine sees it. It looks at a picture once, and is
 * then asked about it. */
#pragma once

#include "models/vlm/tower.h"

typedef struct Vlm Vlm;

/* The special tokens of the prompt. */
enum {
    MARK_START,
    MARK_AROUND_PICTURE,
    MARK_WHOLE_PICTURE,
    MARK_END,
    N_MARKS
};
extern const char *const vlm_marks[N_MARKS];

extern const OasisModelSource vlm_source;

/* From the published files in `folder` to a .oasis file at `path`. */
gboolean vlm_pack(const char *folder, const char *path, GError **error);

Vlm *vlm_load(const Compute *compute, const char *path, GError **error);
void vlm_free(Vlm *vlm);

int vlm_patch_channels(const Vlm *vlm);

/* The result lasts until the next picture. */
const TowerResult *vlm_look(Vlm *vlm, const Compute *compute, const OasisPicture *picture,
                            GError **error);

/* What the language model keeps of the last picture, for g_bytes_unref(). Recalling it turns the
 * questions to that picture again, without the tower. After NULL they are about no picture. */
GBytes *vlm_memory(const Vlm *vlm);
void vlm_recall(Vlm *vlm, GBytes *memory);

typedef struct {
    const char *question;
    const char *opening; /* words put in the model's mouth, with a space first; or "" */
} Prompt;

typedef struct {
    Prompt prompt;
    const char *const *answers; /* each with a space first; ends with NULL */
    float *scores; /* gets the log likelihood of each whole answer, up to a shared constant */
} Question;

/* All in one batch. The scores of a question do not depend on the others. An empty answer is
 * certain, so its score is the shared constant. */
gboolean vlm_ask(Vlm *vlm, const Compute *compute, const Question *questions, int count,
                 GError **error);

/* Says whether the text may go on as it does. Its last token begins at `last`. */
typedef gboolean (*TextCheck)(const GString *text, gsize last, gpointer data);

typedef struct {
    Prompt prompt;
    int max_tokens;
    TextCheck allows;      /* may be NULL */
    TextCheck is_complete; /* may be NULL */
    gpointer data;
} Essay;

/* The opening, and then the likeliest tokens that are allowed, in valid UTF-8. */
char *vlm_write(Vlm *vlm, const Compute *compute, const Essay *essay, GError **error);

/* For comparing with a reference: the tokens of a text, and the model's first choice at each step
 * of an answer that it is fed. */
void vlm_encode(const Vlm *vlm, const char *text, GArray *tokens);
gboolean vlm_first_choices(Vlm *vlm, const Compute *compute, const Prompt *prompt,
                           const int *answer, int length, int *choices, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Vlm, vlm_free)
