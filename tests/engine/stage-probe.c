/* Saves the result of each of the detector's stages, for comparing with PyTorch.
 *
 *     stage-probe MODEL RGB_FILE WIDTH HEIGHT SIZE FOLDER
 *
 * Writes FOLDER/STAGE.INDEX.HEIGHT.WIDTH.CHANNELS.TYPE, where TYPE is uint8 or float32. */
#include "models/detector/detector.h"
#include "runtime/executor.h"

static void save(const char *stage, int index, const Tensor *result, gpointer folder)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    for (int y = 0; y < result->height; y++)
        for (int x = 0; x < result->width; x++)
            g_byte_array_append(bytes, tensor_at(result, x, y),
                                result->channels * (result->is_float ? sizeof(float) : 1));
    g_autofree char *path =
        g_strdup_printf("%s/%s.%d.%d.%d.%d.%s", (char *)folder, stage, index, result->height,
                        result->width, result->channels, result->is_float ? "float32" : "uint8");
    g_assert_true(g_file_set_contents(path, (char *)bytes->data, bytes->len, NULL));
}

static gboolean probe(Team *team, gpointer data, GError **error)
{
    char **arguments = data;
    g_autofree char *pixels = NULL;
    CpuPath path;
    if (!g_file_get_contents(arguments[2], &pixels, NULL, error) || !cpu_choose_path(&path, error))
        return FALSE;
    Kernels kernels;
    kernels_init(&kernels, path);
    Compute compute = {team, &kernels, save, arguments[6]};
    int width = atoi(arguments[3]), height = atoi(arguments[4]);
    OasisPicture picture = {OASIS_FORMAT_RGB, width, height, {(guint8 *)pixels}, {3 * width}};
    g_autoptr(Detector) detector = detector_load(&compute, arguments[1], error);
    g_autoptr(GArray) detections =
        detector ? detector_run(detector, &compute, &picture, atoi(arguments[5]), error) : NULL;
    return detections != NULL;
}

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, ==, 7);
    g_autoptr(GError) error = NULL;
    g_autoptr(Executor) executor = executor_new(cpu_default_threads(), &error);
    g_assert_no_error(error);
    executor_run(executor, probe, argv, NULL, &error);
    g_assert_no_error(error);
    return 0;
}
