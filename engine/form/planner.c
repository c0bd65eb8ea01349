#include "form/planner.h"

#include "form/by-language.h"
#include "form/english.h"
#include "form/wording.h"
#include "ops/box.h"
#include "record/sections/regions.h"

#define YES "yes true present ja oui si tak"
#define NO "no false absent nein non nee nie"
#define NONE                                                                                       \
    "none other nothing neither unknown unclear keine keins nichts andere aucun rien autre "       \
    "ninguno nada otro nessuno niente altro geen niets anders brak inne"
#define PLATES                                                                                     \
    "plate plates numberplate registration anpr alpr kennzeichen nummernschild plaque "            \
    "immatriculation matricula placa targa kenteken nummerplaat rejestracja rejestracyjny "        \
    "rejestracyjna"
#define TIMES "time date clock timestamp zeit uhrzeit datum heure hora fecha ora data tijd czas"
#define READINGS "number limit price reading display code sign written"

typedef struct {
    const Lexicon *own, *english;
    FormField *field;
    Plan *plan;
    const char *text; /* the description, or else the name */
    Words words;
} Planner;

static Target find_target(const Planner *planner, Words words)
{
    Target target = target_parse(planner->own, words);
    if (target.names || planner->own == planner->english)
        return target;
    return target_parse(planner->english, words);
}

static Leaning leaning_of(const char *word)
{
    if (word_in(word, "outdoors outdoor outside indoors indoor inside"))
        return (Leaning){SCENERY_OUTDOORS, *word == 'o' ? 1 : -1};
    if (word_in(word, "night nighttime day daytime daylight"))
        return (Leaning){SCENERY_NIGHT, *word == 'n' ? 1 : -1};
    for (SceneryTrait trait = 0; trait < N_SCENERY; trait++)
        if (!g_strcmp0(region_name(trait), word))
            return (Leaning){trait, 1};
    return (Leaning){0};
}

static gboolean require_english(const Planner *planner, GError **error)
{
    if (planner->own == planner->english ||
        (planner->field->description && !lexicon_recognises(planner->own, planner->words)))
        return TRUE;
    return field_refuse(planner->field, error,
                        "an open question needs a description in English, whatever the language");
}

static gboolean use_scenery(const Planner *planner, Leaning leaning, GError **error)
{
    Plan *plan = planner->plan;
    plan->route = ROUTE_SCENERY;
    plan->leaning = leaning;
    if (leaning.trait == SCENERY_NIGHT)
        plan->setting = (Leaning){SCENERY_OUTDOORS, 1};
    return require_english(planner, error);
}

/* Sets the question, and what must be in sight for it to have an answer. */
static gboolean use_wording(const Planner *planner, const Wording *wording, GError **error)
{
    Plan *plan = planner->plan;
    plan->question = g_strdup(wording->question);
    const char *topic = wording->topic ? wording->topic : "";
    if (word_in(topic, "weather sky room")) {
        plan->setting = (Leaning){SCENERY_OUTDOORS, word_in(topic, "room") ? -1 : 1};
    } else if (wording->subject) {
        g_autofree char *question = wording_ask_for(wording->subject);
        queries_add_yes_or_no(plan->subject, question, "");
    }
    return require_english(planner, error);
}

static gboolean use_detector(const Planner *planner, GError **error)
{
    const char *check = planner->plan->target.check;
    if (check)
        language_word_yes_or_no(planner->plan->checks, check);
    return !check || require_english(planner, error);
}

static gboolean plan_open_boolean(const Planner *planner, const char *text, Words words,
                                  GError **error)
{
    Plan *plan = planner->plan;
    g_auto(Wording) wording = wording_of_boolean(text, words);
    if (wording.subject || plan->target.negated)
        target_clear(&plan->target);

    Words core = lexicon_trim(planner->english, words);
    Leaning leaning = core.count == 1 ? leaning_of(core.at[0]) : (Leaning){0};
    if (leaning.sign)
        return use_scenery(planner, leaning, error);
    plan->route = ROUTE_LANGUAGE;
    language_word_yes_or_no(plan->queries, wording.question);
    return use_wording(planner, &wording, error);
}

static gboolean plan_boolean(const Planner *planner, GError **error)
{
    Plan *plan = planner->plan;
    Target *target = &plan->target;
    Words words = wording_condition(planner->text, planner->words);
    plan->is_yes_or_no = TRUE;
    *target = find_target(planner, words);
    g_auto(Wording) wording = wording_of_boolean(planner->text, words);

    /* One look at the whole picture will do for a check, unless things must be told apart. */
    gboolean needs_each = target->must_fail || target->least > 1 || target->is_exact;
    if (target->names && !target->needs_all &&
        (target_is_plain(target) || (!wording.subject && (!target->check || needs_each))))
        return use_detector(planner, error);

    g_autofree char *opposite = wording_affirm(planner->text, words);
    if (!opposite)
        return plan_open_boolean(planner, planner->text, words, error);
    g_auto(GStrv) split = words_split(opposite);
    guint yes = plan->yes;
    plan->yes = plan->no;
    plan->no = yes;
    plan->is_inverted = TRUE;
    target_clear(target);
    return plan_open_boolean(planner, opposite, words_all(split), error);
}

