#include "random.h"
#include "runtime/arena.h"
#include "runtime/cpu.h"
#include "runtime/error.h"
#include "runtime/executor.h"

#define MOST_TASKS 200

static void count_run(gconstpointer counts, int task, int thread)
{
    g_atomic_int_inc((int *)counts + task);
}

static void run_many_loops(Team *team, gpointer data)
{
    for (int loop = 0; loop < 3000; loop++) {
        int counts[MOST_TASKS] = {0}, tasks = random_between(0, loop % 2 ? 5 : MOST_TASKS);
        if (loop % 100 == 0)
            g_usleep(1000); /* lets the others fall asleep */
        team_for(team, tasks, count_run, counts);
        for (int task = 0; task < MOST_TASKS; task++)
            g_assert_cmpint(counts[task], ==, task < tasks);
    }
}

static void test_each_task_runs_once(void)
{
    for (int threads = 1; threads <= 8; threads *= 2)
        team_run(threads, run_many_loops, NULL);
}

static void cancel_at_once(gconstpointer cancellable, int task, int thread)
{
    g_cancellable_cancel((GCancellable *)cancellable);
}

static gboolean cancel_midway(Team *team, gpointer cancellable, GError **error)
{
    int counts[MOST_TASKS] = {0};
    team_for(team, 1, cancel_at_once, cancellable);
    team_for(team, MOST_TASKS, count_run, counts);
    for (int task = 0; task < MOST_TASKS; task++)
        g_assert_cmpint(counts[task], ==, 0);
    return !team_check_cancelled(team, error);
}

static void test_cancel_while_running(void)
{
    g_autoptr(Executor) executor = executor_new(2, NULL);
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GError) error = NULL;
    g_assert_false(executor_run(executor, cancel_midway, cancellable, cancellable, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

typedef struct {
    Executor *executor;
    GCancellable *cancellable;
} Waiter;

static gboolean never_run(Team *team, gpointer data, GError **error)
{
    g_assert_not_reached();
}

static gpointer wait_in_queue(gpointer data)
{
    Waiter *waiter = data;
    GError *error = NULL;
    g_assert_false(executor_run(waiter->executor, never_run, NULL, waiter->cancellable, &error));
    return error;
}

/* Holds the executor until the queued caller has given up. */
static gboolean block_queue(Team *team, gpointer data, GError **error)
{
    Waiter *waiter = data;
    GThread *thread = g_thread_new("waiter", wait_in_queue, waiter);
    g_usleep(20000);
    g_cancellable_cancel(waiter->cancellable);
    g_autoptr(GError) outcome = g_thread_join(thread);
    return g_error_matches(outcome, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void test_cancel_while_queued(void)
{
    g_autoptr(Executor) executor = executor_new(2, NULL);
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_assert_true(
        executor_run(executor, block_queue, &(Waiter){executor, cancellable}, NULL, NULL));
}

typedef struct {
    Executor *executor;
    GString *order;
} Diary;

typedef struct {
    Diary *diary;
    char letter;
} Entry;

static gboolean sign(Team *team, gpointer data, GError **error)
{
    const Entry *entry = data;
    g_string_append_c(entry->diary->order, entry->letter);
    return TRUE;
}

static void post(Diary *diary, char letter, gint64 slack, Rank rank)
{
    Entry *entry = g_memdup2(&(Entry){diary, letter}, sizeof *entry);
    executor_post(diary->executor, &(Work){sign, entry, .slack = slack, rank}, g_free);
}

static gboolean post_and_yield(Team *team, gpointer data, GError **error)
{
    Diary *diary = data;
    post(diary, 'p', 200 * G_TIME_SPAN_HOUR, RANK_LONG);
    post(diary, 'l', 0, RANK_LONG);
    post(diary, 'r', G_TIME_SPAN_HOUR, RANK_BRIEF);
    post(diary, 'u', 0, RANK_BRIEF);
    for (int i = 0; i < 3; i++) {
        team_yield(team);
        g_string_append_c(diary->order, '-');
    }
    return TRUE;
}

static void test_brief_jobs_interrupt_by_deadline(void)
{
    g_autoptr(GString) order = g_string_new(NULL);
    g_autoptr(Executor) executor = executor_new(2, NULL);
    Diary diary = {executor, order};
    g_assert_true(executor_run(executor, post_and_yield, &diary, NULL, NULL));
    executor_wait(executor, &(Work){sign, &(Entry){&diary, '.'}, .slack = 900 * G_TIME_SPAN_HOUR});
    g_assert_cmpstr(order->str, ==, "u-r--lp.");
}

static void write_control(const char *root, const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(root, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    g_assert_true(g_file_set_contents(path, text, -1, NULL));
}

static void test_quota(void)
{
    const char *root = g_get_user_cache_dir();
    write_control(root, "a/cpu.max", "250000 100000\n");
    write_control(root, "a/b/cpu.max", "max 100000\n");
    write_control(root, "cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
    write_control(root, "cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    g_assert_cmpint(cpu_quota(root, "0::/a/b\n"), ==, 3);
    g_assert_cmpint(cpu_quota(root, "0::/\n"), ==, MAX_THREADS);
    g_assert_cmpint(cpu_quota(root, "5:memory:/x\n4:cpu,cpuacct:/not/mounted\n"), ==, 1);
}

static void take_size(Arena *arena, gpointer size)
{
    arena_take(arena, GPOINTER_TO_SIZE(size));
}

static void test_arena(void)
{
    g_auto(Arena) arena = {0};
    g_autoptr(GError) error = NULL;
    g_assert_true(arena_lay_out(&arena, take_size, GSIZE_TO_POINTER(5 << 20), NULL));
    const guint8 *block = arena.data;
    g_assert_true(arena_lay_out(&arena, take_size, GSIZE_TO_POINTER(1000), NULL));
    g_assert_true(arena.data == block);
    g_assert_false(arena_lay_out(&arena, take_size, GSIZE_TO_POINTER(G_MAXSIZE / 2), &error));
    g_assert_error(error, OASIS_ERROR, OASIS_ERROR_RESOURCES);
    g_assert_true(arena_lay_out(&arena, take_size, GSIZE_TO_POINTER(1000), NULL));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_func("/team/each-task-runs-once", test_each_task_runs_once);
    g_test_add_func("/executor/cancel-while-running", test_cancel_while_running);
    g_test_add_func("/executor/cancel-while-queued", test_cancel_while_queued);
    g_test_add_func("/executor/brief-jobs-interrupt", test_brief_jobs_interrupt_by_deadline);
    g_test_add_func("/cpu/quota", test_quota);
    g_test_add_func("/arena", test_arena);
    return g_test_run();
}
