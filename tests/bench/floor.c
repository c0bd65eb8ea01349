/* The engine, with its products counted, for the least time that a job could take.
 *
 * The linker routes kernels_init() through here, so the engine carries no counters. */
#include "ops/convolution.h"
#include "runtime/executor.h"

#include <oasis/oasis.h>
#include <stdatomic.h>

#define STREAM_SIZE (256 << 20) /* far more than any cache */
#define TASKS 256
#define TRIES 5
#define ROWS 12
#define COLUMNS 64
#define DEPTH 2048
#define REPEATS 20

static Kernels real;
static _Atomic gint64 byte_products, float_products, streamed_bytes;

/* With one pixel, as when a token is written, the time is that of reading the weights. */
static void count_gemm(const Gemm *gemm, int first, int pixels, int first_channel, int channels)
{
    gint64 depth = 0;
    for (int i = 0; i < 2; i++)
        depth += gemm->inputs[i].runs * gemm->inputs[i].run_length;
    if (gemm->width == 1)
        streamed_bytes += (gint64)channels * gemm->depth;
    else
        byte_products += depth * pixels * channels;
    real.gemm(gemm, first, pixels, first_channel, channels);
}

static void count_matmul(const Matmul *matmul)
{
    float_products += (gint64)matmul->rows * matmul->columns * matmul->depth;
    real.matmul(matmul);
}

void __real_kernels_init(Kernels *kernels, CpuPath path);
void __wrap_kernels_init(Kernels *kernels, CpuPath path)
{
    __real_kernels_init(&real, path);
    *kernels = real;
    kernels->gemm = count_gemm;
    kernels->matmul = count_matmul;
    kernels->winograd = nullptr;
}

/* These two repeat one deep tile, whose data stay in the cache. */

static void multiply_bytes(gconstpointer data, int task, int thread)
{
    alignas(CACHE_LINE) static const guint8 zeros[COLUMNS * DEPTH];
    alignas(CACHE_LINE) guint8 output[ROWS * COLUMNS];
    Gemm gemm = {.inputs = {{zeros, DEPTH, .runs = 1, .run_length = DEPTH}},
                 .width = ROWS,
                 .weights = (const gint8 *)zeros,
                 .depth = DEPTH,
                 .panel_width = real.max_panel_width,
                 .bias = (const gint32 *)zeros,
                 .scale = (const float *)zeros,
                 .output = output,
                 .pixel_step = COLUMNS};
    for (int i = 0; i < REPEATS; i++)
        real.gemm(&gemm, 0, ROWS, 0, COLUMNS);
}

static void multiply_floats(gconstpointer data, int task, int thread)
{
    alignas(CACHE_LINE) static const float zeros[DEPTH];
    alignas(CACHE_LINE) float output[ROWS * COLUMNS];
    for (int i = 0; i < REPEATS; i++)
        real.matmul(&(Matmul){zeros, zeros, output, .a_depth_step = 1, .c_step = COLUMNS,
                              .rows = ROWS, .columns = COLUMNS, .depth = DEPTH});
}

static void read_memory(gconstpointer data, int task, int thread)
{
    const guint8 *part = (const guint8 *)data + task * (STREAM_SIZE / TASKS);
    g_assert_null(memchr(part, 0, STREAM_SIZE / TASKS));
}

static double best_rate(Team *team, TeamTask task, gconstpointer data, double work)
{
    double best = 0;
    for (int i = 0; i < TRIES; i++) {
        gint64 start = g_get_monotonic_time();
        team_for(team, TASKS, task, data);
        best = MAX(best, work * G_USEC_PER_SEC / (double)(g_get_monotonic_time() - start));
    }
    return best;
}

static gboolean measure_peaks(Team *team, gpointer data, GError **error)
{
    double *peaks = data, products = (double)TASKS * REPEATS * ROWS * COLUMNS * DEPTH;
    g_autofree guint8 *memory = memset(g_malloc(STREAM_SIZE), 1, STREAM_SIZE);
    peaks[0] = best_rate(team, multiply_bytes, nullptr, products);
    peaks[1] = best_rate(team, multiply_floats, nullptr, products);
    peaks[2] = best_rate(team, read_memory, memory, STREAM_SIZE);
    return TRUE;
}

/* In both of these: products of bytes, products of floats, and bytes of weights that are streamed.
 */

/* The most in a second. */
OASIS_API void floor_peaks(double peaks[3])
{
    __real_kernels_init(&real, cpu_best_path());
    g_autoptr(Executor) executor = executor_new(cpu_default_threads(), nullptr);
    executor_run(executor, measure_peaks, peaks, nullptr, nullptr);
}

/* Since the last call. */
OASIS_API void floor_work(double work[3])
{
    work[0] = (double)atomic_exchange(&byte_products, 0);
    work[1] = (double)atomic_exchange(&float_products, 0);
    work[2] = (double)atomic_exchange(&streamed_bytes, 0);
}
