#include "models/vlm/vocabulary.h"

#include "models/names.h"

#include <math.h>

static void load_rows(Rows *rows, Loader *loader, const char *name, const Vocabulary *vocabulary)
{
    load_array(loader, (gconstpointer *)&rows->weights, NAME("%s.weights", name),
               SHAPE(ARRAY_I8, vocabulary->size, vocabulary->channels));
    load_floats(loader, &rows->scale, NAME("%s.scale", name), SHAPE(ARRAY_F32, vocabulary->size));
}

void vocabulary_load(Vocabulary *vocabulary, Loader *loader, int channels)
{
    load_rotated(loader, &vocabulary->rough, "rough_logits", BITS_4, channels, 0);
    vocabulary->size = vocabulary->rough.outputs;
    vocabulary->channels = channels;
    loader_require(loader, vocabulary->size >= SHORTLIST, "so small a vocabulary");
    load_rows(&vocabulary->embeddings, loader, "embeddings", vocabulary);
    load_rows(&vocabulary->exact, loader, "logits", vocabulary);
}

void vocabulary_embed(const Vocabulary *vocabulary, const Kernels *kernels, int token, float *out)
{
    const gint8 *row = vocabulary->embeddings.weights + (gsize)token * vocabulary->channels;
    for (int c = 0; c < vocabulary->channels; c++)
        out[c] = (float)row[c] * vocabulary->embeddings.scale[token];
    kernels->rotate(out, out, NULL,
                    vocabulary->channels); /* twice is the identity, up to the scale */
}

float vocabulary_logit(const Vocabulary *vocabulary, const Tensor *states, int state, int token)
{
    const gint8 *row = vocabulary->exact.weights + (gsize)token * vocabulary->channels;
    const guint8 *bytes = tensor_at(states, state, 0);
    gint32 sum = 0;
    for (int c = 0; c < vocabulary->channels; c++)
        sum += (gint16)(bytes[c] - token_zero(BITS_8)) * (gint16)row[c];
    return (float)sum * vocabulary->exact.scale[token] * states->steps[state];
}

/* Puts `candidate` among the first `length` of `best`, which stay in order. The last drops out. */
static void insert(Candidate *best, int length, Candidate candidate)
{
    int at = length - 1;
    for (; at > 0 && best[at - 1].logit < candidate.logit; at--)
        best[at] = best[at - 1];
    best[at] = candidate;
}

typedef struct {
    const Vocabulary *vocabulary;
    const Tensor *states, *logits;
    Prediction *predictions;
} Job;

static void shortlist_task(gconstpointer data, int state, int thread)
{
    const Job *job = data;
    const float *logits = tensor_at(job->logits, state, 0);
    Prediction *prediction = &job->predictions[state];
    Candidate *best = prediction->best;
    for (int token = 0; token < SHORTLIST; token++)
        insert(best, token + 1, (Candidate){token, logits[token]});
    for (int token = SHORTLIST, size = job->vocabulary->size; token < size; token++)
        if (logits[token] > best[SHORTLIST - 1].logit)
            insert(best, SHORTLIST, (Candidate){token, logits[token]});

    for (int i = 0; i < SHORTLIST; i++) {
        int token = best[i].token;
        insert(best, i + 1,
               (Candidate){token, vocabulary_logit(job->vocabulary, job->states, state, token)});
    }
    float total = 0;
    for (int i = 0; i < SHORTLIST; i++)
        total += expf(best[i].logit - best->logit);
    prediction->log_total = best->logit + logf(total);
}

void vocabulary_predict(const Vocabulary *vocabulary, const Compute *compute, const Tensor *states,
                        const Tensor *logits, Prediction *predictions)
{
    linear(compute, &vocabulary->rough, states, NULL, logits);
    team_for(compute->team, states->width, shortlist_task,
             &(Job){vocabulary, states, logits, predictions});
}
