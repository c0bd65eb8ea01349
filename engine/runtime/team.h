/* Parallel loops on one long-lived OpenMP team.
 *
 * OpenMP's own barriers wait for every thread and spin for long, which is ruinous when the cores
 * are shared with a decoder. Here a loop ends when its tasks are done, whoever did them, and an
 * idle thread soon sleeps. */
#pragma once

#include <gio/gio.h>

typedef struct Team Team;

/* `thread` is below team_size(), and picks scratch memory. */
typedef void (*TeamTask)(gconstpointer data, int task, int thread);

/* Runs `leader` on the calling thread, with `threads` - 1 others to share its loops. */
void team_run(int threads, void (*leader)(Team *team, gpointer data), gpointer data);

/* 1 without a team. */
int team_size(const Team *team);

/* Runs tasks 0 to `count` - 1. Each thread starts on its own even share, in order, so that
 * successive loops find their data in its cache; then it helps the others. Without a team, as
 * within a task, the caller runs them all as thread 0. */
void team_for(Team *team, int count, TeamTask task, gconstpointer data);

/* Once `cancellable` is cancelled, loops skip their tasks. A forward pass therefore needs only one
 * check, before it reads its results. */
void team_set_cancellable(Team *team, GCancellable *cancellable);
gboolean team_check_cancelled(const Team *team, GError **error);

/* A long job calls team_yield() between its loops, which calls `give_way`. Other jobs may then run
 * on the team, so it must be in the middle of nothing that they use. */
void team_on_yield(Team *team, void (*give_way)(Team *team, gpointer data), gpointer data);
void team_yield(Team *team);

/* Lowers its threads' priority, for good, so that a decoder is never kept waiting by a model. */
void team_defer(Team *team);
