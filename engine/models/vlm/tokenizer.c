#include "models/vlm/tokenizer.h"

#include "runtime/json-input.h"

#include <stdlib.h>

/* GPT-2's pattern, as it acts on the pieces between digits. */
static const char word_pattern[] = "\\p{N}|'(?:[stmd]|re|ve|ll)| ?\\p{L}+| ?[^\\s\\p{L}\\p{N}]+|"
                                   "\\s+(?![^\\s\\p{N}])|\\s+";

static int by_pair(const void *a, const void *b)
{
    const Merge *first = a, *second = b;
    if (first->left != second->left)
        return first->left < second->left ? -1 : 1;
    return (first->right > second->right) - (first->right < second->right);
}

/* Published tokens show each byte as a printable character. The others follow 255 in order. */
static void append_bytes(GString *text, const char *shown)
{
    for (; *shown; shown = g_utf8_next_char(shown)) {
        gunichar character = g_utf8_get_char(shown), hidden = character - 256;
        if (character >= 256)
            character = hidden <= 32 ? hidden : hidden <= 66 ? hidden + 94 : 173;
        g_string_append_c(text, (char)character);
    }
}

static gint32 id_of(JsonObject *vocabulary, const char *token, int size)
{
    gint64 id = token ? json_input_count(json_object_get_member(vocabulary, token)) : -1;
    return id < size ? (gint32)id : -1;
}

gint64 tokenizer_special(JsonObject *published, const char *content)
{
    JsonArray *added = json_input_array(json_object_get_member(published, "added_tokens"));
    for (guint i = 0; added && i < json_array_get_length(added); i++) {
        JsonObject *entry = json_input_object(json_array_get_element(added, i));
        if (entry &&
            !g_strcmp0(json_input_string(json_object_get_member(entry, "content")), content))
            return json_input_count(json_object_get_member(entry, "id"));
    }
    return -1;
}

