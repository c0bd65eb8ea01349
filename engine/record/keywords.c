#include "record/keywords.h"

#include "record/languages/catalog.h"
#include "record/sections/regions.h"

#include <math.h>

/* The model leans to yes. These are the log odds that it must pass at a keyword_bias of 0 and of
 * 100, chosen on the dev split. */
#define STRICT_ODDS 5.5f
#define LENIENT_ODDS 3.f

#define SURE_OF_KIND 0.5f
#define MAX_CANDIDATES 3

typedef struct {
    const char *word; /* lives as the record does */
    const Verdict *verdict;
    Figure *figure; /* which may be such a thing; or NULL */
} Inquiry;

static gboolean translates(const Catalog *catalog, const char *context, const char *name,
                           const char *word)
{
    g_autofree char *lower = g_utf8_strdown(catalog_text(catalog, context, name), -1);
    return g_str_equal(lower, word) || g_str_equal(name, word);
}

static const Thing *known_thing(const Catalog *catalog, const char *word)
{
    for (guint i = 0; thing_at(i); i++)
        if (translates(catalog, "name", thing_at(i)->name, word))
            return thing_at(i);
    return thing_called(word);
}

/* The scenery head judges these better than asking does. */
static gboolean is_scenery(const Catalog *catalog, const char *word)
{
    g_autofree char *plural = g_strconcat(word, "s", NULL);
    for (SceneryTrait trait = 0; trait < N_SCENERY; trait++) {
        const char *name = region_name(trait);
        if (name && (translates(catalog, "scene", name, word) || g_str_equal(name, plural)))
            return TRUE;
    }
    return FALSE;
}

/* Either array may be NULL. `unknown` gets words in lower case, each once, and owns them. */
static void sort_keywords(const OasisOptions *options, GPtrArray *known, GPtrArray *unknown)
{
    Catalog catalog = catalog_open(options_language(options));
    for (GStrv keyword = options->keywords; keyword && *keyword; keyword++) {
        g_autofree char *word = g_strstrip(g_utf8_strdown(*keyword, -1));
        const Thing *thing = known_thing(&catalog, word);
        if (thing && known)
            g_ptr_array_add(known, (gpointer)thing->name);
        if (!thing && unknown && *word && !is_scenery(&catalog, word) &&
            !g_ptr_array_find_with_equal_func(unknown, word, g_str_equal, NULL))
            g_ptr_array_add(unknown, g_steal_pointer(&word));
    }
}

GPtrArray *keywords_known_names(const OasisOptions *options)
{
    GPtrArray *names = g_ptr_array_new();
    sort_keywords(options, names, NULL);
    g_ptr_array_add(names, NULL);
    return names;
}

static GPtrArray *unknown_words(const OasisOptions *options)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    if (options->keyword_bias > 0)
        sort_keywords(options, NULL, words);
    return words;
}

gboolean keywords_need_asking(const OasisOptions *options)
{
    g_autoptr(GPtrArray) words = unknown_words(options);
    return words->len > 0;
}

GArray *keywords_ask(const Study *study, Interview *interview)
{
    static const Choice yes_or_no[] = {{"Yes", "yes"}, {"No"}, {0}};
    GArray *inquiries = g_array_new(FALSE, FALSE, sizeof(Inquiry));
    if (!(study->record->sections & (SECTION_OBJECTS | SECTION_REGIONS)))
        return inquiries;
    g_autoptr(GPtrArray) words = unknown_words(study->options);
    for (guint i = 0; i < words->len; i++) {
        const char *word = g_string_chunk_insert(study->record->strings, words->pdata[i]);
        g_autofree char *question = g_strdup_printf("Is there a %s in the image?", word);
        Inquiry inquiry = {word, interview_ask(interview, question, "", yes_or_no)};
        g_array_append_val(inquiries, inquiry);
    }
    return inquiries;
}

static gboolean was_seen(const Study *study, const Inquiry *inquiry)
{
    float bias = (float)study->options->keyword_bias / 100;
    float odds = STRICT_ODDS + bias * (LENIENT_ODDS - STRICT_ODDS);
    return verdict_if(inquiry->verdict, 1 / (1 + expf(-odds))) != NULL;
}

static void ask_kinds(const Study *study, const char *word, Interview *interview, GArray *inquiries)
{
    for (guint i = 0, asked = 0; i < study->figures->len && asked < MAX_CANDIDATES; i++) {
        Figure *figure = study_figure(study, i);
        if (!study_singles_out(study, figure))
            continue;
        const char *name = figure->thing->name;
        g_autofree char *question = g_strdup_printf("What kind of %s is it?", name);
        g_autofree char *opening = g_strdup_printf("The %s is a", name);
        const Choice kinds[] = {{word, word}, {name}, {0}};
        Inquiry inquiry = {word, interview_ask(interview, question, opening, kinds), figure};
        g_array_append_val(inquiries, inquiry);
        asked++;
    }
}

static Figure *best_fit(const GArray *inquiries, const char *word)
{
    Figure *best = NULL;
    float sure = SURE_OF_KIND;
    for (guint i = 0; i < inquiries->len; i++) {
        const Inquiry *inquiry = &g_array_index(inquiries, Inquiry, i);
        if (inquiry->word == word && verdict_if(inquiry->verdict, sure) &&
            !figure_is_renamed(inquiry->figure)) {
            best = inquiry->figure;
            sure = inquiry->verdict->probability;
        }
    }
    return best;
}

gboolean keywords_conclude(Study *study, const GArray *questions, Vlm *vlm, const Compute *compute,
                           GError **error)
{
    const Inquiry *presence = (Inquiry *)questions->data;
    g_autoptr(Interview) interview = interview_new();
    g_autoptr(GArray) kinds = g_array_new(FALSE, FALSE, sizeof(Inquiry));
    for (guint i = 0; i < questions->len; i++)
        if (was_seen(study, &presence[i]))
            ask_kinds(study, presence[i].word, interview, kinds);
    if (!interview_run(interview, vlm, compute, error))
        return FALSE;

    for (guint i = 0; i < questions->len; i++) {
        if (!was_seen(study, &presence[i]))
            continue;
        Figure *figure = best_fit(kinds, presence[i].word);
        if (figure)
            figure->object->name = presence[i].word;
        else
            regions_add(study, presence[i].word, NULL);
    }
    return TRUE;
}
