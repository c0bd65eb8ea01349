/* The text is a tokenizer.json, which is packed and loaded. The rest is then encoded with it. */
#include "models/vlm/tokenizer.h"

#include "fuzz.h"
#include "runtime/json-input.h"

#define SIZE 32

static GHashTable *packed; /* of GBytes */

/* The linker puts this in the writer's place, which keeps the disk out of the loop. */
void __wrap_model_writer_add(ModelWriter *writer, const char *name, Shape shape,
                             gconstpointer values)
{
    g_hash_table_insert(packed, g_strdup(name), g_bytes_new(values, shape_size(&shape)));
}

static gconstpointer array(const char *name, gsize item_size, int *count)
{
    gsize size;
    gconstpointer values = g_bytes_get_data(g_hash_table_lookup(packed, name), &size);
    *count = (int)(size / item_size);
    return values;
}

static void encode(const char *text)
{
    Tokenizer tokenizer = {SIZE};
    int n_starts;
    tokenizer.text = array("tokenizer.text", 1, &tokenizer.text_size);
    tokenizer.starts = array("tokenizer.starts", sizeof(gint32), &n_starts);
    tokenizer.merges = array("tokenizer.merges", sizeof(Merge), &tokenizer.n_merges);
    g_assert_cmpint(n_starts, ==, SIZE + 1);
    g_assert_true(tokenizer_start(&tokenizer));

    g_autoptr(GArray) tokens = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GString) decoded = g_string_new(nullptr);
    tokenizer_encode(&tokenizer, text, tokens);
    for (guint i = 0; i < tokens->len; i++) {
        int token = g_array_index(tokens, int, i);
        g_assert_true(token >= 0 && token < SIZE);
        tokenizer_decode(&tokenizer, token, decoded);
    }
    tokenizer_clear(&tokenizer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_auto(Parts) parts = parts_of(data, size);
    g_autoptr(JsonObject) published = json_input_parse(parts.text, strlen(parts.text), nullptr);
    if (!published)
        return 0;
    g_autoptr(GHashTable) arrays = packed =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    g_autofree char *text = g_strndup((const char *)parts.rest, parts.rest_size);
    Packer packer = {};
    tokenizer_pack(&packer, published, SIZE);
    if (assert_outcome(!packer.error, &packer.error))
        encode(text);
    return 0;
}
