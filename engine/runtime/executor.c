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
    Rank rank; /* of the job in hand */
};

typedef struct {
    Work work;
    gint64 deadline;
    GDestroyNotify finish; /* NULL if a caller waits for it */
    gboolean done, succeeded;
} Request;

/* These two are called with the lock held. */

static void enqueue(Executor *executor, Request *request)
{
    request->deadline = g_get_monotonic_time() + request->work.slack;
    GList *before = executor->requests.tail;
    while (before && ((Request *)before->data)->deadline > request->deadline)
        before = before->prev;
    g_queue_insert_after(&executor->requests, before, request);
    g_cond_signal(&executor->queued);
}

static void carry_out(Executor *executor, Team *team, Request *request)
{
    const Work *work = &request->work;
    gboolean is_closing = executor->closing, is_awaited = !request->finish;
    g_mutex_unlock(&executor->lock);
    team_set_cancellable(team, work->cancellable);
    if (!is_awaited)
        team_defer(team);
    Rank outer = executor->rank;
    executor->rank = work->rank;
    if (!is_closing && !team_check_cancelled(team, work->error))
        request->succeeded = work->job(team, work->data, work->error);
    executor->rank = outer;
    if (!is_awaited) {
        request->finish(work->data);
        g_free(request);
    }
    g_mutex_lock(&executor->lock);
    if (is_awaited) {
        request->done = TRUE;
        g_cond_broadcast(&executor->changed);
    }
}

static Request *take_above(GQueue *requests, Rank rank)
{
    for (GList *link = requests->head; link; link = link->next) {
        Request *request = link->data;
        if (request->work.rank > rank) {
            g_queue_delete_link(requests, link);
            return request;
        }
    }
    return NULL;
}

/* To one job at a time, so that the long one gets on however busy the others are. */
static void give_way(Team *team, gpointer data)
{
    Executor *executor = data;
    g_mutex_lock(&executor->lock);
    Request *request = take_above(&executor->requests, executor->rank);
    if (request)
        carry_out(executor, team, request);
    g_mutex_unlock(&executor->lock);
}

static void serve(Team *team, gpointer data)
{
    Executor *executor = data;
    team_on_yield(team, give_way, executor);
    g_mutex_lock(&executor->lock);
    executor->threads = team_size(team);
    g_cond_broadcast(&executor->changed);
    for (Request *request;
         (request = g_queue_pop_head(&executor->requests)) || !executor->closing;) {
        if (request)
            carry_out(executor, team, request);
        else
            g_cond_wait(&executor->queued, &executor->lock);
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

gboolean executor_wait(Executor *executor, const Work *work)
{
    Request request = {*work};
    GCancellable *cancellable = work->cancellable;
    gulong handler = 0;
    if (cancellable)
        handler = g_cancellable_connect(cancellable, G_CALLBACK(wake_callers), executor, NULL);

    g_mutex_lock(&executor->lock);
    enqueue(executor, &request);
    while (!request.done) {
        if (g_cancellable_is_cancelled(cancellable) &&
            g_queue_remove(&executor->requests, &request)) {
            g_set_error_literal(work->error, G_IO_ERROR, G_IO_ERROR_CANCELLED,
                                "Operation was cancelled");
            break;
        }
        g_cond_wait(&executor->changed, &executor->lock);
    }
    g_mutex_unlock(&executor->lock);

    g_cancellable_disconnect(cancellable, handler);
    return request.succeeded;
}

gboolean executor_run(Executor *executor, ExecutorJob job, gpointer data, GCancellable *cancellable,
                      GError **error)
{
    return executor_wait(executor, &(Work){job, data, cancellable, error});
}

void executor_post(Executor *executor, const Work *work, GDestroyNotify finish)
{
    Request *request = g_new(Request, 1);
    *request = (Request){*work, .finish = finish};
    g_mutex_lock(&executor->lock);
    enqueue(executor, request);
    g_mutex_unlock(&executor->lock);
}
