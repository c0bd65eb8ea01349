/* Every kernel of every path against plain C. Outputs start alike and are compared whole, gaps
 * included, so a stray write fails too. */
#include "ops/convolution.h"
#include "random.h"

#define ROUNDS 150

static Kernels plain;

static void limit_bundle(gint8 *weights)
{
    int totals[2][2] = {0};
    for (int i = 0; i < GEMM_BUNDLE; i++) {
        int *total = &totals[i / 2 % 2][weights[i] < 0];
        int size = MIN(ABS(weights[i]), GEMM_BUNDLE_LIMIT - *total);
        *total += size;
        weights[i] = (gint8)(weights[i] < 0 ? -size : size);
    }
}

static gint8 *random_weights(gsize count, WeightBits bits)
{
    gint8 *weights = (gint8 *)random_bytes(count);
    for (gsize i = 0; bits == BITS_7 && i < count; i += GEMM_BUNDLE)
        limit_bundle(weights + i);
    for (gsize i = 0; bits == BITS_8 && i < count; i += 2) {
        int first = random_between(-127, 127), second = random_between(-200, 200);
        second = CLAMP(second, -GEMM_PAIR_LIMIT - first, GEMM_PAIR_LIMIT - first);
        weights[i] = (gint8)first;
        weights[i + 1] = (gint8)CLAMP(second, -127, 127);
    }
    return weights;
}

static void run_gemm(const Kernels *kernels, Gemm gemm, const gint8 *rows, int channels, int first,
                     int pixels, guint8 *output)
{
    g_autofree gint8 *panels = g_malloc((gsize)channels * gemm.depth);
    Dense dense = {channels, gemm.depth * weights_per_byte(gemm.bits),
                   MIN(kernels->max_panel_width, channels & -channels), panels, .bits = gemm.bits};
    dense_set_weights(&dense, rows);
    gemm.weights = panels;
    gemm.panel_width = dense.panel_width;
    gemm.residual = gemm.residual == gemm.output ? output : gemm.residual;
    gemm.output = output;
    int split = channels & -channels;
    kernels->gemm(&gemm, first, pixels, 0, split);
    kernels->gemm(&gemm, first, pixels, split, channels - split);
}

static void check_gemm(const Kernels *kernels)
{
    int height = random_between(1, 4), channels = BLOCK * random_between(1, 12);
    Gemm gemm = {.width = random_between(1, 9),
                 .float_output = g_test_rand_bit(),
                 .bits = random_between(BITS_8, BITS_2),
                 .prefetch_lines = random_between(0, 3)};
    int groups = weights_per_byte(gemm.bits);
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0, n = random_between(1, 2); i < n; i++) {
        GemmInput input = {NULL,
                           random_between(1, 40),
                           random_between(1, 400),
                           random_between(1, 200),
                           random_between(1, 3),
                           (gemm.bits == BITS_8 ? GEMM_GROUP : GEMM_BUNDLE) *
                               random_between(1, 20)};
        gsize length = (gemm.width - 1) * input.pixel_step + (height - 1) * input.row_step +
                       (input.runs - 1) * input.run_step + input.run_length;
        guint8 *bytes = random_bytes(length);
        for (gsize k = 0; gemm.bits == BITS_7 && k < length; k++)
            bytes[k] = MIN(bytes[k], G_MAXINT8); /* half of them, so that some sums are extreme */
        g_ptr_array_add(inputs, bytes);
        input.data = bytes;
        gemm.inputs[i] = input;
        gemm.depth += input.runs * input.run_length / groups;
    }
    g_autofree gint8 *rows = random_weights((gsize)channels * gemm.depth, gemm.bits);
    g_autofree float *scale = random_floats(channels, 1e-4, 4e-3);
    g_autofree gint32 *bias = g_new(gint32, channels);
    for (int c = 0; c < channels; c++)
        bias[c] = random_between(-100000, 100000);
    gemm.scale = scale;
    gemm.bias = bias;
    g_autofree float *pixel_scales = random_floats((gsize)gemm.width * height, 0.5, 2);
    g_autofree float *offset = random_floats(channels, -5, 5);
    if (gemm.float_output && g_test_rand_bit()) {
        gemm.pixel_scales = pixel_scales;
        gemm.offset = g_test_rand_bit() ? offset : NULL;
    }
    gemm.pixel_step = (channels + 4 * random_between(0, 2)) * (gemm.float_output ? 4 : 1);
    gemm.row_step = gemm.pixel_step * (gemm.width + random_between(0, 2));

    gsize size = height * gemm.row_step;
    g_autofree guint8 *before = (guint8 *)random_floats(size / 4, -100, 100);
    g_autofree guint8 *other = (guint8 *)random_floats(size / 4, -100, 100);
    g_autofree guint8 *expected = g_memdup2(before, size), *actual = g_memdup2(before, size);
    const guint8 *residuals[] = {NULL, before, other};
    gemm.output = before;
    gemm.residual = residuals[random_between(0, 2)];
    int first = random_between(0, gemm.width * height - 1);
    int pixels = random_between(1, gemm.width * height - first);
    run_gemm(&plain, gemm, rows, channels, first, pixels, expected);
    run_gemm(kernels, gemm, rows, channels, first, pixels, actual);
    g_assert_cmpint(memcmp(expected, before, size), !=, 0);
    g_assert_cmpmem(actual, size, expected, size);
}

