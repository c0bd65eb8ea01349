/* Hands the result of each of the engine's stages to stages.py.
 *
 * For each line "WIDTH HEIGHT SIZE" and RGB pixels on stdin, writes for each stage a line
 * "STAGE.INDEX HEIGHT WIDTH CHANNELS TYPE" and its values, and then an empty line. */
#include "models/detector/detector.h"
#include "runtime/executor.h"

#include <stdio.h>

static void write_stage(const char *stage, int index, const Tensor *result, gpointer data)
{
    printf("%s.%d %d %d %d %s\n", stage, index, result->height, result->width, result->channels,
           result->is_float ? "float32" : "uint8");
    for (int y = 0; y < result->height; y++)
        for (int x = 0; x < result->width; x++)
            fwrite(tensor_at(result, x, y), result->is_float ? sizeof(float) : 1, result->channels,
                   stdout);
}

static gboolean serve(Team *team, gpointer model, GError **error)
{
    CpuPath path;
    Kernels kernels;
    if (!cpu_choose_path(&path, error))
        return FALSE;
    kernels_init(&kernels, path);
    Compute compute = {team, &kernels, write_stage};
    g_autoptr(Detector) detector = detector_load(&compute, model, error);

    int width, height, size;
    /* NOLINTBEGIN(bugprone-unchecked-string-*, clang-analyzer-optin.taint.*): ours is the input */
    while (detector && scanf("%d %d %d%*c", &width, &height, &size) == 3) {
        g_autofree guint8 *pixels = g_malloc((gsize)3 * width * height);
        /* NOLINTEND(bugprone-unchecked-string-*, clang-analyzer-optin.taint.*) */
        g_assert_cmpint(fread(pixels, 3 * width, height, stdin), ==, height);
        OasisPicture picture = {OASIS_FORMAT_RGB, width, height, {pixels}, {3 * width}};
        g_autoptr(GArray) detections =
            detector_run(detector, &compute, &picture, &(DetectorQuery){size}, error);
        if (!detections)
            return FALSE;
        putchar('\n');
        fflush(stdout);
    }
    return detector != NULL;
}

int main(int argc, char **argv)
{
    static char buffer[1 << 16];
    g_assert_cmpint(argc, ==, 2);
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    g_autoptr(GError) error = NULL;
    g_autoptr(Executor) executor = executor_new(cpu_default_threads(), &error);
    if (executor && executor_run(executor, serve, argv[1], NULL, &error))
        return 0;
    g_printerr("%s\n", error->message);
    return 1;
}
