/* Read, not mapped: the deflated bytes would stay resident, and a file that shrinks would kill the
 * host. */
#include "store/model-file.h"

#include "runtime/error.h"
#include "runtime/json-input.h"
#include "store/model-format.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define ADVICE "; run `oasis fetch` to make it again"
#define DEFLATE_MAX_RATIO 1032

struct ModelFile {
    char *path;
    int descriptor;
    ModelHeader header;
    JsonObject *index, *config, *arrays;
};

static gboolean read_at(const ModelFile *file, gpointer to, gsize length, gsize offset,
                        GError **error)
{
    for (gsize done = 0; done < length;) {
        gssize got =
            pread(file->descriptor, (char *)to + done, length - done, (off_t)(offset + done));
        if (got == 0)
            return FAIL(error, MODEL, "%s is cut off" ADVICE, file->path);
        if (got < 0 && errno != EINTR)
            return FAIL(error, MODEL, "cannot read %s: %s", file->path, g_strerror(errno));
        done += MAX(got, 0);
    }
    return TRUE;
}

static gboolean read_header(ModelFile *file, GError **error)
{
    const char *path = file->path;
    ModelHeader *header = &file->header;
    struct stat status;
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file->descriptor < 0 && errno == ENOENT)
        return FAIL(error, MODEL_MISSING, "%s is missing; run `oasis fetch` to get it", path);
    if (file->descriptor < 0 || fstat(file->descriptor, &status) < 0)
        return FAIL(error, MODEL, "cannot open %s: %s", path, g_strerror(errno));
    if (!read_at(file, header, sizeof *header, 0, error))
        return FALSE;
    if (memcmp(header->magic, MODEL_MAGIC, sizeof header->magic) != 0)
        return FAIL(error, MODEL, "%s is not an Oasis model" ADVICE, path);
    if (header->version != MODEL_VERSION)
        return FAIL(error, MODEL,
                    "%s has format version %u, and this Oasis reads version %d" ADVICE, path,
                    header->version, MODEL_VERSION);

    guint64 rest = status.st_size - sizeof *header;
    if (header->index_size > rest || header->data_size > rest - header->index_size)
        return FAIL(error, MODEL, "%s is cut off" ADVICE, path);
    if (header->index_size > MAX_INDEX_SIZE || header->index_size + header->data_size != rest)
        return FAIL(error, MODEL, "%s is damaged: its length is wrong" ADVICE, path);
    return TRUE;
}

static gboolean read_index(ModelFile *file, GError **error)
{
    gsize size = file->header.index_size;
    g_autofree char *text = g_malloc(size + 1);
    if (!read_at(file, text, size, sizeof(ModelHeader), error))
        return FALSE;
    if (crc32_z(0, (guint8 *)text, size) == file->header.index_crc32)
        file->index = json_input_parse(text, size, NULL);
    if (file->index) {
        file->config = json_input_object(json_object_get_member(file->index, "config"));
        file->arrays = json_input_object(json_object_get_member(file->index, "arrays"));
    }
    if (!file->config || !file->arrays)
        return FAIL(error, MODEL, "%s is damaged in its index" ADVICE, file->path);
    return TRUE;
}

ModelFile *model_file_open(const char *path, GError **error)
{
    g_autoptr(ModelFile) file = g_new0(ModelFile, 1);
    file->path = g_strdup(path);
    return read_header(file, error) && read_index(file, error) ? g_steal_pointer(&file) : NULL;
}

void model_file_free(ModelFile *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    g_clear_pointer(&file->index, json_object_unref);
    g_free(file->path);
    g_free(file);
}

const char *model_file_path(const ModelFile *file)
{
    return file->path;
}

JsonObject *model_file_config(const ModelFile *file)
{
    return file->config;
}

gboolean model_file_has(const ModelFile *file, const char *name)
{
    return json_object_has_member(file->arrays, name);
}

static gboolean find(const ModelFile *file, const char *name, ArrayEntry *entry, GError **error)
{
    if (!array_entry_find(file->arrays, name, file->header.data_size, file->path, entry, error))
        return FALSE;
    gsize size = shape_size(&entry->shape);
    if (entry->length > size || entry->length * DEFLATE_MAX_RATIO < size)
        return FAIL(error, MODEL, "%s is damaged in %s" ADVICE, file->path, name);
    return TRUE;
}

gboolean model_file_shape(const ModelFile *file, const char *name, Shape *shape, GError **error)
{
    ArrayEntry entry;
    if (!find(file, name, &entry, error) ||
        !shape_check(&entry.shape, shape, name, file->path, error))
        return FALSE;
    *shape = entry.shape;
    return TRUE;
}

static gboolean inflate_into(guint8 *values, gsize size, guint8 *stored, gsize length)
{
    z_stream stream = {
        .next_in = stored, .avail_in = length, .next_out = values, .avail_out = size};
    if (inflateInit2(&stream, -MAX_WBITS) != Z_OK)
        return FALSE;
    gboolean whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_out == 0;
    inflateEnd(&stream);
    return whole;
}

gboolean model_file_read(const ModelFile *file, const char *name, gpointer values, GError **error)
{
    ArrayEntry entry;
    if (!find(file, name, &entry, error))
        return FALSE;
    gsize size = shape_size(&entry.shape);
    g_autofree guint8 *deflated = NULL;
    if (entry.length < size && !(deflated = g_try_malloc(entry.length)))
        return FAIL(error, RESOURCES, "out of memory while reading %s", file->path);
    guint8 *stored = deflated ? deflated : values;
    if (!read_at(file, stored, entry.length,
                 sizeof(ModelHeader) + file->header.index_size + entry.start, error))
        return FALSE;

    JsonObject *object = json_object_get_object_member(file->arrays, name);
    gint64 checksum = json_input_count(json_object_get_member(object, "crc32"));
    if ((gint64)crc32_z(0, stored, entry.length) != checksum ||
        (deflated && !inflate_into(values, size, deflated, entry.length)))
        return FAIL(error, MODEL, "%s is damaged in %s" ADVICE, file->path, name);
    return TRUE;
}
