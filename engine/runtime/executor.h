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

/* Waits for the job, and gives its result. A job that is cancelled in the queue never starts. */
gboolean executor_run(Executor *executor, ExecutorJob job, gpointer data, GCancellable *cancellable,
                      GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Executor, executor_free)
