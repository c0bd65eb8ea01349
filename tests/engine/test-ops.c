/* Ops against their definitions, worked out directly in double precision. */
#include "ops/attention.h"
#include "ops/convolution.h"
#include "ops/pool.h"
#include "ops/quantizer.h"
#include "ops/resize.h"
#include "ops/winograd.h"
#include "random.h"

#include <math.h>

#define ROUNDS 12
#define THREADS 3

typedef void (*Check)(const Compute *compute);

static double direct_convolution(const FloatWindow *window, const Tensor *input, int x, int y,
                                 int output)
{
    const Range *range = &window->input;
    const float *weight =
        window->weights + output * range->channels * window->height * window->width;
    double sum = 0;
    for (int c = 0; c < range->channels; c++)
        for (int dy = -window->height / 2; dy <= window->height / 2; dy++)
            for (int dx = -window->width / 2; dx <= window->width / 2; dx++)
                sum +=
                    *weight++ * (range->low[c] + ((guint8 *)tensor_at(input, x + dx, y + dy))[c] *
                                                     (double)range_step(range, c));
    return sum;
}

static void take_dense(Arena *arena, gpointer data)
{
    gpointer *pair = data;
    dense_take_memory(pair[0], pair[1], arena);
}

/* Quantised and run, a float layer with uneven ranges gives nearly what it did. */
static void check_convolution(const Compute *compute)
{
    int size = 2 * random_between(0, 2) + 1, stride = random_between(1, 2);
    int channels = random_between(3, 40), padded = ROUND_UP(channels, GEMM_GROUP);
    int outputs = BLOCK * random_between(1, 8);
    int width = random_between(2, 14), height = random_between(2, 9);
    g_autofree float *weights = random_floats(outputs * channels * size * size, -1, 1);
    g_autofree float *bias = random_floats(outputs, -5, 5), *low = random_floats(channels, -3, -1);
    g_autofree float *high = random_floats(channels, 1, 3), *mean = g_new0(float, channels);
    memset(weights, 0, sizeof(float) * channels * size * size); /* a dead output */
    FloatWindow layer = {weights, size, size, {channels, low, high, mean}};
    g_auto(QuantizedLayer) quantized = quantize_layer(&layer, 1, bias, outputs, NULL);
    for (int k = 0; k < outputs * quantized.depth; k += 2)
        g_assert_cmpint(abs(quantized.weights[k] + quantized.weights[k + 1]), <=, GEMM_PAIR_LIMIT);

    Dense dense = {outputs, quantized.depth};
    g_auto(Arena) arena = {0};
    g_assert_true(
        arena_lay_out(&arena, take_dense, (gpointer[]){&dense, (gpointer)compute->kernels}, NULL));
    dense_set_weights(&dense, quantized.weights);
    memcpy(dense.bias, quantized.bias, outputs * sizeof(gint32));
    memcpy(dense.scale, quantized.scale, outputs * sizeof(float));

    g_autofree guint8 *bytes =
        random_bytes(tensor_bytes_size(width * stride, height * stride, padded, size / 2));
    Tensor input = tensor_bytes(bytes, width * stride, height * stride, padded, size / 2);
    g_autofree float *actual = g_new(float, width * height * outputs);
    Tensor output = {(guint8 *)actual,    width, height, outputs, outputs * 4,
                     width * outputs * 4, TRUE};
    Window window = window_square(&input, size, stride);
    convolve(compute, &dense, &window, 1, NULL, &output);

    double noise = 0, signal = 0;
    for (int i = 0; i < width * height * outputs; i++) {
        int pixel = i / outputs, o = i % outputs;
        double sum =
            direct_convolution(&layer, &input, pixel % width * stride, pixel / width * stride, o);
        noise += pow(actual[i] - sum - bias[o], 2);
        signal += sum * sum;
    }
    g_assert_cmpfloat(sqrt(noise / signal), <, 0.02);
    g_assert_cmpfloat_with_epsilon(actual[0], bias[0], 1e-5);
}

static void run_square(const Compute *compute, Dense dense, const Dense *plain, const Tensor *input,
                       const Tensor *output)
{
    g_auto(Arena) arena = {0};
    g_assert_true(
        arena_lay_out(&arena, take_dense, (gpointer[]){&dense, (gpointer)compute->kernels}, NULL));
    dense_set_weights(&dense, plain->weights);
    memcpy(dense.bias, plain->bias, dense.outputs * sizeof(gint32));
    memcpy(dense.scale, plain->scale, dense.outputs * sizeof(float));
    g_autofree guint8 *scratch = g_malloc(winograd_scratch_size(compute));
    Window window = window_square(input, 3, 1);
    if (dense.is_winograd)
        winograd_convolve(compute, &dense, input, scratch, output);
    else
        convolve(compute, &dense, &window, 1, NULL, output);
}

