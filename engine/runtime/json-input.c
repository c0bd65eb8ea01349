#include "runtime/json-input.h"

#include <errno.h>
#include <stdio.h>

#define UNIT_LENGTH 6 /* of a \u escape */

/* What the \u escape at the start of `text` stands for, or -1. */
static int code_unit(const char *text, gsize length)
{
    if (length < UNIT_LENGTH || text[0] != '\\' || text[1] != 'u')
        return -1;
    int unit = 0;
    for (int i = 2; i < UNIT_LENGTH; i++) {
        if (!g_ascii_isxdigit(text[i]))
            return -1;
        unit = unit * 16 + g_ascii_xdigit_value(text[i]);
    }
    return unit;
}

/* 0 for a broken escape, after which the parser would drop a backslash or swallow a quote. */
static gsize escape_length(const char *text, gsize length)
{
    if (length < 2 || text[1] != 'u')
        return length >= 2 && text[1] && strchr("\"\\/bfnrt", text[1]) ? 2 : 0;
    int unit = code_unit(text, length);
    if (unit < 0xd800 || unit > 0xdfff)
        return unit < 0 ? 0 : UNIT_LENGTH;
    int next = code_unit(text + UNIT_LENGTH, length - UNIT_LENGTH);
    return unit < 0xdc00 && next >= 0xdc00 && next <= 0xdfff ? 2 * UNIT_LENGTH : 0;
}

/* As in 050, which the parser takes for octal. */
static gboolean starts_odd_number(const char *text, gsize at, gsize length)
{
    return !g_ascii_isalnum(text[at - 1]) && text[at - 1] != '.' &&
           !(at > 1 && g_ascii_tolower(text[at - 2]) == 'e' && strchr("+-", text[at - 1])) &&
           at + 1 < length && g_ascii_isalnum(text[at + 1]) && g_ascii_tolower(text[at + 1]) != 'e';
}

/* The parser recurses, so deep nesting would overflow the stack. It also takes much that is not
 * JSON: comments and single quotes, which would hide brackets from this count, and assignments. */
static const char *find_obstacle(const char *text, gsize length)
{
    int depth = 0, objects = 0;
    gboolean quoted = FALSE;
    for (gsize i = 0; i < length; i++) {
        char c = text[i];
        if (quoted && c == '\\') {
            gsize escaped = escape_length(text + i, length - i);
            if (!escaped)
                return i + 1 < length && text[i + 1] == 'u'
                           ? "a \\u escape lacks digits, or is half of a surrogate pair"
                           : "a backslash in a string must be doubled, as in \\\\d";
            i += escaped - 1;
        } else if (c == '"' && depth > 0)
            quoted = !quoted;
        else if (quoted)
            continue;
        else if (c == '\'')
            return "JSON strings take double quotes";
        else if (c == '/' || c == '#')
            return "JSON has no comments";
        else if (depth == 0 && !g_ascii_isspace(c) && (c != '{' || objects++))
            return c == '{' ? "expected one JSON object, and found several"
                            : "expected a JSON object, and nothing round it";
        else if (c == '0' && starts_odd_number(text, i, length))
            return "JSON numbers are decimal, and have no leading zeros";
        else if ((c == ']' || c == '}') && depth > 0)
            depth--;
        else if ((c == '[' || c == '{') && ++depth > JSON_MAX_DEPTH)
            return "JSON nested more than " G_STRINGIFY(JSON_MAX_DEPTH) " deep";
    }
    return NULL;
}

static JsonObject *parse(JsonParser *parser, const char *text, gsize length, GError **error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (length >= 3 && memcmp(text, byte_order_mark, 3) == 0) {
        text += 3;
        length -= 3;
    }
    const char *problem = find_obstacle(text, length);
    g_autoptr(GError) cause = NULL;
    if (!problem && length && !json_parser_load_from_data(parser, text, (gssize)length, &cause)) {
        g_autoptr(GString) message = g_string_new(cause->message);
        g_string_replace(message, "<data>:", "line ", 1);
        g_set_error_literal(error, cause->domain, cause->code, message->str);
        return NULL;
    }
    JsonObject *object = json_input_object(json_parser_get_root(parser));
    if (object)
        return json_object_ref(object);
    g_set_error_literal(error, JSON_PARSER_ERROR, JSON_PARSER_ERROR_INVALID_DATA,
                        problem ? problem : "expected a JSON object");
    return NULL;
}

JsonObject *json_input_parse(const char *text, gsize length, GError **error)
{
    g_autoptr(JsonParser) parser = json_parser_new();
    return parse(parser, text, length, error);
}

typedef struct {
    GHashTable *sizes; /* of each object, after its last member */
    char *repeated;
} Census;

static void on_member(JsonParser *parser, JsonObject *object, const char *name, Census *census)
{
    gpointer size = GUINT_TO_POINTER(json_object_get_size(object));
    if (!census->repeated && g_hash_table_lookup(census->sizes, object) == size)
        census->repeated = g_strdup(name);
    g_hash_table_insert(census->sizes, object, size);
}

static void on_end(JsonParser *parser, JsonObject *object, Census *census)
{
    g_hash_table_remove(census->sizes, object);
}

static const char *find_misencoding(const char *text, gsize length)
{
    if (!g_utf8_validate_len(text, length, NULL))
        return "it is not UTF-8 text; save it as UTF-8";
    /* json-glib would end the string there. */
    return g_strstr_len(text, (gssize)length, "\\u0000") ? "a string holds a NUL character" : NULL;
}

JsonObject *json_input_parse_strictly(const char *text, gsize length, GError **error)
{
    const char *problem = find_misencoding(text, length);
    if (problem) {
        g_set_error_literal(error, JSON_PARSER_ERROR, JSON_PARSER_ERROR_INVALID_DATA, problem);
        return NULL;
    }
    g_autoptr(GHashTable) sizes = g_hash_table_new(NULL, NULL);
    Census census = {sizes};
    g_autoptr(JsonParser) parser = json_parser_new();
    g_signal_connect(parser, "object-member", G_CALLBACK(on_member), &census);
    g_signal_connect(parser, "object-end", G_CALLBACK(on_end), &census);
    g_autoptr(JsonObject) object = parse(parser, text, length, error);
    g_autofree char *repeated = census.repeated;
    if (!object || !repeated)
        return g_steal_pointer(&object);
    g_set_error(error, JSON_PARSER_ERROR, JSON_PARSER_ERROR_INVALID_DATA,
                "the name \"%.80s\" is repeated", repeated);
    return NULL;
}

char *json_input_read(const char *path, gsize limit, gsize *length)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return NULL;
    char *text = g_try_malloc(limit + 1);
    *length = text ? fread(text, 1, limit + 1, file) : 0;
    int cause = text ? errno : ENOMEM;
    if (ferror(file))
        g_clear_pointer(&text, g_free);
    fclose(file);
    errno = cause;
    return text;
}

JsonObject *json_input_object(JsonNode *node)
{
    return node && JSON_NODE_HOLDS_OBJECT(node) ? json_node_get_object(node) : NULL;
}

JsonArray *json_input_array(JsonNode *node)
{
    return node && JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : NULL;
}

const char *json_input_string(JsonNode *node)
{
    return node && json_node_get_value_type(node) == G_TYPE_STRING ? json_node_get_string(node)
                                                                   : NULL;
}

gint64 json_input_count(JsonNode *node)
{
    if (!node || json_node_get_value_type(node) != G_TYPE_INT64)
        return -1;
    return MAX(json_node_get_int(node), -1);
}
