#include "runtime/cpu.h"

#include "runtime/error.h"

#include <omp.h>
#include <sys/auxv.h>

/* clang-format off */
static const char *const path_names[N_CPU_PATHS + 1] = {
    "c",
#if defined(__x86_64__)
    "avx2", "avxvnni", "avx512bw", "avx512",
#elif defined(__aarch64__)
    "neon", "dotprod",
#endif
};
/* clang-format on */

const char *cpu_path_name(CpuPath path)
{
    return path_names[path];
}

gboolean cpu_has_path(CpuPath path)
{
#if defined(__x86_64__)
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return path == CPU_PATH_C;
    if (path == CPU_PATH_AVXVNNI)
        return __builtin_cpu_supports("avxvnni") != 0;
    if (path >= CPU_PATH_AVX512BW)
        return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
               __builtin_cpu_supports("avx512dq") &&
               (path == CPU_PATH_AVX512BW || __builtin_cpu_supports("avx512vnni"));
#elif defined(__aarch64__)
    if (path == CPU_PATH_DOTPROD)
        return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
#endif
    return TRUE;
}

static CpuPath best_up_to(CpuPath cap)
{
    while (!cpu_has_path(cap))
        cap--;
    return cap;
}

CpuPath cpu_best_path(void)
{
    return best_up_to(N_CPU_PATHS - 1);
}

gboolean cpu_choose_path(CpuPath *path, GError **error)
{
    const char *cap = g_getenv("OASIS_CPU");
    *path = cpu_best_path();
    if (!cap || !*cap)
        return TRUE;
    for (CpuPath named = 0; named < N_CPU_PATHS; named++) {
        if (g_ascii_strcasecmp(cap, cpu_path_name(named)) == 0) {
            *path = best_up_to(named);
            return TRUE;
        }
    }
    g_autofree char *names = g_strjoinv(", ", (char **)path_names);
    return FAIL(error, OPTIONS, "OASIS_CPU is \"%s\"; it can be one of %s", cap, names);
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