static void add_alternative(const Planner *planner, const char *label)
{
    g_auto(GStrv) split = words_split(label);
    Words words = words_all(split);
    Alternative alternative = {words.count ? lexicon_english(planner->own, words) : g_strdup(label),
                               words.count == 1 && word_in(words.at[0], NONE),
                               find_target(planner, words)};
    if (!alternative.target.names) { /* "stop", in the field "sign" */
        g_autofree char *compound = g_strconcat(label, " ", word_last(planner->words), NULL);
        g_auto(GStrv) longer = words_split(compound);
        Words all = words_all(longer);
        if (lexicon_mention(planner->english, all).length == all.count)
            alternative.target = target_parse(planner->english, all);
    }
    if (strpbrk(label, "0123456789+#%")) { /* "1.5" and "A+" need their punctuation */
        g_free(alternative.words);
        alternative.words = g_strdelimit(g_strdup(label), "_", ' ');
    }
    g_array_append_val(planner->plan->alternatives, alternative);
}

/* "animal" and "Which of these is there?" do. "What is the man holding?" does not. */
static gboolean only_asks_which(const Lexicon *lexicon, Words words)
{
    int others = 0;
    for (int i = 0; i < words.count; i++) {
        const char *word = words.at[i];
        if (lexicon_is_filler(lexicon, words, i) ||
            word_in(word, "kind type sort object thing one"))
            continue;
        if (lexicon_mention(lexicon, words_after(words, i)).thing || english_follows_noun(word) ||
            g_str_has_suffix(word, "est") || word_in(word, COLOURS " left right colour color"))
            return FALSE;
        others++;
    }
    return others <= 1;
}

/* Whether every real choice is a different thing that the detector knows. */
static gboolean are_all_things(const Plan *plan)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < plan->alternatives->len; i++) {
        const Target *target = &plan_alternative(plan, i)->target;
        if (plan_alternative(plan, i)->is_none)
            continue;
        if (!target_is_plain(target) || target->negated || target->least > 1)
            return FALSE;
        for (guint n = 0; n < target->names->len; n++)
            if (!g_hash_table_add(names, target->names->pdata[n]))
                return FALSE;
    }
    return TRUE;
}

static guint next_real_choice(const Plan *plan, guint from)
{
    while (plan_alternative(plan, from)->is_none)
        from++;
    return from;
}

/* Two real choices may amount to a boolean. */
static gboolean plan_pair(const Planner *planner, gboolean *planned, GError **error)
{
    Plan *plan = planner->plan;
    guint early = next_real_choice(plan, 0), late = next_real_choice(plan, early + 1);
    gboolean no_is_first = word_in(plan_alternative(plan, early)->words, NO);
    plan->yes = no_is_first ? late : early;
    plan->no = no_is_first ? early : late;
    const char *yes = plan_alternative(plan, plan->yes)->words;
    const char *no = plan_alternative(plan, plan->no)->words;
    Leaning one = leaning_of(yes), other = leaning_of(no);
    *planned = TRUE;
    if (word_in(yes, YES) && word_in(no, NO))
        return plan_boolean(planner, error);
    plan->is_yes_or_no = *planned = one.trait == other.trait && one.sign * other.sign < 0;
    return !*planned || use_scenery(planner, one, error);
}

static gboolean plan_choice(const Planner *planner, GError **error)
{
    Plan *plan = planner->plan;
    guint real = 0, states = 0, count = planner->field->choices->len;
    for (guint i = 0; i < count; i++) {
        add_alternative(planner, field_choice(planner->field, i)->label);
        real += !plan_alternative(plan, i)->is_none;
        states += word_in(plan_alternative(plan, i)->words, STATES);
    }
    if (!real)
        return field_refuse(planner->field, error, "every choice means \"none\"");
    gboolean planned = FALSE;
    if (real == 2 && !plan_pair(planner, &planned, error))
        return FALSE;
    if (planned || (are_all_things(plan) && (only_asks_which(planner->own, planner->words) ||
                                             only_asks_which(planner->english, planner->words))))
        return TRUE;

    plan->route = ROUTE_LANGUAGE;
    plan->is_exhaustive = states >= 2 && states == real;
    g_auto(Wording) wording = wording_of_choice(planner->text, planner->words, plan->is_exhaustive);
    g_auto(GStrv) subject = words_split(wording.subject ? wording.subject : "");
    plan->target = target_parse(planner->english, words_all(subject));
    language_word_choice(plan, wording.question, wording.opening);
    return use_wording(planner, &wording, error);
}

