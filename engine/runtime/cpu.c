#include "runtime/cpu.h"

#include "runtime/error.h"

#include <omp.h>

const char *cpu_path_name(CpuPath path)
{
    static const char *const names[N_CPU_PATHS] = {"c", "avx2", "avx512"};
    return names[path];
}

CpuPath cpu_best_path(void)
{
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return CPU_PATH_C;
    if (__builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq"))
        return CPU_PATH_AVX512;
    return CPU_PATH_AVX2;
#else
    return CPU_PATH_C;
#endif
}

gboolean cpu_choose_path(CpuPath *path, GError **error)
{
    const char *cap = g_getenv("OASIS_CPU");
    *path = cpu_best_path();
    if (!cap || !*cap)
        return TRUE;
    for (CpuPath named = 0; named < N_CPU_PATHS; named++) {
        if (g_ascii_strcasecmp(cap, cpu_path_name(named)) == 0) {
            *path = MIN(*path, named);
            return TRUE;
        }
    }
    return FAIL(error, OPTIONS, "OASIS_CPU is \"%s\"; it can be c, avx2 or avx512", cap);
}

/* The `index`th word of a control file, as a number; 0 for "max", -1 or a missing file. */
static gint64 read_number(const char *folder, const char *name, guint index)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return 0;
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    return index < g_strv_length(words) ? MAX(g_ascii_strtoll(words[index], NULL, 10), 0) : 0;
}

static int group_quota(const char *folder, gboolean unified)
{
    gint64 quota = read_number(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", 0);
    gint64 period = read_number(folder, unified ? "cpu.max" : "cpu.cfs_period_us", unified);
    return quota && period ? (int)MIN((quota - 1) / period + 1, MAX_THREADS) : MAX_THREADS;
}

int cpu_quota(const char *root, const char *membership)
{
    int cores = MAX_THREADS;
    g_auto(GStrv) lines = g_strsplit(membership, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) parts = g_strsplit(*line, ":", 3); /* number:controllers:group */
        if (g_strv_length(parts) != 3)
            continue;
        for (char *end = strchr(parts[2], '\0'); end; end = strrchr(parts[2], '/')) {
            *end = '\0';
            g_autofree char *folder = g_build_filename(root, parts[1], parts[2], NULL);
            int quota = group_quota(folder, !*parts[1]);
            cores = MIN(cores, quota);
        }
    }
    return cores;
}

int cpu_default_threads(void)
{
    /* OpenMP knows the affinity mask, but not the quota. */
    int threads = MIN(omp_get_max_threads(), MAX_THREADS);
    g_autofree char *membership = NULL;
    if (g_getenv("OMP_NUM_THREADS") ||
        !g_file_get_contents("/proc/self/cgroup", &membership, NULL, NULL))
        return threads;
    int quota = cpu_quota("/sys/fs/cgroup", membership);
    return MIN(threads, quota);
}