/* On a path that has it, Winograd's way gives the very bytes that plain C's direct one does. */
static void check_winograd(const Compute *compute)
{
    int channels = WINOGRAD_CHANNELS * random_between(1, 2);
    int outputs = WINOGRAD_CHANNELS * random_between(1, 2);
    int width = 2 * random_between(1, 7), height = 2 * random_between(1, 4);
    g_autofree gint8 *weights = (gint8 *)random_bytes(outputs * 9 * channels);
    for (int k = 0; k < outputs * 9 * channels; k += 2) {
        weights[k] = (gint8)MAX(weights[k], -G_MAXINT8);
        int sum = weights[k] + weights[k + 1];
        weights[k + 1] = (gint8)(CLAMP(sum, -GEMM_PAIR_LIMIT, GEMM_PAIR_LIMIT) - weights[k]);
    }
    g_autofree gint32 *bias = g_new(gint32, outputs);
    for (int i = 0; i < outputs; i++)
        bias[i] = random_between(0, 600000);
    g_autofree float *scale = random_floats(outputs, 1e-4f, 3e-4f);
    g_autofree guint8 *bytes = random_bytes(tensor_bytes_size(width, height, channels, 1));
    Tensor input = tensor_bytes(bytes, width, height, channels, 1);

    gsize size = tensor_bytes_size(width, height, outputs, 0);
    g_autofree guint8 *expected = g_malloc(size), *actual = g_malloc(size);
    Tensor direct = tensor_bytes(expected, width, height, outputs, 0);
    Tensor output = tensor_bytes(actual, width, height, outputs, 0);
    Dense dense = {outputs, 9 * channels, .weights = weights, .bias = bias, .scale = scale};
    Kernels plain;
    kernels_init(&plain, CPU_PATH_C);
    run_square(&(Compute){compute->team, &plain}, dense, &dense, &input, &direct);
    winograd_prefer(&dense);
    g_assert_true(dense.is_winograd);
    run_square(compute, dense, &dense, &input, &output);
    g_assert_cmpmem(actual, size, expected, size);
}

static void check_pool(const Compute *compute)
{
    int width = random_between(1, 9), height = random_between(1, 9), channels = 5 * BLOCK;
    g_autofree guint8 *in = random_bytes(4 * width * height * channels);
    g_autofree guint8 *actual = g_malloc(width * height * channels);
    Tensor input = tensor_bytes(in, 2 * width, 2 * height, channels, 0);
    Tensor output = tensor_bytes(actual, width, height, channels, 0);
    max_pool(compute, &input, &output);
    for (int i = 0; i < width * height * channels; i++) {
        int x = i / channels % width, y = i / channels / width, largest = 0;
        for (int row = MAX(2 * y - 1, 0); row <= 2 * y + 1; row++)
            for (int column = MAX(2 * x - 1, 0); column <= 2 * x + 1; column++)
                largest = MAX(largest, ((guint8 *)tensor_at(&input, column, row))[i % channels]);
        g_assert_cmpint(actual[i], ==, largest);
    }
}

static Tensor as_tokens(float *values, int count, int channels)
{
    return (Tensor){(guint8 *)values, count, 1, channels, channels * 4, 0, TRUE};
}

static void check_attention(const Compute *compute)
{
    int heads = random_between(1, 3), head = BLOCK * random_between(1, 2), channels = heads * head;
    int queries = random_between(1, 140), keys = random_between(1, 30);
    g_autofree float *q = random_floats(queries * channels, -2, 2);
    g_autofree float *k = random_floats(keys * channels, -2, 2);
    g_autofree float *v = random_floats(keys * channels, -1, 1);
    g_autofree float *scale = random_floats(channels, 80, 100);
    g_autofree float *offset = random_floats(channels, 110, 140);
    g_autofree float *scratch = g_malloc(attention_scratch_size(compute, keys, head));
    g_autofree guint8 *actual = g_malloc(queries * channels);
    Tensor output = tensor_bytes(actual, queries, 1, channels, 0);
    attend(compute,
           &(Attention){as_tokens(q, queries, channels), as_tokens(k, keys, channels),
                        as_tokens(v, keys, channels), heads, scratch},
           &(ByteScale){scale, offset}, &output);

    for (int i = 0; i < queries * channels; i++) {
        int c = i % channels;
        double total = 0, mixed = 0;
        for (int key = 0; key < keys; key++) {
            double score = 0;
            for (int j = 0; j < head; j++)
                score += q[i - c % head + j] * k[key * channels + c - c % head + j];
            total += exp(score / sqrt(head));
            mixed += exp(score / sqrt(head)) * v[key * channels + c];
        }
        g_assert_cmpfloat_with_epsilon(actual[i], mixed / total * scale[c] + offset[c], 0.51);
    }
}