static gboolean plan_text(const Planner *planner, GError **error)
{
    Plan *plan = planner->plan;
    g_auto(GStrv) name = words_split(planner->field->name);
    Words words = planner->words, core = lexicon_trim(planner->english, words);
    plan->route = ROUTE_READER;
    plan->wants_time = words_find(words, TIMES) >= 0;
    if (words_find(words, PLATES) >= 0 || words_find(words_all(name), PLATES) >= 0) {
        plan->line_choice = READ_PLATE;
        return TRUE;
    }
    gboolean is_any = core.count <= 1 && word_in(word_last(core), "text texte texto testo tekst "
                                                                  "written say words writing");
    if (planner->field->pattern || is_any)
        return TRUE;
    plan->line_choice = READ_ASKED;
    g_auto(Wording) wording = wording_of_text(planner->text, words);
    return use_wording(planner, &wording, error);
}

static gboolean plan_count(const Planner *planner, GError **error)
{
    Plan *plan = planner->plan;
    Target *target = &plan->target;
    *target = find_target(planner, planner->words);
    if (target->names && target->least == 1 && !target->negated)
        return use_detector(planner, error);
    target_clear(target);
    gboolean counts = wording_counts(planner->words);
    if (!counts && words_find(planner->words, READINGS) >= 0)
        return plan_text(planner, error);

    plan->route = ROUTE_LANGUAGE;
    plan->is_exhaustive = !counts;
    g_auto(Wording) wording = counts ? wording_of_count(planner->text, planner->words)
                                     : wording_of_choice(planner->text, planner->words, FALSE);
    language_word_number(planner->field, wording.question);
    return use_wording(planner, &wording, error);
}

static gboolean plan_field(FormField *field, const Lexicon *own, const Lexicon *english,
                           GError **error)
{
    Plan *plan = &field->plan;
    *plan = (Plan){.no = 1,
                   .alternatives = g_array_new(FALSE, FALSE, sizeof(Alternative)),
                   .queries = queries_new(),
                   .checks = queries_new(),
                   .subject = queries_new()};
    const char *text = field->description ? field->description : field->name;
    g_auto(GStrv) split = words_split(text);
    Planner planner = {own, english, field, plan, text, words_all(split)};
    if (field->kind == OASIS_ANSWER_BOX) {
        plan->route = ROUTE_BOX;
        field->zone = box_area(field->zone) > 0 ? field->zone : field->of->zone;
        return TRUE;
    }
    if (!planner.words.count)
        return field_refuse(field, error, "it has no words to ask; give it a description");
    if (field->kind == OASIS_ANSWER_CHOICE)
        return plan_choice(&planner, error);
    if (field->kind == OASIS_ANSWER_COUNT)
        return plan_count(&planner, error);
    return (field->kind == OASIS_ANSWER_TEXT ? plan_text : plan_boolean)(&planner, error);
}

static guint answers_in(const GPtrArray *queries)
{
    guint count = 0;
    for (guint i = 0; i < queries->len; i++)
        count += ((const Query *)queries->pdata[i])->answers->len;
    return count;
}

gboolean form_plan(OasisForm *form, const char *language, GError **error)
{
    g_autoptr(Lexicon) english = lexicon_new("en");
    g_autoptr(Lexicon) other = g_str_equal(language, "en") ? NULL : lexicon_new(language);
    guint choices = 0, answers = 0;
    for (guint i = 0; i < form->fields->len; i++) {
        FormField *field = form->fields->pdata[i];
        if ((choices += field->choices->len) > MAX_ALL_CHOICES)
            return field_refuse(field, error, "with it the form has more than %d choices",
                                MAX_ALL_CHOICES);
        if (!plan_field(field, other ? other : english, english, error))
            return FALSE;
        if ((answers += answers_in(field->plan.queries)) > MAX_ALL_ANSWERS)
            return field_refuse(field, error,
                                "with it the language model has more than %d answers to weigh",
                                MAX_ALL_ANSWERS);
    }
    return calibration_load(&form->calibration, error);
}

static guint target_needs(const Target *target)
{
    return target->names ? 1U << (target->colour ? NEED_COLOURS : NEED_SIGHTINGS) : 0;
}

static guint box_needs(const Plan *choice)
{
    guint needs = 0;
    for (guint i = 0; i < choice->alternatives->len; i++) {
        const Target *target = plan_box_target(choice, i);
        if (!plan_alternative(choice, i)->is_none)
            needs |= target ? target_needs(target) : 1U << NEED_LINES;
    }
    return needs;
}

guint field_needs(const FormField *field)
{
    const Plan *plan = &field->plan;
    if (plan->route == ROUTE_BOX)
        return box_needs(&field->of->plan);
    gboolean looks = plan->route == ROUTE_SCENERY || plan->question || plan->checks->len;
    guint needs = (looks ? 1U << NEED_SIGHT : 0) | (plan->route == ROUTE_READER) << NEED_LINES;
    if (field->kind == OASIS_ANSWER_CHOICE && !plan->is_yes_or_no)
        return plan->route == ROUTE_DETECTOR ? 1U << NEED_SIGHTINGS : needs;
    return needs | target_needs(&plan->target);
}

guint form_needs(const OasisForm *form)
{
    guint needs = 0;
    for (guint i = 0; i < form->fields->len; i++)
        needs |= field_needs(form->fields->pdata[i]);
    return needs;
}
