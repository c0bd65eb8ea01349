/* Closed questions for the language model, worded once and put to every picture. */
#pragma once

#include "models/vlm/vlm.h"

typedef struct {
    char *question, *opening;
    GPtrArray *answers; /* ends with NULL */
} Query;

/* A list of queries, which owns them. */
GPtrArray *queries_new(void);

/* `opening` and the answers are without their leading space. */
Query *queries_add(GPtrArray *queries, const char *question, const char *instruction,
                   const char *opening);
void query_offer(Query *query, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* For short answers, with a capital and a full stop as the model writes them. */
Query *queries_add_brief(GPtrArray *queries, const char *question);
void query_offer_brief(Query *query, const char *answer);

/* "Yes" and "No", in that order. */
void queries_add_yes_or_no(GPtrArray *queries, const char *question, const char *instruction);

/* Puts them in one batch. The result maps each query to an array of floats: the scores of its
 * answers, as vlm_ask() gives them. */
GHashTable *queries_ask(const GPtrArray *queries, Vlm *vlm, const Compute *compute, GError **error);
