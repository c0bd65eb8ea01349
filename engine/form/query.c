#include "form/query.h"

static void query_free(gpointer data)
{
    Query *query = data;
    g_free(query->question);
    g_free(query->opening);
    g_ptr_array_unref(query->answers);
    g_free(query);
}

GPtrArray *queries_new(void)
{
    return g_ptr_array_new_with_free_func(query_free);
}

Query *queries_add(GPtrArray *queries, const char *question, const char *instruction,
                   const char *opening)
{
    Query *query = g_new(Query, 1);
    *query = (Query){g_strconcat(question, *instruction ? " " : "", instruction, NULL),
                     g_strconcat(*opening ? " " : "", opening, NULL),
                     g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(query->answers, NULL);
    g_ptr_array_add(queries, query);
    return query;
}

void query_offer(Query *query, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *answer = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_insert(query->answers, (int)query->answers->len - 1,
                       g_strconcat(*answer ? " " : "", answer, NULL));
}

Query *queries_add_brief(GPtrArray *queries, const char *question)
{
    return queries_add(queries, question, "Answer very briefly.", "");
}

void query_offer_brief(Query *query, const char *answer)
{
    query_offer(query, "%c%s.", g_ascii_toupper(*answer), answer + 1);
}

void queries_add_yes_or_no(GPtrArray *queries, const char *question, const char *instruction)
{
    Query *query = queries_add(queries, question, instruction, "");
    query_offer(query, "Yes");
    query_offer(query, "No");
}

GHashTable *queries_ask(const GPtrArray *queries, Vlm *vlm, const Compute *compute, GError **error)
{
    g_autoptr(GHashTable) scores = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autofree Question *questions = g_new(Question, queries->len);
    for (guint i = 0; i < queries->len; i++) {
        Query *query = queries->pdata[i];
        questions[i] = (Question){{query->question, query->opening},
                                  (const char *const *)query->answers->pdata,
                                  g_new(float, query->answers->len)};
        g_hash_table_insert(scores, query, questions[i].scores);
    }
    return vlm_ask(vlm, compute, questions, (int)queries->len, error) ? g_steal_pointer(&scores)
                                                                      : NULL;
}