/* Declares `expected` and `actual`, with `count` floats of the same noise and a guard after. */
#define OUTPUTS(count)                                                                             \
    gsize length_with_guard = (count) + BLOCK, size = length_with_guard * sizeof(float);           \
    g_autofree float *expected = random_floats(length_with_guard, -20, 20);                        \
    g_autofree float *actual = g_memdup2(expected, size)

static void check_max_bytes(const Kernels *kernels)
{
    int length = BLOCK * random_between(1, 10), count = random_between(1, 9);
    g_autofree guint8 *bytes = random_bytes(length + count - 1);
    const guint8 *runs[9];
    for (int i = 0; i < count; i++)
        runs[i] = bytes + i;
    OUTPUTS(length / 4);
    plain.max_bytes((guint8 *)expected, runs, count, length);
    kernels->max_bytes((guint8 *)actual, runs, count, length);
    g_assert_cmpmem(actual, size, expected, size);
}

static void check_matmul(const Kernels *kernels)
{
    Matmul m = {.rows = random_between(1, 20),
                .columns = BLOCK * random_between(1, 9),
                .depth = random_between(1, 40)};
    gboolean transposed = g_test_rand_bit();
    m.a_row_step = transposed ? 1 : m.depth;
    m.a_depth_step = transposed ? m.rows : 1;
    m.b_step = m.columns + random_between(0, 3);
    m.c_step = m.columns + random_between(0, 3);
    g_autofree float *a = random_floats(m.rows * m.depth, -1, 1);
    g_autofree float *b = random_floats((m.depth - 1) * m.b_step + m.columns, -1, 1);
    OUTPUTS(m.rows * m.c_step);
    m.a = a;
    m.b = b;
    m.c = expected;
    plain.matmul(&m);
    m.c = actual;
    kernels->matmul(&m);
    assert_floats_near(actual, expected, length_with_guard, 1e-5);
}

static void check_transpose(const Kernels *kernels)
{
    int rows = random_between(1, 40), columns = random_between(1, 40);
    g_autofree float *in = random_floats((rows - 1) * (columns + 1) + columns, -1, 1);
    OUTPUTS(columns * (rows + 2));
    plain.transpose(expected, rows + 2, in, columns + 1, rows, columns);
    kernels->transpose(actual, rows + 2, in, columns + 1, rows, columns);
    g_assert_cmpmem(actual, size, expected, size);
}

static void check_exp_columns(const Kernels *kernels)
{
    int rows = random_between(1, 30), columns = BLOCK * random_between(1, 6);
    float scale = (float)g_test_rand_double_range(0.01, 5);
    OUTPUTS((rows + 1) * columns);
    plain.exp_columns(expected, rows, columns, scale, expected + rows * columns);
    kernels->exp_columns(actual, rows, columns, scale, actual + rows * columns);
    assert_floats_near(actual, expected, length_with_guard, 1e-5);
}

static void check_layer_norm(const Kernels *kernels)
{
    int length = BLOCK * random_between(1, 20);
    g_autofree float *gain = random_floats(length, -2, 2);
    g_autofree float *bias = g_test_rand_bit() ? random_floats(length, -2, 2) : NULL;
    OUTPUTS(length);
    plain.layer_norm(expected, expected, gain, bias, length, 0.5f);
    kernels->layer_norm(actual, actual, gain, bias, length, 0.5f);
    assert_floats_near(actual, expected, length_with_guard, 1e-5);
}

