#include "store/safetensors.h"

#include "runtime/error.h"
#include "runtime/json-input.h"
#include "store/built-in.h"

#include <math.h>

struct Safetensors {
    char *label;
    GBytes *bytes;
    JsonObject *index;
    const guint8 *data;
    gsize data_size;
};

static gboolean read_index(Safetensors *file, GError **error)
{
    gsize size = 0;
    const char *contents = g_bytes_get_data(file->bytes, &size);
    guint64 length = G_MAXUINT64;
    if (size >= sizeof length)
        memcpy(&length, contents, sizeof length);
    if (length > MAX_INDEX_SIZE || length > size - sizeof length)
        return FAIL(error, MODEL, "%s is cut off, or is not a safetensors file", file->label);

    g_autoptr(GError) cause = NULL;
    file->index = json_input_parse(contents + sizeof length, length, &cause);
    if (!file->index)
        return FAIL(error, MODEL, "%s has a damaged header: %s", file->label, cause->message);
    file->data = (const guint8 *)contents + sizeof length + length;
    file->data_size = size - sizeof length - length;
    return TRUE;
}

/* Takes `bytes`. */
static Safetensors *open_bytes(GBytes *bytes, const char *label, GError **error)
{
    g_autoptr(Safetensors) file = g_new0(Safetensors, 1);
    file->label = g_strdup(label);
    file->bytes = bytes;
    return read_index(file, error) ? g_steal_pointer(&file) : NULL;
}

Safetensors *safetensors_open(const char *path, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, FALSE, &cause);
    if (mapped)
        return open_bytes(g_mapped_file_get_bytes(mapped), path, error);
    error_set(error, OASIS_ERROR_MODEL, "%s", cause->message);
    return NULL;
}

Safetensors *safetensors_open_built_in(const char *name, GError **error)
{
    GBytes *bytes = built_in_file(name);
    if (bytes)
        return open_bytes(bytes, name, error);
    error_set(error, OASIS_ERROR_MODEL, "%s is not built in", name);
    return NULL;
}

void safetensors_free(Safetensors *file)
{
    g_clear_pointer(&file->index, json_object_unref);
    g_bytes_unref(file->bytes);
    g_free(file->label);
    g_free(file);
}

gboolean safetensors_has(const Safetensors *file, const char *name)
{
    return json_object_has_member(file->index, name);
}

static gboolean all_finite(const float *values, gsize count)
{
    int finite = 1;
    for (gsize i = 0; i < count; i++)
        finite &= fabsf(values[i]) <= G_MAXFLOAT;
    return finite;
}

static void widen(guint32 *floats, const guint8 *halves, gsize count)
{
    for (gsize i = 0; i < count; i++)
        floats[i] = (guint32)halves[2 * i] << 16 | (guint32)halves[2 * i + 1] << 24;
}

gpointer safetensors_read(const Safetensors *file, const char *name, Shape *shape, GError **error)
{
    ArrayEntry entry;
    if (!array_entry_find(file->index, name, file->data_size, file->label, &entry, error))
        return NULL;
    if (entry.length != shape_size(&entry.shape)) {
        error_set(error, OASIS_ERROR_MODEL, "%s: %s has the wrong length", file->label, name);
        return NULL;
    }
    gboolean is_short = entry.shape.type == ARRAY_BF16;
    entry.shape.type = is_short ? ARRAY_F32 : entry.shape.type;
    if (!shape_check(&entry.shape, shape, name, file->label, error))
        return NULL;
    *shape = entry.shape;
    const guint8 *stored = file->data + entry.start;
    g_autofree gpointer values = g_try_malloc(shape_size(shape));
    if (!values) {
        error_no_memory(error, shape_size(shape));
        return NULL;
    }
    gsize count = shape_count(shape);
    if (is_short)
        widen(values, stored, count);
    else
        memcpy(values, stored, entry.length);
    if (shape->type == ARRAY_F32 && !all_finite(values, count)) {
        error_set(error, OASIS_ERROR_MODEL, "%s: %s is not all finite", file->label, name);
        return NULL;
    }
    return g_steal_pointer(&values);
}

int safetensors_rank(const Safetensors *file, const char *name)
{
    ArrayEntry entry;
    gboolean found = array_entry_find(file->index, name, file->data_size, "", &entry, NULL);
    return found ? entry.shape.rank : -1;
}
