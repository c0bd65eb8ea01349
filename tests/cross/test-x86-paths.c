/* Which path is chosen on CPUs that neither the host nor QEMU can be. */
#include <glib.h>

static const char *features;

static gboolean has_feature(const char *name)
{
    g_auto(GStrv) names = g_strsplit(features, " ", -1);
    return g_strv_contains((const char *const *)names, name);
}

#define __builtin_cpu_supports has_feature
#include "runtime/cpu.c" /* NOLINT(bugprone-suspicious-include) */

#define HASWELL "avx2 fma"
#define SKYLAKE_SERVER HASWELL " avx512bw avx512vl avx512dq"
#define ALDER_LAKE HASWELL " avxvnni"
#define ICE_LAKE SKYLAKE_SERVER " avx512vnni"
#define SAPPHIRE_RAPIDS ICE_LAKE " avxvnni"

static void test_choice(void)
{
    static const struct {
        const char *features, *cap, *expected;
    } cases[] = {
        {"fma", "", "c"},
        {"avx2", "avx512", "c"},
        {HASWELL, "", "avx2"},
        {SKYLAKE_SERVER, "", "avx512bw"},
        {ICE_LAKE, "avx512bw", "avx512bw"},
        {ALDER_LAKE, "", "avxvnni"},
        {ALDER_LAKE, "avx512", "avxvnni"},
        {ALDER_LAKE, "AVX2", "avx2"},
        {ICE_LAKE, "", "avx512"},
        {ICE_LAKE, "avxvnni", "avx2"},
        {SAPPHIRE_RAPIDS, "", "avx512"},
        {SAPPHIRE_RAPIDS, "avxvnni", "avxvnni"},
        {SAPPHIRE_RAPIDS, "c", "c"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        CpuPath path;
        features = cases[i].features;
        g_setenv("OASIS_CPU", cases[i].cap, TRUE);
        g_assert_true(cpu_choose_path(&path, nullptr));
        g_assert_cmpstr(cpu_path_name(path), ==, cases[i].expected);
    }
}

static void test_foreign_name(void)
{
    CpuPath path;
    g_autoptr(GError) error = nullptr;
    features = HASWELL;
    g_setenv("OASIS_CPU", "neon", TRUE);
    g_assert_false(cpu_choose_path(&path, &error));
    g_assert_true(g_str_has_suffix(error->message, "one of c, avx2, avxvnni, avx512bw, avx512"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/choice", test_choice);
    g_test_add_func("/foreign-name", test_foreign_name);
    return g_test_run();
}