/* In any format and geometry, a flat grey crop comes out flat and grey: so nothing outside it is
 * read, and every output is written. Planes have their exact size. */
static void check_resize_of_flat_crop(const Compute *compute)
{
    OasisPicture picture = {random_between(0, OASIS_FORMAT_UYVY),
                            random_between(1, 300),
                            random_between(1, 70),
                            .full_range = TRUE,
                            .interlaced = g_test_rand_bit(),
                            .orientation = random_between(0, OASIS_ORIENTATION_TRANSVERSE)};
    OasisRect *crop = &picture.crop;
    crop->x = random_between(0, picture.width - 1);
    crop->y = random_between(0, picture.height - 1);
    crop->width = random_between(1, picture.width - crop->x);
    crop->height = random_between(1, picture.height - crop->y);

    const Component *components = picture_layout(&picture)->components;
    for (const Component *c = components; c < components + 3; c++)
        picture.strides[c->plane] =
            MAX(picture.strides[c->plane],
                ((picture.width - 1) >> c->shift_x) * c->step + c->offset + 1);
    g_autoptr(GPtrArray) planes = g_ptr_array_new_with_free_func(g_free);
    for (const Component *c = components; c < components + 3; c++) {
        int stride = picture.strides[c->plane], field = picture.interlaced ? ~1 : ~0;
        if (c->plane == (int)planes->len)
            g_ptr_array_add(planes, g_malloc0(stride * (((picture.height - 1) >> c->shift_y) + 1)));
        guint8 *plane = planes->pdata[c->plane];
        picture.planes[c->plane] = plane;
        for (int y = crop->y; y < crop->y + crop->height; y++)
            for (int x = crop->x; x < crop->x + crop->width; x++)
                plane[(y >> c->shift_y & field) * stride + (x >> c->shift_x) * c->step +
                      c->offset] = 128;
    }
    g_assert_true(picture_check(&picture, NULL));

    int width = random_between(1, 80), height = random_between(1, 80);
    g_autofree guint8 *actual = random_bytes(4 * width * height);
    g_auto(Arena) scratch = {0};
    Tensor output = tensor_bytes(actual, width, height, 4, 0);
    g_assert_true(resize_picture(compute, &picture, &scratch, &output, NULL));
    for (int i = 0; i < 4 * width * height; i++)
        g_assert_cmpint(actual[i], ==, i % 4 == 3 ? 0 : 128);
}

static void check_resize(const Compute *compute)
{
    for (int i = 0; i < 20; i++)
        check_resize_of_flat_crop(compute);
}

/* The standards' values for red, green and blue at 75%, as colour bars have them. */
static void test_colour_matrices(void)
{
    static const struct {
        OasisMatrix matrix;
        gboolean full_range;
        int yuv[3][3];
    } bars[] = {
        {OASIS_MATRIX_BT601, FALSE, {{65, 100, 212}, {112, 72, 58}, {35, 212, 114}}},
        {OASIS_MATRIX_BT709, FALSE, {{51, 109, 212}, {133, 63, 52}, {28, 212, 120}}},
        {OASIS_MATRIX_BT2020, FALSE, {{59, 105, 212}, {127, 67, 51}, {26, 212, 121}}},
        {OASIS_MATRIX_BT601, TRUE, {{57, 96, 224}, {112, 65, 48}, {22, 224, 112}}},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(bars); i++) {
        float matrix[3][4];
        picture_colour_matrix(&(OasisPicture){OASIS_FORMAT_Y444, .matrix = bars[i].matrix,
                                              .full_range = bars[i].full_range},
                              matrix);
        for (int bar = 0; bar < 3; bar++) {
            for (int colour = 0; colour < 3; colour++) {
                double value = matrix[colour][3];
                for (int c = 0; c < 3; c++)
                    value += matrix[colour][c] * (double)bars[i].yuv[bar][c];
                g_assert_cmpfloat_with_epsilon(value, bar == colour ? 191.25 : 0, 1.6);
            }
        }
    }
}

static void on_every_path(Team *team, gpointer check)
{
    for (CpuPath path = 0; path < N_CPU_PATHS; path++) {
        if (!cpu_has_path(path))
            continue;
        Kernels kernels;
        kernels_init(&kernels, path);
        for (int round = 0; round < ROUNDS; round++)
            ((Check)check)(&(Compute){team, &kernels});
    }
}

static void run_check(gconstpointer check)
{
    team_run(THREADS, on_every_path, (gpointer)check);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/convolution", check_convolution, run_check);
    g_test_add_data_func("/winograd", check_winograd, run_check);
    g_test_add_data_func("/pool", check_pool, run_check);
    g_test_add_data_func("/attention", check_attention, run_check);
    g_test_add_data_func("/resize", check_resize, run_check);
    g_test_add_func("/colour-matrices", test_colour_matrices);
    return g_test_run();
}
