/* The one table of options, from which every interface takes them. */
#include "record/options.h"

#include "record/spelling.h"
#include "runtime/error.h"

#include <math.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The words that an option takes. */
typedef struct {
    const char *noun;
    const char *const *words;
} Vocabulary;

static const Vocabulary sections = {
    "section", WORDS("scene", "objects", "regions", "text", "relations", "events", "reasoning")};
static const Vocabulary fields = {
    "field", WORDS("bbox", "score", "position", "mask", "point", "description", "count")};
static const Vocabulary mask_formats = {"mask format",
                                        WORDS("largest", "polygons", "merged", "bitmap")};
static const Vocabulary languages = {"language", WORDS("en", "de", "fr", "es", "it", "nl", "pl")};

typedef struct Option Option;

/* Leaves `member` as it was on failure. `items` is NULL for "everything". */
typedef gboolean (*ListSetter)(const Option *option, gpointer member, GStrv items, GError **error);

struct Option {
    OasisOptionSpec spec;
    gsize offset, size;
    const Vocabulary *vocabulary;
    ListSetter set_list;
};

gboolean options_check_word(const char *word, const char *const *known, const char *what,
                            GError **error)
{
    return g_strv_contains(known, word) ||
           FAIL(error, OPTIONS, "unknown %s \"%.80s\"; the nearest is \"%s\"", what, word,
                nearest_word(word, known));
}

static gboolean find_word(const Vocabulary *vocabulary, const char *word, guint *index,
                          GError **error)
{
    for (guint i = 0; vocabulary->words[i]; i++) {
        if (g_ascii_strcasecmp(vocabulary->words[i], word) == 0) {
            *index = i;
            return TRUE;
        }
    }
    if (vocabulary != &languages)
        return options_check_word(word, vocabulary->words, vocabulary->noun, error);
    g_autofree char *all = g_strjoinv(", ", (char **)vocabulary->words);
    return FAIL(error, OPTIONS, "unsupported language: %.80s; there are %s", word, all);
}

static gboolean set_bits(const Option *option, gpointer member, GStrv items, GError **error)
{
    guint bits = items ? 0 : G_MAXUINT, index = 0;
    for (; items && *items; items++) {
        if (!find_word(option->vocabulary, *items, &index, error))
            return FALSE;
        bits |= 1U << index;
    }
    *(guint *)member = bits;
    return TRUE;
}

static gboolean set_words(const Option *option, gpointer member, GStrv items, GError **error)
{
    g_strfreev(*(GStrv *)member);
    *(GStrv *)member = g_strdupv(items);
    return TRUE;
}

static gboolean parse_number(const char *text, double minimum, double maximum, double *number)
{
    char *end = NULL;
    *number = g_ascii_strtod(text, &end);
    return end != text && !*end && *number >= minimum && *number <= maximum;
}

static gboolean set_box(const Option *option, gpointer member, GStrv items, GError **error)
{
    double sides[4] = {0, 0, 1000, 1000};
    gboolean valid = !items || g_strv_length(items) == 4;
    for (int i = 0; items && valid && i < 4; i++)
        valid = parse_number(items[i], 0, 1000, &sides[i]) && sides[i] == floor(sides[i]);
    if (!valid || sides[0] >= sides[2] || sides[1] >= sides[3])
        return FAIL(error, OPTIONS,
                    "%s takes left, top, right and bottom: whole numbers from 0 to 1000 that "
                    "enclose an area",
                    option->spec.name);
    *(OasisBox *)member = (OasisBox){(float)(sides[0] / 1000), (float)(sides[1] / 1000),
                                     (float)(sides[2] / 1000), (float)(sides[3] / 1000)};
    return TRUE;
}

