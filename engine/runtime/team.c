#include "runtime/team.h"

#include "runtime/arena.h"
#include "runtime/cpu.h"

#include <linux/futex.h>
#include <omp.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Longer than a task, so that nobody sleeps within a job while the cores are free. */
#define SPIN_MICROSECONDS 150

/* A fifth of an ordinary thread's share: any less, and a busy neighbour would starve the team. */
#define DEFERENCE 7

/* A count that threads can wait on. */
typedef struct {
    alignas(CACHE_LINE) atomic_uint value;
    atomic_int sleepers;
} Signal;

/* The tasks that are left of a thread's share: the first in the low half, the end in the high. */
typedef struct {
    alignas(CACHE_LINE) _Atomic guint64 range;
} Share;

struct Team {
    Share shares[MAX_THREADS];
    Signal started, finished;
    alignas(CACHE_LINE) atomic_int cores[MAX_THREADS]; /* where each thread last was */
    alignas(CACHE_LINE) atomic_int unfinished;
    alignas(CACHE_LINE) TeamTask task;
    gconstpointer data;
    GCancellable *cancellable;
    void (*give_way)(Team *team, gpointer data);
    gpointer give_way_data;
    int size;
    atomic_bool dismissed, defers;
};

static void signal_raise(Signal *signal)
{
    signal->value++;
    if (signal->sleepers)
        syscall(SYS_futex, &signal->value, FUTEX_WAKE_PRIVATE, G_MAXINT, NULL, NULL, 0);
}

static void signal_wait(Signal *signal, guint seen)
{
    gint64 deadline = g_get_monotonic_time() + SPIN_MICROSECONDS;
    for (guint spins = 1; signal->value == seen; spins++) {
#if defined(__x86_64__)
        __builtin_ia32_pause();
#elif defined(__aarch64__)
        __asm__ volatile("isb"); /* `yield` does not wait on most cores */
#endif
        if (spins % 32 == 0 && g_get_monotonic_time() > deadline) {
            signal->sleepers++;
            syscall(SYS_futex, &signal->value, FUTEX_WAIT_PRIVATE, seen, NULL, NULL, 0);
            signal->sleepers--;
        }
    }
}

/* The owner takes from the front and helpers from the back. -1 when none is left. */
static int claim(Share *share, gboolean own)
{
    guint64 range = share->range;
    for (;;) {
        guint32 first = (guint32)range, end = (guint32)(range >> 32);
        if (first >= end)
            return -1;
        guint64 rest = own ? range + 1 : range - ((guint64)1 << 32);
        if (atomic_compare_exchange_weak(&share->range, &range, rest))
            return (int)(own ? first : end - 1);
    }
}

/* The loop's description is read only after a claim, which keeps that loop from ending. */
static void work(Team *team, int thread, int size)
{
    int done = 0;
    for (int turn = 0; turn < size; turn++) {
        Share *share = &team->shares[(thread + turn) % size];
        for (int task; (task = claim(share, turn == 0)) >= 0; done++)
            if (!g_cancellable_is_cancelled(team->cancellable))
                team->task(team->data, task, thread);
    }
    if (done && atomic_fetch_sub(&team->unfinished, done) == done)
        signal_raise(&team->finished);
}

static int note_core(Team *team, int thread)
{
    int core = sched_getcpu();
    if (team->cores[thread] != core)
        team->cores[thread] = core;
    return core;
}

/* Linux often wakes a thread on its waker's core, above all in a virtual machine, and leaves the
 * two there beside an idle one. A moment's narrower affinity moves it without pinning it. */
static void avoid_teammates(Team *team, int thread, int size)
{
    int core = note_core(team, thread), other = 0;
    while (other < thread && team->cores[other] != core)
        other++;
    cpu_set_t allowed;
    if (other == thread || sched_getaffinity(0, sizeof allowed, &allowed) < 0)
        return;
    cpu_set_t unused = allowed;
    for (other = 0; other < size; other++)
        CPU_CLR(team->cores[other], &unused);
    if (CPU_COUNT(&unused) && sched_setaffinity(0, sizeof unused, &unused) == 0) {
        sched_setaffinity(0, sizeof allowed, &allowed);
        note_core(team, thread);
    }
}

/* On Linux each thread has its own of both. A batch thread that wakes does not take the core of the
 * thread that woke it. */
static void lower_priority(void)
{
    if (sched_getscheduler(0) == SCHED_OTHER)
        sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){});
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + DEFERENCE);
}

void team_defer(Team *team)
{
    if (!atomic_exchange(&team->defers, true))
        lower_priority();
}

static void follow(Team *team, int thread, int size)
{
    for (bool defers = false;;) {
        if (!defers && (defers = team->defers))
            lower_priority();
        guint seen = team->started.value;
        if (team->dismissed)
            return;
        avoid_teammates(team, thread, size);
        work(team, thread, size);
        signal_wait(&team->started, seen);
    }
}

void team_run(int threads, void (*leader)(Team *team, gpointer data), gpointer data)
{
    Team team = {0};
#pragma omp parallel num_threads(threads)
    {
        if (omp_get_thread_num() == 0) {
            team.size = omp_get_num_threads();
            leader(&team, data);
            team.dismissed = TRUE;
            signal_raise(&team.started);
        } else {
            follow(&team, omp_get_thread_num(), omp_get_num_threads());
        }
    }
}

int team_size(const Team *team)
{
    return team ? team->size : 1;
}

void team_for(Team *team, int count, TeamTask task, gconstpointer data)
{
    if (!team || count <= 1) {
        for (int i = 0; i < count && !(team && g_cancellable_is_cancelled(team->cancellable)); i++)
            task(data, i, 0);
        return;
    }
    guint seen = team->finished.value;
    team->task = task;
    team->data = data;
    team->unfinished = count;
    for (int thread = 0; thread < team->size; thread++) {
        guint64 first = (guint64)count * thread / team->size;
        guint64 end = (guint64)count * (thread + 1) / team->size;
        team->shares[thread].range = first | end << 32;
    }
    note_core(team, 0);
    signal_raise(&team->started);
    work(team, 0, team->size);
    signal_wait(&team->finished, seen);
}

void team_set_cancellable(Team *team, GCancellable *cancellable)
{
    team->cancellable = cancellable;
}

gboolean team_check_cancelled(const Team *team, GError **error)
{
    return team && g_cancellable_set_error_if_cancelled(team->cancellable, error);
}

void team_on_yield(Team *team, void (*give_way)(Team *team, gpointer data), gpointer data)
{
    team->give_way = give_way;
    team->give_way_data = data;
}

void team_yield(Team *team)
{
    if (!team || !team->give_way || g_cancellable_is_cancelled(team->cancellable))
        return;
    GCancellable *own = team->cancellable;
    team->give_way(team, team->give_way_data);
    team->cancellable = own;
}
