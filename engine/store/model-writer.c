#include "store/model-writer.h"

#include "runtime/error.h"
#include "store/model-format.h"

#define ZLIB_CONST
#include <zlib.h>

#define GROWTH (16 << 20)

struct ModelWriter {
    JsonObject *config, *arrays;
    guint8 *data;
    gsize size, capacity;
    gboolean plain, lacks_memory;
};

ModelWriter *model_writer_new(void)
{
    ModelWriter *writer = g_new(ModelWriter, 1);
    *writer = (ModelWriter){json_object_new(), json_object_new()};
    return writer;
}

void model_writer_free(ModelWriter *writer)
{
    json_object_unref(writer->config);
    json_object_unref(writer->arrays);
    g_free(writer->data);
    g_free(writer);
}

JsonObject *model_writer_config(ModelWriter *writer)
{
    return writer->config;
}

void model_writer_stop_deflating(ModelWriter *writer)
{
    writer->plain = TRUE;
}

/* The deflated length, or 0 if it would pass `room`. Weights hardly repeat, so looking for matches
 * would only cost time. */
static gsize deflate_into(guint8 *out, gsize room, const guint8 *values, gsize size)
{
    z_stream stream = {.next_in = values, .avail_in = size, .next_out = out, .avail_out = room};
    if (deflateInit2(&stream, 1, Z_DEFLATED, -MAX_WBITS, MAX_MEM_LEVEL, Z_HUFFMAN_ONLY) != Z_OK)
        return 0;
    gboolean fits = deflate(&stream, Z_FINISH) == Z_STREAM_END;
    deflateEnd(&stream);
    return fits ? stream.total_out : 0;
}

/* GLib's own buffers end the process when they cannot grow. */
static gboolean make_room(ModelWriter *writer, gsize more)
{
    if (!writer->lacks_memory && writer->size + more > writer->capacity) {
        writer->capacity = writer->size + more + GROWTH;
        guint8 *data = g_try_realloc(writer->data, writer->capacity);
        writer->lacks_memory = !data;
        writer->data = data ? data : writer->data;
    }
    return !writer->lacks_memory;
}

void model_writer_add(ModelWriter *writer, const char *name, Shape shape, gconstpointer values)
{
    g_return_if_fail(!json_object_has_member(writer->arrays, name));
    gsize size = shape_size(&shape);
    if (!make_room(writer, size))
        return;
    guint8 *stored = writer->data + writer->size;
    gsize deflated_size = writer->plain ? 0 : deflate_into(stored, size * 9 / 10, values, size);
    if (!deflated_size)
        memcpy(stored, values, size);

    ArrayEntry entry = {shape, writer->size, deflated_size ? deflated_size : size};
    JsonObject *object = array_entry_to_json(&entry);
    json_object_set_int_member(object, "crc32", (gint64)crc32_z(0, stored, entry.length));
    json_object_set_object_member(writer->arrays, name, object);
    writer->size += entry.length;
}

gboolean model_writer_save(ModelWriter *writer, const char *path, GError **error)
{
    g_autoptr(JsonObject) root = json_object_new();
    json_object_set_object_member(root, "config", json_object_ref(writer->config));
    json_object_set_object_member(root, "arrays", json_object_ref(writer->arrays));
    g_autoptr(JsonNode) node = json_node_init_object(json_node_alloc(), root);
    g_autofree char *index = json_to_string(node, FALSE);

    ModelHeader header = {MODEL_MAGIC, MODEL_VERSION, 0, strlen(index), writer->size};
    header.index_crc32 = crc32_z(0, (const guint8 *)index, header.index_size);
    gsize start = sizeof header + header.index_size;
    if (!make_room(writer, start))
        return error_no_memory(error, writer->capacity);
    memmove(writer->data + start, writer->data, writer->size);
    memcpy(writer->data, &header, sizeof header);
    memcpy(writer->data + sizeof header, index, header.index_size);
    return g_file_set_contents_full(
        path, (const char *)writer->data, (gssize)(start + writer->size),
        G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0666, error);
}
