#pragma once

#include <oasis/oasis.h>

#define MAX_LIST_LENGTH 1000
#define MAX_ITEM_SIZE 200

/* Bits, in the order of their names in options.c. */
typedef enum {
    SECTION_SCENE = 1 << 0,
    SECTION_OBJECTS = 1 << 1,
    SECTION_REGIONS = 1 << 2,
    SECTION_TEXT = 1 << 3,
    SECTION_RELATIONS = 1 << 4,
    SECTION_EVENTS = 1 << 5,
    SECTION_REASONING = 1 << 6,
} Section;
#define SECTIONS_OF_ACTIONS (SECTION_RELATIONS | SECTION_EVENTS | SECTION_REASONING)

typedef enum {
    FIELD_BBOX = 1 << 0,
    FIELD_SCORE = 1 << 1,
    FIELD_POSITION = 1 << 2,
    FIELD_MASK = 1 << 3,
    FIELD_POINT = 1 << 4,
    FIELD_DESCRIPTION = 1 << 5,
} Field;
#define FIELDS_FROM_MASKS (FIELD_MASK | FIELD_POINT | FIELD_DESCRIPTION)

typedef enum {
    MASK_LARGEST,
    MASK_POLYGONS,
    MASK_MERGED,
    MASK_BITMAP
} MaskFormat;

struct OasisOptions {
    guint sections, fields, language;
    gboolean masks, reasoning;
    guint mask_format;
    double mask_threshold, mask_tolerance;
    double conf;
    int max_objects;
    gboolean nms, agnostic_nms;
    double iou;
    GStrv classes; /* NULL for all */
    int size;
    OasisBox roi;
    double text_conf, keyword_bias;
    int max_text_lines, max_tokens;
    GStrv keywords;
};

OasisOptions *options_new_default(void);

/* Either may be NULL. */
static inline gboolean words_equal(GStrv a, GStrv b)
{
    return a && b ? g_strv_equal((const char *const *)a, (const char *const *)b) : a == b;
}

gboolean options_equal(const OasisOptions *a, const OasisOptions *b);

/* `sections`, with `reasoning` applied. */
guint options_sections(const OasisOptions *options);

/* Its two letters. */
const char *options_language(const OasisOptions *options);

static inline gboolean options_in_english(const OasisOptions *options)
{
    return options->language == 0;
}

static inline gboolean options_want_class(const OasisOptions *options, const char *name)
{
    return !options->classes || g_strv_contains((const char *const *)options->classes, name);
}

/* `fields`, with its default worked out and `masks` applied. */
guint options_fields(const OasisOptions *options);

/* `name` may have hyphens for underscores. */
const OasisOptionSpec *options_find(const char *name, GError **error);

/* Sets a list from its items, which end with NULL. */
gboolean options_set_list(OasisOptions *options, const OasisOptionSpec *spec,
                          const char *const *items, GError **error);

/* Fails unless `word` is one of `known`, naming the nearest. `what` is, say, "class". */
gboolean options_check_word(const char *word, const char *const *known, const char *what,
                            GError **error);
