/* Gathers closed questions for the language model, to put them all in one batch. */
#pragma once

#include "models/vlm/vlm.h"

#define MAX_CHOICES 64

/* Several answers may have one value, and so add up. A list ends with an empty entry. */
typedef struct {
    const char *answer; /* without its leading space */
    const char *value;  /* NULL where it would tell nothing */
} Choice;

typedef struct {
    const char *value; /* the likeliest */
    float probability;
} Verdict;

typedef struct Interview Interview;

Interview *interview_new(void);
void interview_free(Interview *interview);

/* The strings are copied. The verdict is there after interview_run(), and lasts as the interview
 * does. */
const Verdict *interview_ask(Interview *interview, const char *question, const char *opening,
                             const Choice *choices);

gboolean interview_run(Interview *interview, Vlm *vlm, const Compute *compute, GError **error);

/* NULL unless there is a verdict and it is at least so probable. */
static inline const char *verdict_if(const Verdict *verdict, float probability)
{
    return verdict && verdict->probability >= probability ? verdict->value : NULL;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Interview, interview_free)
