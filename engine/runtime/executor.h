/* The thread that leads the team. Callers on any thread queue jobs, which run one at a time, so
 * what only jobs touch needs no lock. */
#pragma once

#include "runtime/team.h"

typedef struct Executor Executor;
typedef gboolean (*ExecutorJob)(Team *team, gpointer data, GError **error);

Executor *executor_new(int threads, GError **error);
void executor_free(Executor *executor);

/* May be fewer than were asked for, under OMP_THREAD_LIMIT. */
int executor_threads(const Executor *executor);

/* A job that calls team_yield() gives way to those of a higher rank. */
typedef enum {
    RANK_LONG,   /* it may use the language model */
    RANK_BRIEF,  /* it does not */
    RANK_URGENT, /* nor is it long */
    N_RANKS
} Rank;

typedef struct {
    ExecutorJob job;
    gpointer data;
    GCancellable *cancellable;
    GError **error;
    /* Microseconds for which later jobs may go first. Since that runs out, none starves. */
    gint64 slack;
    Rank rank;
} Work;

/* Waits for the job, and gives its result. A job that is cancelled in the queue never starts. */
gboolean executor_wait(Executor *executor, const Work *work);
gboolean executor_run(Executor *executor, ExecutorJob job, gpointer data, GCancellable *cancellable,
                      GError **error);

/* For live video: it returns at once, and from then on the team gives way to the threads that
 * carry the frames. `finish` gets the work's data on the executor's thread: after the job, or in
 * its place if it was cancelled in the queue or the executor is freed. */
void executor_post(Executor *executor, const Work *work, GDestroyNotify finish);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Executor, executor_free)
