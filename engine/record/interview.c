#include "record/interview.h"

#include <math.h>

typedef struct {
    const char *answers[MAX_CHOICES + 1], *values[MAX_CHOICES];
    float scores[MAX_CHOICES];
    Verdict verdict;
} Entry;

struct Interview {
    GArray *questions;
    GPtrArray *entries;
    GStringChunk *strings;
};

Interview *interview_new(void)
{
    Interview *interview = g_new(Interview, 1);
    *interview = (Interview){g_array_new(FALSE, FALSE, sizeof(Question)),
                             g_ptr_array_new_with_free_func(g_free), g_string_chunk_new(1024)};
    return interview;
}

void interview_free(Interview *interview)
{
    g_array_unref(interview->questions);
    g_ptr_array_unref(interview->entries);
    g_string_chunk_free(interview->strings);
    g_free(interview);
}

static const char *after_a_space(Interview *interview, const char *words)
{
    g_autofree char *spaced = g_strconcat(*words ? " " : "", words, NULL);
    return g_string_chunk_insert(interview->strings, spaced);
}

const Verdict *interview_ask(Interview *interview, const char *question, const char *opening,
                             const Choice *choices)
{
    Entry *entry = g_new0(Entry, 1);
    for (int i = 0; i < MAX_CHOICES && choices[i].answer; i++) {
        entry->answers[i] = after_a_space(interview, choices[i].answer);
        entry->values[i] = choices[i].value;
    }
    Question asked = {
        {g_string_chunk_insert(interview->strings, question), after_a_space(interview, opening)},
        entry->answers,
        entry->scores};
    g_array_append_val(interview->questions, asked);
    g_ptr_array_add(interview->entries, entry);
    return &entry->verdict;
}

static Verdict weigh(const Entry *entry)
{
    float top = -G_MAXFLOAT, total = 0;
    for (int i = 0; entry->answers[i]; i++)
        top = MAX(top, entry->scores[i]);
    Verdict best = {0};
    for (int i = 0; entry->answers[i]; i++) {
        float sum = 0;
        for (int other = 0; entry->answers[other]; other++)
            if (!g_strcmp0(entry->values[other], entry->values[i]))
                sum += expf(entry->scores[other] - top);
        total += expf(entry->scores[i] - top);
        if (sum > best.probability)
            best = (Verdict){entry->values[i], sum};
    }
    return (Verdict){best.value, best.probability / total};
}

gboolean interview_run(Interview *interview, Vlm *vlm, const Compute *compute, GError **error)
{
    const Question *questions = (Question *)interview->questions->data;
    if (!vlm_ask(vlm, compute, questions, (int)interview->questions->len, error))
        return FALSE;
    for (guint i = 0; i < interview->entries->len; i++) {
        Entry *entry = interview->entries->pdata[i];
        entry->verdict = weigh(entry);
        g_debug("%s %s (%.3f)", questions[i].prompt.question,
                entry->verdict.value ? entry->verdict.value : "-", entry->verdict.probability);
    }
    return TRUE;
}
