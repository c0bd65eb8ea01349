/* What the machine offers, and what the environment allows. */
#pragma once

#include <glib.h>

#define MAX_THREADS 256

/* From the slowest to the fastest. A CPU may lack one in between: many have AVX-512 but not
 * AVX-VNNI. */
typedef enum {
    CPU_PATH_C,
#if defined(__x86_64__)
    CPU_PATH_AVX2,
    CPU_PATH_AVXVNNI,
    CPU_PATH_AVX512BW,
    CPU_PATH_AVX512,
#elif defined(__aarch64__)
    CPU_PATH_NEON,
    CPU_PATH_DOTPROD,
#endif
    N_CPU_PATHS
} CpuPath;

const char *cpu_path_name(CpuPath path);
gboolean cpu_has_path(CpuPath path);
CpuPath cpu_best_path(void);

/* The best path, capped by OASIS_CPU. */
gboolean cpu_choose_path(CpuPath *path, GError **error);

/* OMP_NUM_THREADS, or else what the affinity mask and the cgroup quota allow. */
int cpu_default_threads(void);

/* The tightest quota, in cores rounded up, of the groups that `membership` lists in the form of
 * /proc/self/cgroup, and of their ancestors under `root`. MAX_THREADS when there is none. */
int cpu_quota(const char *root, const char *membership);
