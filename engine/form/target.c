#include "form/target.h"

#include "form/english.h"

#define MAX_ADJECTIVES 2

#define AND "and und et y e en i"
#define OR "or oder ou o of lub albo"

void target_clear(Target *target)
{
    g_clear_pointer(&target->names, g_ptr_array_unref);
    g_free(target->check);
    *target = (Target){0};
}

gboolean target_names(const Target *target, const char *name)
{
    return g_ptr_array_find_with_equal_func(target->names, name, g_str_equal, NULL);
}

static void add_names(Target *target, Mention mention)
{
    for (guint i = 0; thing_at(i); i++) {
        const Thing *thing = thing_at(i);
        if ((thing == mention.thing || thing->traits & mention.traits) &&
            !target_names(target, thing->name))
            g_ptr_array_add(target->names, (gpointer)thing->name);
    }
}

/* 0 for a word that is none. */
static int number_of(const char *word)
{
    static const char *const names[] = {"one", "two",   "three", "four", "five",
                                        "six", "seven", "eight", "nine", "ten"};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_str_equal(word, names[i]))
            return (int)i + 1;
    guint64 number = 0;
    g_ascii_string_to_unsigned(word, 10, 1, G_MAXINT16, &number, NULL);
    return (int)number;
}

/* Takes "no", "at least two", "more than 3" or "fewer than five" off the front. */
static Words take_quantity(Target *target, Words words)
{
    const char *first = word_at(words, 0);
    int third = number_of(word_at(words, 2));
    if (third && word_in(word_at(words, 1), "than least most")) {
        target->negated = word_in(first, "fewer less") || word_in(word_at(words, 1), "most");
        target->least = third + (word_in(first, "more") || word_in(word_at(words, 1), "most"));
        return words_after(words, 3);
    }
    if (word_in(first, "exactly only just") && number_of(word_at(words, 1))) {
        target->least = number_of(words.at[1]);
        target->is_exact = TRUE;
        return words_after(words, 2);
    }
    if (word_in(first, "multiple several")) {
        target->least = 2;
        return words_after(words, 1);
    }
    if (word_in(first, "nobody niemand nadie nikt")) { /* the word also names the thing */
        target->negated = TRUE;
        return words;
    }
    if (words.count == 2 && word_in(first, "no") && word_in(words.at[1], "one")) {
        static char *someone[] = {"someone"};
        target->negated = TRUE;
        return (Words){someone, 1};
    }
    if (number_of(first)) {
        target->least = number_of(first);
        return words_after(words, word_in(word_at(words, 2), "more") ? 3 : 1);
    }
    target->negated =
        word_in(first, "no zero without kein keine geen brak aucun aucune ningun nessun");
    if (!target->negated && word_in(word_last(words), "absent missing gone")) {
        target->negated = TRUE;
        return words_first(words, words.count - 1);
    }
    return words_after(words, target->negated);
}

/* Takes "cat", or "cat or a dog", off the front. */
static Words take_things(Target *target, const Lexicon *lexicon, Words words)
{
    for (;;) {
        Mention mention = lexicon_mention(lexicon, words);
        add_names(target, mention);
        words = words_after(words, mention.length);
        const char *joint = word_at(words, 0);
        Words rest = words_after(words, lexicon_is_filler(lexicon, words, 1) ? 2 : 1);
        Mention next = lexicon_mention(lexicon, rest);
        if (!word_in(joint, AND " " OR) || !next.length || next.narrower || mention.narrower)
            return words;
        target->needs_all |= word_in(joint, AND);
        words = rest;
    }
}

/* Empties `words` if they are only a colour or a side, which need no language model. */
static void take_simple_qualifier(Target *target, Words *words)
{
    gboolean alone = words->count == 1;
    int side = words_find(*words, "left right");
    /* A traffic light's colour is that of its lamp, and its mask is mostly housing. */
    if (alone && word_in(words->at[0], COLOURS) && !target->colour &&
        !target_names(target, "traffic light")) {
        target->colour = g_intern_string(word_in(words->at[0], "grey") ? "gray" : words->at[0]);
        words->count = 0;
    } else if (side >= 0 &&
               (alone || (side == 2 && word_in(words->at[0], "on to at in") &&
                          (words->count == 3 ||
                           (words->count == 4 && word_in(words->at[3], "side half")))))) {
        target->side = word_in(words->at[side], "left") ? SIDE_LEFT : SIDE_RIGHT;
        words->count = 0;
    }
}

/* The language model overlooks "not" and "without", so it is asked the opposite. */
static gboolean take_denial(Words *before, Words *after)
{
    Words *denied = before->count ? before : after;
    if ((before->count && after->count) || denied->count < 2 ||
        !word_in(denied->at[0], "not non without"))
        return FALSE;
    *denied = words_after(*denied, !word_in(denied->at[0], "without"));
    return TRUE;
}

static char *word_check(Words before, const char *noun, Words after, gboolean is_denied)
{
    g_autofree char *adjectives = words_join(before), *rest = words_join(after);
    g_autofree char *phrase = g_strconcat(adjectives, before.count ? " " : "", noun, NULL);
    if (is_denied && word_in(word_at(after, 0), "without"))
        return g_strdup_printf("Does the %s have%s?", phrase, rest + strlen(after.at[0]));
    if (after.count)
        return g_strdup_printf("Is the %s %s?", phrase, rest);
    if (before.count == 1 && (word_in(adjectives, STATES) || english_is_gerund(adjectives) ||
                              english_is_participle(adjectives)))
        return g_strdup_printf("Is the %s %s?", noun, adjectives);
    return g_strdup_printf("Is this %s %s?", strchr("aeiou", *phrase) ? "an" : "a", phrase);
}

/* Where the noun is: the first mention that no other follows at once, as in "dog bowls". */
static int find_head(const Lexicon *lexicon, Words words)
{
    for (int i = 0; i <= MAX_ADJECTIVES && i < words.count; i++) {
        int length = lexicon_mention(lexicon, words_after(words, i)).length;
        if (length && !lexicon_mention(lexicon, words_after(words, i + length)).length)
            return i;
        if (word_in(words.at[i], PREPOSITIONS " " ARTICLES " not"))
            break;
    }
    return -1;
}

static gboolean parse(Target *target, const Lexicon *lexicon, Words words)
{
    words = lexicon_trim(lexicon, take_quantity(target, lexicon_trim(lexicon, words)));
    int head = find_head(lexicon, words);
    if (head < 0)
        return FALSE;
    Mention mention = lexicon_mention(lexicon, words_after(words, head));
    Words before = words_first(words, head);
    Words after = take_things(target, lexicon, words_after(words, head));
    if (!lexicon_is_english(lexicon))
        return !before.count && !after.count;
    if (after.count && !english_follows_noun(after.at[0]) &&
        !word_in(after.at[0], COLOURS " can left right"))
        return FALSE; /* "car doors" */

    while (word_in(word_at(after, 0), "that who which is are there can you do see be seen"))
        after = words_after(after, 1);
    take_simple_qualifier(target, &before);
    take_simple_qualifier(target, &after);
    const char *noun = mention.narrower         ? mention.narrower
                       : target->names->len > 1 ? "object"
                                                : target->names->pdata[0];
    target->must_fail = take_denial(&before, &after);
    if (before.count || after.count || mention.narrower)
        target->check = word_check(before, noun, after, target->must_fail);
    return TRUE;
}

Target target_parse(const Lexicon *lexicon, Words words)
{
    Target target = {g_ptr_array_new(), .least = 1};
    if (!parse(&target, lexicon, words))
        target_clear(&target);
    return target;
}