static void check_activations(const Kernels *kernels)
{
    int length = BLOCK * random_between(1, 20);
    g_autofree float *in = random_floats(length, -8, 8), *other = random_floats(length, -2, 2);
    in[0] = -3000;
    OUTPUTS(2 * length);
    plain.gelu(expected, in, length);
    kernels->gelu(actual, in, length);
    plain.silu_gate(expected + length, in, other, length);
    kernels->silu_gate(actual + length, in, other, length);
    assert_floats_near(actual, expected, length_with_guard, 1e-4);
}

/* Packing uses these, so they must be exact. */
static void check_rotated_bytes(const Kernels *kernels)
{
    int length = ROTATION * random_between(1, 6);
    OUTPUTS(2 * length);
    if (random_between(0, 9) == 0) {
        memset(expected, 0, length * sizeof(float));
        memset(actual, 0, length * sizeof(float));
    }
    const Kernels *paths[] = {&plain, kernels};
    float *outputs[] = {expected, actual};
    WeightBits bits = random_between(BITS_8, BITS_7);
    g_autofree float *factors = g_test_rand_bit() ? random_floats(length, 0.1, 9) : NULL;
    gint32 sums[2];
    for (int i = 0; i < 2; i++) {
        float *values = outputs[i], *steps = values + 3 * length / 2;
        guint8 *bytes = (guint8 *)(values + length);
        paths[i]->rotate(values, values, factors, length);
        steps[0] = paths[i]->token_bytes(bytes, values, length, bits);
        steps[1] = paths[i]->weight_bytes((gint8 *)bytes + length, values, length, bits, &sums[i]);
    }
    g_assert_cmpmem(actual, size, expected, size);
    g_assert_cmpint(sums[0], ==, sums[1]);

    const gint8 *weights = (gint8 *)(actual + length) + length;
    g_autofree gint8 *limited = g_memdup2(weights, length);
    for (int i = 0; bits == BITS_7 && i < length; i += GEMM_BUNDLE)
        limit_bundle(limited + i);
    g_assert_cmpmem(limited, length, weights, length);
}

static void check_softmax_bytes(const Kernels *kernels)
{
    int spans = random_between(1, 4), length = spans * SOFTMAX_SPAN;
    g_autofree float *scores = random_floats(length, -random_between(1, 300), 5);
    g_autofree guint8 *ours = g_malloc(length), *theirs = g_malloc(length);
    OUTPUTS(2 * spans);
    plain.softmax_bytes(theirs, expected, 2, scores, spans);
    kernels->softmax_bytes(ours, actual, 2, scores, spans);
    for (int i = 0; i < length; i++)
        g_assert_cmpint(ABS(ours[i] - theirs[i]), <=, 1);
    assert_floats_near(actual, expected, length_with_guard, 2e-5);
}

static void check_attend_slots(const Kernels *kernels)
{
    int chosen[50], count = random_between(1, G_N_ELEMENTS(chosen)), cached = 20 * ROTATION;
    for (int i = 0; i < count; i++)
        chosen[i] = random_between(0, 19);
    g_autofree float *cache = random_floats(2 * cached + ROTATION, -1, 1);
    g_autofree float *scratch = g_new(float, ROUND_UP(count, BLOCK));
    Slots slots = {cache, cache + cached, ROTATION, chosen, count, scratch};
    OUTPUTS(ROTATION);
    plain.attend_slots(expected, cache + 2 * cached, &slots);
    kernels->attend_slots(actual, cache + 2 * cached, &slots);
    assert_floats_near(actual, expected, length_with_guard, 1e-4);
}

static void check_quantize(const Kernels *kernels)
{
    int length = BLOCK * random_between(1, 20);
    g_autofree float *in = random_floats(length, -10, 10);
    g_autofree float *addend = g_test_rand_bit() ? random_floats(length, -1, 1) : NULL;
    g_autofree float *scale = random_floats(length, 1, 30), *offset = random_floats(length, 0, 255);
    in[0] = 1e20f;
    in[1] = -1e20f;
    OUTPUTS(length / 4);
    plain.quantize((guint8 *)expected, in, addend, scale, offset, length);
    kernels->quantize((guint8 *)actual, in, addend, scale, offset, length);
    g_assert_cmpmem(actual, size, expected, size);
}