#define OPTION(name, kind, default_text, minimum, maximum, help, ...)                              \
    {{#name, OASIS_OPTION_##kind, default_text, minimum, maximum, help},                           \
     G_STRUCT_OFFSET(OasisOptions, name),                                                          \
     sizeof((OasisOptions){}.name),                                                                \
     __VA_ARGS__}

static const Option table[] = {
    OPTION(sections, LIST, NULL, 0, 0,
           "What to compute: scene, objects, regions, text, relations, events, reasoning",
           &sections, set_bits),
    OPTION(fields, LIST, NULL, 0, 0,
           "What each entry holds: bbox, score, position, mask, description, count and, not by "
           "default, point",
           &fields, set_bits),
    OPTION(masks, BOOLEAN, "true", 0, 0, "False leaves masks out, and saves their time", NULL),
    OPTION(mask_format, STRING, "largest", 0, 0,
           "How a mask is written: largest, polygons, merged or bitmap", &mask_formats),
    OPTION(mask_threshold, NUMBER, "0.5", 0, 1, "The chance from which a pixel is part of a mask",
           NULL),
    OPTION(mask_tolerance, NUMBER, "1.5", 0, 1000,
           "How far an outline may stray from its mask, in source pixels", NULL),
    OPTION(reasoning, BOOLEAN, "true", 0, 0, "False leaves reasoning out, and saves its time",
           NULL),
    OPTION(language, STRING, "en", 0, 0, "The language of the record: en, de, fr, es, it, nl or pl",
           &languages),
    OPTION(conf, NUMBER, "0.3", 0, 1, "The lowest score at which an object is kept", NULL),
    OPTION(max_objects, INTEGER, "64", 0, 1000, "Keep at most this many objects, the best", NULL),
    OPTION(nms, BOOLEAN, "false", 0, 0, "Drop an object that overlaps a better one of its name",
           NULL),
    OPTION(iou, NUMBER, "0.7", 0, 1, "The overlap above which nms drops an object", NULL),
    OPTION(agnostic_nms, BOOLEAN, "false", 0, 0,
           "Drop an object that overlaps a better one of any name", NULL),
    OPTION(classes, LIST, NULL, 0, 0, "Keep only objects with these names", NULL, set_words),
    OPTION(size, INTEGER, "640", 128, 1333,
           "The detector's working size; larger is slower, and finds smaller things", NULL),
    OPTION(roi, LIST, NULL, 0, 0, "Look only within left,top,right,bottom, from 0 to 1000", NULL,
           set_box),
    OPTION(text_conf, NUMBER, "0.3", 0, 1, "The lowest score at which a line of text is kept",
           NULL),
    OPTION(max_text_lines, INTEGER, "32", 0, 1000, "Keep at most this many lines of text, the best",
           NULL),
    OPTION(keywords, LIST, NULL, 0, 0, "Words to look for, as names, regions and text", NULL,
           set_words),
    OPTION(max_tokens, INTEGER, "32", 0, 256, "The most tokens that the caption may take", NULL),
    OPTION(keyword_bias, NUMBER, "50", 0, 100, "How strongly keywords are preferred", NULL),
};

const OasisOptionSpec *oasis_option_spec(guint index)
{
    return index < G_N_ELEMENTS(table) ? &table[index].spec : NULL;
}

const OasisOptionSpec *options_find(const char *name, GError **error)
{
    g_autofree char *key = g_strdelimit(g_strdup(name), "-", '_');
    const char *names[G_N_ELEMENTS(table) + 1] = {NULL};
    for (guint i = 0; i < G_N_ELEMENTS(table); i++) {
        names[i] = table[i].spec.name;
        if (strcmp(key, names[i]) == 0)
            return &table[i].spec;
    }
    options_check_word(name, names, "option", error);
    return NULL;
}

gboolean options_set_list(OasisOptions *options, const OasisOptionSpec *spec,
                          const char *const *items, GError **error)
{
    const Option *option = (const Option *)spec;
    guint length = items ? g_strv_length((char **)items) : 0;
    if (length > MAX_LIST_LENGTH)
        return FAIL(error, OPTIONS, "%s has more than %d items", spec->name, MAX_LIST_LENGTH);

    for (guint i = 0; i < length; i++)
        if (strlen(items[i]) > MAX_ITEM_SIZE || !g_utf8_validate(items[i], -1, NULL))
            return FAIL(error, OPTIONS, "item %u of %s is not UTF-8 text of at most %d bytes",
                        i + 1, spec->name, MAX_ITEM_SIZE);

    g_auto(GStrv) clean = items ? g_new0(char *, length + 1) : NULL;
    for (guint i = 0, kept = 0; i < length; i++) {
        g_autofree char *item = g_strstrip(g_utf8_strdown(items[i], -1));
        if (*item)
            clean[kept++] = g_steal_pointer(&item);
    }
    return option->set_list(option, G_STRUCT_MEMBER_P(options, option->offset), clean, error);
}

static gboolean set_scalar(const Option *option, gpointer member, const char *text, GError **error)
{
    const OasisOptionSpec *spec = &option->spec;
    if (spec->kind == OASIS_OPTION_STRING)
        return find_word(option->vocabulary, text, member, error);

    if (spec->kind == OASIS_OPTION_BOOLEAN) {
        g_autofree char *word = g_ascii_strdown(text, -1);
        gboolean yes = g_strv_contains(WORDS("true", "yes", "1"), word);
        if (!yes && !g_strv_contains(WORDS("false", "no", "0"), word))
            return FAIL(error, OPTIONS, "%s is true or false, not \"%.80s\"", spec->name, text);
        *(gboolean *)member = yes;
        return TRUE;
    }

    gboolean whole = spec->kind == OASIS_OPTION_INTEGER;
    double number = 0;
    if (!parse_number(text, spec->minimum, spec->maximum, &number) ||
        (whole && number != floor(number)))
        return FAIL(error, OPTIONS, "%s is a %snumber from %g to %g, not \"%.80s\"", spec->name,
                    whole ? "whole " : "", spec->minimum, spec->maximum, text);
    if (whole)
        *(int *)member = (int)number;
    else
        *(double *)member = number;
    return TRUE;
}

gboolean oasis_options_set(OasisOptions *options, const char *name, const char *text,
                           GError **error)
{
    g_return_val_if_fail(options && name, FALSE);
    const Option *option = (const Option *)options_find(name, error);
    if (!option)
        return FALSE;
    text = text ? text : option->spec.default_text;
    if (option->spec.kind == OASIS_OPTION_LIST) {
        g_auto(GStrv) items = text ? g_strsplit(text, ",", MAX_LIST_LENGTH + 1) : NULL;
        return options_set_list(options, &option->spec, (const char *const *)items, error);
    }
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    return set_scalar(option, G_STRUCT_MEMBER_P(options, option->offset), trimmed, error);
}

guint options_sections(const OasisOptions *options)
{
    return options->sections & ~(guint)(options->reasoning ? 0 : SECTION_REASONING);
}

const char *options_language(const OasisOptions *options)
{
    return languages.words[options->language];
}

guint options_fields(const OasisOptions *options)
{
    if (options->fields == G_MAXUINT)
        return ~(guint)(options->masks ? FIELD_POINT : FIELDS_FROM_MASKS);
    return options->fields & ~(guint)(options->masks ? 0 : FIELD_MASK);
}

OasisOptions *options_new_default(void)
{
    OasisOptions *options = g_new0(OasisOptions, 1);
    for (guint i = 0; i < G_N_ELEMENTS(table); i++)
        oasis_options_set(options, table[i].spec.name, NULL, NULL);
    return options;
}

gboolean options_equal(const OasisOptions *a, const OasisOptions *b)
{
    for (const Option *option = table; option < table + G_N_ELEMENTS(table); option++) {
        gconstpointer first = G_STRUCT_MEMBER_P(a, option->offset);
        gconstpointer second = G_STRUCT_MEMBER_P(b, option->offset);
        if (option->set_list == set_words ? !words_equal(*(GStrv *)first, *(GStrv *)second)
                                          : memcmp(first, second, option->size) != 0)
            return FALSE;
    }
    return TRUE;
}

OasisOptions *oasis_options_copy(const OasisOptions *options)
{
    if (!options)
        return options_new_default();
    OasisOptions *copy = g_memdup2(options, sizeof *options);
    for (guint i = 0; i < G_N_ELEMENTS(table); i++) {
        GStrv *words = G_STRUCT_MEMBER_P(copy, table[i].offset);
        if (table[i].set_list == set_words)
            *words = g_strdupv(*words);
    }
    return copy;
}

void oasis_options_free(OasisOptions *options)
{
    for (guint i = 0; options && i < G_N_ELEMENTS(table); i++)
        if (table[i].set_list == set_words)
            g_strfreev(G_STRUCT_MEMBER(GStrv, options, table[i].offset));
    g_free(options);
}
