#include "random.h"
#include "runtime/error.h"
#include "store/model-file.h"
#include "store/model-writer.h"
#include "store/safetensors.h"

#include <stdio.h>

#define COUNT 400

static char *scratch_path(void)
{
    g_mkdir_with_parents(g_get_user_cache_dir(), 0700);
    return g_build_filename(g_get_user_cache_dir(), "file", NULL);
}

static void overwrite(const char *path, const char *contents, gsize length)
{
    remove(path);
    g_assert_true(
        g_file_set_contents_full(path, contents, length, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

/* One array that deflates, and one that does not. */
static void write_model(const char *path, guint8 values[2][COUNT])
{
    for (int i = 0; i < COUNT; i++) {
        values[0][i] = random_between(0, 3);
        values[1][i] = random_between(0, 255);
    }
    g_autoptr(ModelWriter) writer = model_writer_new();
    model_writer_add(writer, "few", SHAPE(ARRAY_I8, 4, COUNT / 4), values[0]);
    model_writer_add(writer, "noise", SHAPE(ARRAY_U8, COUNT), values[1]);
    g_assert_true(model_writer_save(writer, path, NULL));
}

static gboolean read_model(const char *path, guint8 values[2][COUNT], GError **error)
{
    g_autoptr(ModelFile) file = model_file_open(path, error);
    return file && model_file_shape(file, "few", &SHAPE(ARRAY_I8, 4, COUNT / 4), error) &&
           model_file_shape(file, "noise", &SHAPE(ARRAY_U8, COUNT), error) &&
           model_file_read(file, "few", values[0], error) &&
           model_file_read(file, "noise", values[1], error);
}

static void assert_refused(const char *path, const char *cause)
{
    guint8 values[2][COUNT];
    g_autoptr(GError) error = NULL;
    g_assert_false(read_model(path, values, &error));
    g_assert_true(g_str_has_prefix(error->message, "invalid model: "));
    g_assert_nonnull(strstr(error->message, path));
    g_assert_nonnull(strstr(error->message, cause));
}

static void test_model_file(void)
{
    g_autofree char *path = scratch_path(), *contents = NULL;
    assert_refused(path, "is missing; run `oasis fetch`");

    guint8 written[2][COUNT], read[2][COUNT];
    gsize length = 0;
    write_model(path, written);
    g_assert_true(read_model(path, read, NULL));
    g_assert_cmpmem(read, sizeof read, written, sizeof written);

    g_assert_true(g_file_get_contents(path, &contents, &length, NULL));
    g_assert_nonnull(memmem(contents, length, written[1], COUNT));
    g_assert_null(memmem(contents, length, written[0], COUNT));
    for (gsize at = 0; at < length; at++) {
        overwrite(path, contents, at);
        assert_refused(path, "is cut off");

        char intact = contents[at];
        contents[at] = (char)(intact ^ 1 << random_between(0, 7));
        overwrite(path, contents, length);
        assert_refused(path, "run `oasis fetch`");
        contents[at] = intact;
    }
}

static void assert_safetensors(const char *header, float value, const char *cause)
{
    g_autofree char *path = scratch_path();
    guint64 length = strlen(header);
    g_autoptr(GString) contents = g_string_new_len((char *)&length, sizeof length);
    g_string_append(contents, header);
    g_string_append_len(contents, (char *)&value, sizeof value);
    overwrite(path, contents->str, contents->len);

    g_autoptr(GError) error = NULL;
    g_autoptr(Safetensors) file = safetensors_open(path, &error);
    g_autofree float *read =
        file ? safetensors_read(file, "x", &SHAPE(ARRAY_F32, 0), &error) : NULL;
    if (cause) {
        g_assert_error(error, OASIS_ERROR, OASIS_ERROR_MODEL);
        g_assert_nonnull(strstr(error->message, cause));
    } else {
        g_assert_true(read && *read == value);
    }
}

#define ENTRY(type, shape, offsets)                                                                \
    "{\"x\":{\"dtype\":\"" type "\",\"shape\":[" shape "],\"data_offsets\":[" offsets "]}}"

static void test_safetensors(void)
{
    assert_safetensors(ENTRY("F32", "1", "0,4") " ", 1.5f, NULL);
    assert_safetensors(ENTRY("F32", "1", "0,4"), (float)(G_MAXDOUBLE * 2), "not all finite");
    assert_safetensors(ENTRY("F32", "2", "0,8"), 1, "cut off");
    assert_safetensors(ENTRY("F32", "2", "0,4"), 1, "wrong length");
    assert_safetensors(ENTRY("F32", "1,1", "0,4"), 1, "is F32[1][1], not F32[]");
    assert_safetensors(ENTRY("F16", "2", "0,4"), 1, "not supported");
    assert_safetensors(ENTRY("F32", "65536,65536,65536,65536", "0,0"), 1, "not supported");
    assert_safetensors("{\"y\":1}", 1, "has no array x");
    assert_safetensors("[1", 1, "damaged header");
    assert_safetensors("", 1, "damaged header");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_func("/model-file", test_model_file);
    g_test_add_func("/safetensors", test_safetensors);
    return g_test_run();
}
