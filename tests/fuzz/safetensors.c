/* The text is a safetensors header, which gets its right length. Without text, the rest is the
 * whole file. */
#include "store/safetensors.h"

#include "fuzz.h"

#include <math.h>

static void read_array(const Safetensors *file, const char *name, ArrayType type)
{
    GError *error = nullptr;
    Shape shape = {type, MAX(safetensors_rank(file, name), 0)};
    g_autofree gpointer values = safetensors_read(file, name, &shape, &error);
    if (assert_outcome(values, &error) && type == ARRAY_F32)
        for (gsize i = 0; i < shape_count(&shape); i++)
            g_assert_true(isfinite(((float *)values)[i]));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_auto(Parts) parts = parts_of(data, size);
    guint64 length = strlen(parts.text);
    GError *error = nullptr;
    g_autoptr(Safetensors) file =
        safetensors_open(file_of(&length, length ? sizeof length : 0, &parts), &error);
    if (assert_outcome(file, &error)) {
        read_array(file, "a", ARRAY_F32);
        read_array(file, "b", ARRAY_U8);
    }
    return 0;
}
