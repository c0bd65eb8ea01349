/* Saves what goes into the text networks and what comes out, for test_text_networks.py.
 *
 *     text-stages WIDTH HEIGHT
 *
 * Reads the file "rgb", and writes files named STAGE.INDEX.HEIGHT.WIDTH.CHANNELS.TYPE. */
#include "models/text/text.h"
#include "runtime/executor.h"

/* The text model's stages have no gaps between their rows. */
static void save(const char *stage, int index, const Tensor *result, gpointer data)
{
    static int batch = -1;
    batch += g_str_equal(stage, "strips");
    g_autofree char *name =
        g_strdup_printf("%s.%d.%d.%d.%d.%s", stage, batch < 0 ? index : batch, result->height,
                        result->width, result->channels, result->is_float ? "float32" : "uint8");
    g_assert_true(
        g_file_set_contents(name, (char *)result->data, result->height * result->row_step, NULL));
}

static gboolean run(Team *team, gpointer picture, GError **error)
{
    Kernels kernels;
    kernels_init(&kernels, cpu_best_path());
    g_autoptr(TextModel) model = text_model_new(&kernels, error);
    g_assert_nonnull(model);
    g_autoptr(GArray) lines =
        text_model_run(model, &(Compute){team, &kernels, save}, picture, &(TextQuery){0}, error);
    return lines != NULL;
}

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, ==, 3);
    g_autofree char *pixels = NULL;
    g_assert_true(g_file_get_contents("rgb", &pixels, NULL, NULL));
    int width = (int)strtol(argv[1], NULL, 10), height = (int)strtol(argv[2], NULL, 10);
    OasisPicture picture = {OASIS_FORMAT_RGB, width, height, {(guint8 *)pixels}, {3 * width}};
    g_autoptr(Executor) executor = executor_new(1, NULL);
    return !executor_run(executor, run, &picture, NULL, NULL);
}
