/* The detector's time by kind of layer, at 640x480, beside each one's arithmetic.
 *
 *     profile MODEL
 *
 * The linker routes the model's calls through the wrappers here, so the engine carries no timers.
 */
#include "models/detector/detector.h"
#include "ops/attention.h"
#include "ops/convolution.h"
#include "ops/pool.h"
#include "ops/resize.h"
#include "ops/winograd.h"
#include "runtime/executor.h"

#include <time.h>

#define WIDTH 640
#define HEIGHT 480
#define RUNS 41
#define MAX_KINDS 128

typedef struct {
    char name[64];
    int calls;
    double products, seconds[RUNS];
} Kind;

static Kind kinds[MAX_KINDS];
static int n_kinds, run;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void note(const char *name, double products, double seconds)
{
    Kind *kind = kinds;
    while (kind < kinds + n_kinds && !g_str_equal(kind->name, name))
        kind++;
    if (kind == kinds + n_kinds)
        g_strlcpy(kinds[n_kinds++].name, name, sizeof kind->name);
    g_assert_cmpint(n_kinds, <, MAX_KINDS);
    kind->seconds[run] += seconds;
    if (run == 0) {
        kind->calls++;
        kind->products += products;
    }
}

static void note_dense(const Dense *dense, const Tensor *output, double seconds)
{
    int pixels = output->width * output->height;
    char name[64];
    g_snprintf(name, sizeof name, "%5d x %4d x %4d%s", pixels, dense->depth, dense->outputs,
               dense->is_winograd ? " (W)" : "");
    note(name, (double)pixels * dense->depth * dense->outputs, seconds);
}

#define WRAP(op, parameters, arguments, noting)                                                    \
    void __real_##op parameters;                                                                   \
    void __wrap_##op parameters                                                                    \
    {                                                                                              \
        double start = now();                                                                      \
        __real_##op arguments;                                                                     \
        double seconds = now() - start;                                                            \
        noting;                                                                                    \
    }

WRAP(convolve,
     (const Compute *c, const Dense *d, const Window *w, int n, const Tensor *r, const Tensor *o),
     (c, d, w, n, r, o), note_dense(d, o, seconds))
WRAP(linear, (const Compute *c, const Dense *d, const Tensor *i, const Tensor *r, const Tensor *o),
     (c, d, i, r, o), note_dense(d, o, seconds))
WRAP(winograd_convolve,
     (const Compute *c, const Dense *d, const Tensor *i, guint8 *s, const Tensor *o),
     (c, d, i, s, o), note_dense(d, o, seconds))
WRAP(max_pool, (const Compute *c, const Tensor *i, const Tensor *o), (c, i, o),
     note("max pool", 0, seconds))
WRAP(attend, (const Compute *c, const Attention *a, const ByteScale *s, const Tensor *o),
     (c, a, s, o),
     note("attention (float)", 2.0 * a->queries.width * a->keys.width * a->keys.channels, seconds))
WRAP(layer_norm, (const Compute *c, const Norm *n, const Tensor *t), (c, n, t),
     note("norms, to bytes", 0, seconds))
WRAP(tokens_to_bytes,
     (const Compute *c, const ByteScale *s, const Tensor *t, const Tensor *a, const Tensor *b),
     (c, s, t, a, b), note("norms, to bytes", 0, seconds))

static void note_input(const char *stage, int index, const Tensor *result, gpointer start)
{
    if (g_str_equal(stage, "input"))
        note("resize", 0, now() - *(double *)start);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void report(void)
{
    g_print("%-26s %5s %7s %7s %7s\n", "pixels x depth x outputs", "calls", "GMAC", "ms", "GMAC/s");
    for (Kind *kind = kinds; kind < kinds + n_kinds; kind++) {
        qsort(kind->seconds, RUNS, sizeof(double), ascending);
        double median = kind->seconds[RUNS / 2];
        g_print("%-26s %5d %7.2f %7.2f %7.0f\n", kind->name, kind->calls, kind->products / 1e9,
                median * 1e3, kind->products / 1e9 / median);
    }
}

static gboolean profile(Team *team, gpointer model, GError **error)
{
    CpuPath path;
    Kernels kernels;
    if (!cpu_choose_path(&path, error))
        return FALSE;
    kernels_init(&kernels, path);
    double start = 0;
    Compute compute = {team, &kernels, note_input, &start};
    g_autoptr(Detector) detector = detector_load(&compute, model, error);
    if (!detector)
        return FALSE;

    g_autofree guint8 *pixels = g_malloc(3 * WIDTH * HEIGHT);
    for (int i = 0; i < 3 * WIDTH * HEIGHT; i++)
        pixels[i] = (guint8)g_random_int();
    OasisPicture picture = {OASIS_FORMAT_RGB, WIDTH, HEIGHT, {pixels}, {3 * WIDTH}};
    for (run = 0; run < RUNS; run++) {
        start = now();
        g_autoptr(GArray) detections =
            detector_run(detector, &compute, &picture, &(DetectorQuery){WIDTH}, error);
        if (!detections)
            return FALSE;
        double seconds = now() - start, products = 0;
        for (int i = 0; run == 0 && i < n_kinds; i++)
            products += kinds[i].products;
        note("all", products, seconds);
    }
    report();
    return TRUE;
}

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, ==, 2);
    g_autoptr(GError) error = NULL;
    g_autoptr(Executor) executor = executor_new(cpu_default_threads(), &error);
    if (executor && executor_run(executor, profile, argv[1], NULL, &error))
        return 0;
    g_printerr("%s\n", error->message);
    return 1;
}
