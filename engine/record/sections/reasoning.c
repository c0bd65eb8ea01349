#include "record/sections/reasoning.h"

#define KINDS_IN_CAPTION 3

typedef struct {
    const char *name;
    gboolean is_keyword;
    guint count;
} Tally;

/* In the order of each name's best object. */
static GArray *tally_objects(const Study *study)
{
    GArray *tallies = g_array_new(FALSE, FALSE, sizeof(Tally));
    for (guint i = 0; i < study->figures->len; i++) {
        const Figure *figure = study_figure(study, i);
        const char *name = figure->object->name;
        guint at = 0;
        while (at < tallies->len && !g_str_equal(g_array_index(tallies, Tally, at).name, name))
            at++;
        if (at == tallies->len)
            g_array_append_val(tallies, ((Tally){name, figure_is_renamed(figure)}));
        g_array_index(tallies, Tally, at).count++;
    }
    return tallies;
}

static void append_tally(GString *text, const Catalog *catalog, const Tally *tally)
{
    if (tally->is_keyword) { /* the user's own word, whose plural is not known */
        g_autofree char *word = g_strdelimit(g_strdup(tally->name), "|", '/');
        g_string_append_printf(text, "%u × %s", tally->count, word);
    } else {
        catalog_append_count(catalog, text, tally->name, tally->count);
    }
}

static void append_sentence(GString *text, const char *sentence)
{
    g_string_append(text, text->str[text->len - 1] == ' ' ? "" : " ");
    g_string_append_unichar(text, g_unichar_totitle(g_utf8_get_char(sentence)));
    g_string_append_printf(text, "%s.", g_utf8_next_char(sentence));
}

/* "Street: 2 people, a bicycle and a car." Nouns stay in the nominative. */
static void append_inventory(GString *text, const Study *study, const Catalog *catalog,
                             const GArray *tallies)
{
    const GArray *scene = study->record->scene;
    g_autoptr(GString) sentence = g_string_new(NULL);
    const OasisSceneEntry *first = (OasisSceneEntry *)scene->data;
    if (scene->len && g_str_equal(first->key, "setting"))
        g_string_append(sentence, catalog_text(catalog, "scene", first->value));
    guint kinds = MIN(tallies->len, KINDS_IN_CAPTION);
    for (guint i = 0; i < kinds; i++) {
        const char *joint = i == 0 ? ": " : i + 1 < kinds ? ", " : " and ";
        if (sentence->len)
            g_string_append(sentence, catalog_text(catalog, "joint", joint));
        append_tally(sentence, catalog, &g_array_index(tallies, Tally, i));
    }
    append_sentence(text, sentence->len ? sentence->str
                                        : catalog_text(catalog, NULL, "nothing can be made out"));
}

/* "A person is skiing." */
static void append_event(GString *text, const Study *study, const Catalog *catalog)
{
    for (guint i = 0; i < study->record->events->len; i++) {
        const OasisEvent *event = &g_array_index(study->record->events, OasisEvent, i);
        const Figure *actor = study_figure(study, event->actor - 1);
        if (event->target || figure_is_renamed(actor))
            continue;
        g_autoptr(GString) sentence = g_string_new(NULL);
        catalog_append_count(catalog, sentence, actor->thing->name, 1);
        g_string_append_printf(sentence, " %s", catalog_text(catalog, "verb", event->action));
        append_sentence(text, sentence->str);
        return;
    }
}

static void append_evidence(GString *text, const Study *study, const Catalog *catalog,
                            const GArray *tallies)
{
    gsize start = text->len;
    for (guint i = 0; i < tallies->len; i++) {
        g_string_append(text, i ? ", " : "");
        append_tally(text, catalog, &g_array_index(tallies, Tally, i));
    }
    if (study->record->text->len) {
        g_string_append(text, text->len > start ? ", " : "");
        catalog_append_count(catalog, text, "line of text", study->record->text->len);
    }
    if (text->len == start)
        g_string_append(text, catalog_text(catalog, NULL, "no objects, no text"));
}

void reasoning_write(Study *study, const Catalog *catalog, const char *caption)
{
    g_autoptr(GArray) tallies = tally_objects(study);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "lang: %s | ", catalog->language);
    if (caption && *caption) {
        g_string_append(text, caption);
    } else {
        append_inventory(text, study, catalog, tallies);
        append_event(text, study, catalog);
    }
    g_string_append(text, " | ");
    append_evidence(text, study, catalog, tallies);
    study->record->reasoning = g_string_chunk_insert(study->record->strings, text->str);
}