static void check_blend_rows(const Kernels *kernels)
{
    int length = random_between(1, 200), step = length + random_between(0, 5);
    g_autofree float *weights = random_floats(6, 0, 1);
    Taps taps = {random_between(0, 3), random_between(1, 6), weights};
    g_autofree guint8 *in = random_bytes((taps.first + taps.count - 1) * step + length);
    OUTPUTS(length);
    plain.blend_rows(expected, in, step, &taps, length);
    kernels->blend_rows(actual, in, step, &taps, length);
    g_assert_cmpmem(actual, size, expected, size);
}

static void check_blend_blocks(const Kernels *kernels)
{
    int count = random_between(1, 12), step = random_between(1, 4);
    g_autofree float *weights = random_floats(12 + 6, 0, 1);
    g_autofree float *in = random_floats(16 * step * BLOCK, 0, 255);
    Taps taps[12];
    for (int i = 0; i < count; i++)
        taps[i] = (Taps){random_between(0, 10), random_between(1, 6), weights + i};
    OUTPUTS(count * BLOCK);
    plain.blend_blocks(expected, in, step, taps, count);
    kernels->blend_blocks(actual, in, step, taps, count);
    g_assert_cmpmem(actual, size, expected, size);
}

static void check_sample_row(const Kernels *kernels)
{
    int channels = random_between(1, 70), count = random_between(1, 8);
    g_autofree guint8 *in = random_bytes(2 * 50 + channels);
    Between places[9];
    for (int i = 0; i <= count; i++)
        places[i] =
            (Between){random_between(0, 50), random_between(0, 50), (float)g_test_rand_double()};
    OUTPUTS(count * 20);
    plain.sample_row((guint8 *)expected, 80, in, places, places + 1, count, channels);
    kernels->sample_row((guint8 *)actual, 80, in, places, places + 1, count, channels);
    g_assert_cmpmem(actual, size, expected, size);
}

static void check_pack_colours(const Kernels *kernels)
{
    int length = BLOCK * random_between(1, 8);
    g_autofree float *in = random_floats(3 * length, 0, 255), *matrix = random_floats(12, -1, 2);
    const float *planes[3] = {in, in + length, in + 2 * length};
    OUTPUTS(length);
    plain.pack_colours((guint32 *)expected, planes, (const float (*)[4])matrix, length);
    kernels->pack_colours((guint32 *)actual, planes, (const float (*)[4])matrix, length);
    g_assert_cmpmem(actual, size, expected, size);
}

static const struct {
    const char *name;
    void (*check)(const Kernels *kernels);
} checks[] = {
    {"gemm", check_gemm},
    {"max-bytes", check_max_bytes},
    {"matmul", check_matmul},
    {"transpose", check_transpose},
    {"exp-columns", check_exp_columns},
    {"layer-norm", check_layer_norm},
    {"activations", check_activations},
    {"rotated-bytes", check_rotated_bytes},
    {"softmax-bytes", check_softmax_bytes},
    {"attend-slots", check_attend_slots},
    {"quantize", check_quantize},
    {"blend-rows", check_blend_rows},
    {"blend-blocks", check_blend_blocks},
    {"sample-row", check_sample_row},
    {"pack-colours", check_pack_colours},
};

static void run_check(gconstpointer data)
{
    CpuPath path = GPOINTER_TO_UINT(data) / G_N_ELEMENTS(checks);
    if (!cpu_has_path(path)) {
        g_test_skip("this CPU lacks the instructions");
        return;
    }
    Kernels kernels;
    kernels_init(&kernels, path);
    for (int round = 0; round < ROUNDS; round++)
        checks[GPOINTER_TO_UINT(data) % G_N_ELEMENTS(checks)].check(&kernels);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    kernels_init(&plain, CPU_PATH_C);
    for (CpuPath path = CPU_PATH_C + 1; path < N_CPU_PATHS; path++) {
        for (guint i = 0; i < G_N_ELEMENTS(checks); i++) {
            g_autofree char *name = g_strdup_printf("/%s/%s", cpu_path_name(path), checks[i].name);
            g_test_add_data_func(name, GUINT_TO_POINTER(path * G_N_ELEMENTS(checks) + i),
                                 run_check);
        }
    }
    return g_test_run();
}
