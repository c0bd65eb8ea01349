/* The text is a .oasis file's index, which gets a right header. Without text, the rest is the whole
 * file. */
#include "store/model-file.h"

#include "fuzz.h"
#include "store/model-format.h"

#include <zlib.h>

/* No mutation would get past a checksum, so the linker makes them all 0. */
uLong __wrap_crc32_z(uLong crc, const Bytef *bytes, z_size_t size)
{
    return 0;
}

static void read_array(const ModelFile *file, const char *name, Shape shape)
{
    GError *error = nullptr;
    if (!assert_outcome(model_file_shape(file, name, &shape, &error), &error))
        return;
    g_autofree gpointer values = g_malloc(shape_size(&shape));
    assert_outcome(model_file_read(file, name, values, &error), &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_auto(Parts) parts = parts_of(data, size);
    ModelHeader header = {MODEL_MAGIC, MODEL_VERSION, 0, strlen(parts.text), parts.rest_size};
    GError *error = nullptr;
    g_autoptr(ModelFile) file =
        model_file_open(file_of(&header, *parts.text ? sizeof header : 0, &parts), &error);
    if (assert_outcome(file, &error)) {
        read_array(file, "a", SHAPE(ARRAY_F32, 0, 0));
        read_array(file, "b", SHAPE(ARRAY_U8, 0));
    }
    return 0;
}