static void pack_texts(Packer *packer, JsonObject *published, JsonObject *vocabulary, int size)
{
    g_autofree const char **shown = g_new0(const char *, size);
    g_autoptr(GList) members = json_object_get_members(vocabulary);
    for (const GList *member = members; member; member = member->next) {
        const char *token = member->data;
        gint32 id = id_of(vocabulary, token, size);
        packer_require(packer, id >= 0 && g_utf8_validate(token, -1, NULL), "a token");
        if (!packer->error && !(token[0] == '<' && tokenizer_special(published, token) >= 0))
            shown[id] = token;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree gint32 *starts = g_new0(gint32, size + 1);
    for (int id = 0; id < size; id++) {
        append_bytes(text, shown[id] ? shown[id] : "");
        starts[id + 1] = (gint32)text->len;
    }
    packer_require(packer, text->len > 0, "an empty vocabulary");
    packer_write(packer, "tokenizer", "text", SHAPE(ARRAY_U8, (int)text->len), text->str);
    packer_write(packer, "tokenizer", "starts", SHAPE(ARRAY_I32, size + 1), starts);
}

static void pack_merges(Packer *packer, JsonArray *listed, JsonObject *vocabulary, int size)
{
    int count = (int)json_array_get_length(listed);
    g_autofree Merge *merges = g_new0(Merge, count);
    for (int rank = 0; rank < count && !packer->error; rank++) {
        JsonArray *pair = json_input_array(json_array_get_element(listed, rank));
        const char *parts[2] = {NULL};
        for (int i = 0; pair && json_array_get_length(pair) == 2 && i < 2; i++)
            parts[i] = json_input_string(json_array_get_element(pair, i));
        g_autofree char *joined = g_strconcat(parts[0], parts[1], NULL);
        Merge *merge = &merges[rank];
        *merge = (Merge){id_of(vocabulary, parts[0], size), id_of(vocabulary, parts[1], size),
                         id_of(vocabulary, joined, size), rank};
        packer_require(packer, MIN(MIN(merge->left, merge->right), merge->joined) >= 0, "a merge");
    }
    qsort(merges, count, sizeof *merges, by_pair);
    packer_write(packer, "tokenizer", "merges", SHAPE(ARRAY_I32, count, 4), merges);
}

void tokenizer_pack(Packer *packer, JsonObject *published, int size)
{
    JsonObject *model = json_input_object(json_object_get_member(published, "model"));
    JsonObject *vocabulary =
        model ? json_input_object(json_object_get_member(model, "vocab")) : NULL;
    JsonArray *merges = model ? json_input_array(json_object_get_member(model, "merges")) : NULL;
    packer_require(packer, vocabulary && merges && json_array_get_length(merges),
                   "this tokenizer.json");
    if (packer->error)
        return;
    pack_texts(packer, published, vocabulary, size);
    pack_merges(packer, merges, vocabulary, size);
}

void tokenizer_load(Tokenizer *tokenizer, Loader *loader, int size)
{
    tokenizer->size = size;
    tokenizer->text_size =
        load_array(loader, (gconstpointer *)&tokenizer->text, "tokenizer.text", SHAPE(ARRAY_U8, 0))
            .dims[0];
    load_array(loader, (gconstpointer *)&tokenizer->starts, "tokenizer.starts",
               SHAPE(ARRAY_I32, size + 1));
    tokenizer->n_merges = load_array(loader, (gconstpointer *)&tokenizer->merges,
                                     "tokenizer.merges", SHAPE(ARRAY_I32, 0, 4))
                              .dims[0];
}

gboolean tokenizer_start(Tokenizer *tokenizer)
{
    memset(tokenizer->of_byte, -1, sizeof tokenizer->of_byte);
    for (int token = 0; token < tokenizer->size; token++) {
        int start = tokenizer->starts[token], end = tokenizer->starts[token + 1];
        if (start < 0 || end < start || end > tokenizer->text_size)
            return FALSE;
        if (end == start + 1)
            tokenizer->of_byte[(guint8)tokenizer->text[start]] = token;
    }
    for (int i = 0; i < tokenizer->n_merges; i++)
        if (tokenizer->merges[i].joined < 0 || tokenizer->merges[i].joined >= tokenizer->size)
            return FALSE;
    tokenizer->words = g_regex_new(word_pattern, 0, 0, NULL);
    return TRUE;
}

void tokenizer_clear(Tokenizer *tokenizer)
{
    g_clear_pointer(&tokenizer->words, g_regex_unref);
}

/* Merges the tokens from `first` on, earliest rule first. */
static void merge_word(const Tokenizer *tokenizer, GArray *tokens, guint first)
{
    for (;;) {
        int *ids = (int *)tokens->data;
        const Merge *best = NULL;
        guint at = 0;
        for (guint i = first; i + 1 < tokens->len; i++) {
            const Merge *merge = bsearch(&(Merge){ids[i], ids[i + 1]}, tokenizer->merges,
                                         tokenizer->n_merges, sizeof *merge, by_pair);
            if (merge && (!best || merge->rank < best->rank)) {
                best = merge;
                at = i;
            }
        }
        if (!best)
            return;
        ids[at] = best->joined;
        g_array_remove_index(tokens, at + 1);
    }
}

void tokenizer_encode(const Tokenizer *tokenizer, const char *text, GArray *tokens)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(tokenizer->words, valid, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int start = 0, end = 0;
        guint first = tokens->len;
        for (g_match_info_fetch_pos(match, 0, &start, &end); start < end; start++)
            if (tokenizer->of_byte[(guint8)valid[start]] >= 0)
                g_array_append_val(tokens, tokenizer->of_byte[(guint8)valid[start]]);
        merge_word(tokenizer, tokens, first);
    }
}

void tokenizer_decode(const Tokenizer *tokenizer, int token, GString *text)
{
    const gint32 *start = &tokenizer->starts[token];
    g_string_append_len(text, tokenizer->text + start[0], start[1] - start[0]);
}
