#include "runtime/executor.h"

#include "runtime/error.h"

struct Executor {
    GThread *thread;
    int wanted_threads;
    GMutex lock;
    GCond queued, changed; /* the leader waits on the first, callers on the second */
    GQueue requests;
    int threads; /* 0 until the team is up */
    gboolean closing;
};

typedef struct {
    ExecutorJob job;
    gpointer data;
    GCancellable *cancellable;
    GError **error;
    gboolean done, succeeded;
} Request;

static void serve(Team *team, gpointer data)
{
    Executor *executor = data;
    g_mutex_lock(&executor->lock);
    executor->threads = team_size(team);
    g_cond_broadcast(&executor->changed);
    while (!executor->closing) {
        Request *request = g_queue_pop_head(&executor->requests);
        if (!request) {
            g_cond_wait(&executor->queued, &executor->lock);
            continue;
        }
        g_mutex_unlock(&executor->lock);
        team_set_cancellable(team, request->cancellable);
        request->succeeded = request->job(team, request->data, request->error);
        g_mutex_lock(&executor->lock);
        request->done = TRUE;
        g_cond_broadcast(&executor->changed);
    }
    g_mutex_unlock(&executor->lock);
}

static gpointer lead(gpointer data)
{
    Executor *executor = data;
    team_run(executor->wanted_threads, serve, executor);
    return NULL;
}

Executor *executor_new(int threads, GError **error)
{
    g_autoptr(Executor) executor = g_new0(Executor, 1);
    g_autoptr(GError) cause = NULL;
    executor->wanted_threads = threads;
    g_mutex_init(&executor->lock);
    g_cond_init(&executor->queued);
    g_cond_init(&executor->changed);
    executor->thread = g_thread_try_new("oasis", lead, executor, &cause);
    if (!executor->thread) {
        error_set(error, OASIS_ERROR_RESOURCES, "%s", cause->message);
        return NULL;
    }
    g_mutex_lock(&executor->lock);
    while (!executor->threads)
        g_cond_wait(&executor->changed, &executor->lock);
    g_mutex_unlock(&executor->lock);
    return g_steal_pointer(&executor);
}

void executor_free(Executor *executor)
{
    g_mutex_lock(&executor->lock);
    executor->closing = TRUE;
    g_cond_signal(&executor->queued);
    g_mutex_unlock(&executor->lock);
    if (executor->thread)
        g_thread_join(executor->thread);
    g_cond_clear(&executor->changed);
    g_cond_clear(&executor->queued);
    g_mutex_clear(&executor->lock);
    g_free(executor);
}

int executor_threads(const Executor *executor)
{
    return executor->threads;
}

static void wake_callers(GCancellable *cancellable, Executor *executor)
{
    g_mutex_lock(&executor->lock);
    g_cond_broadcast(&executor->changed);
    g_mutex_unlock(&executor->lock);
}

gboolean executor_run(Executor *executor, ExecutorJob job, gpointer data, GCancellable *cancellable,
                      GError **error)
{
    Request request = {job, data, cancellable, error};
    gulong handler = 0;
    if (cancellable)
        handler = g_cancellable_connect(cancellable, G_CALLBACK(wake_callers), executor, NULL);

    g_mutex_lock(&executor->lock);
    g_queue_push_tail(&executor->requests, &request);
    g_cond_signal(&executor->queued);
    while (!request.done) {
        if (g_cancellable_is_cancelled(cancellable) &&
            g_queue_remove(&executor->requests, &request)) {
            g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "Operation was cancelled");
            break;
        }
        g_cond_wait(&executor->changed, &executor->lock);
    }
    g_mutex_unlock(&executor->lock);

    g_cancellable_disconnect(cancellable, handler);
    return request.succeeded;
}
