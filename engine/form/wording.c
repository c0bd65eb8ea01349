#include "form/wording.h"

#include "form/english.h"

#define LONGEST_OPENING 100

#define ATTRIBUTES                                                                                 \
    "colour color colours colors state status type kind sort material shape position name size "   \
    "brand make model condition contents load level text"

/* Nobody can point at these. */
#define ABSTRACT                                                                                   \
    ATTRIBUTES " " PICTURES " weather time day season location setting place environment area "    \
               "activity action posture pose mood background foreground surface ground landscape " \
               "lighting light occasion event city country style direction situation category "    \
               "subject class label answer result value age speed distance temperature "           \
               "visibility traffic"

#define WEATHER_AND_TIME                                                                           \
    "night day dark bright sunny cloudy foggy rainy snowy windy overcast indoors outdoors inside " \
    "outside daytime nighttime daylight winter summer spring autumn blurry safe"

#define MASS_NOUNS "snow water smoke fire fog rain ice food litter rubbish trash graffiti traffic"

void wording_clear(Wording *wording)
{
    g_free(wording->question);
    g_free(wording->opening);
    g_free(wording->subject);
    g_free(wording->topic);
}

static char *filled(const char *start, Words words, const char *end)
{
    g_autofree char *middle = words_join(words);
    return g_strconcat(start, middle, end, NULL);
}

static gboolean is_sentence(const char *text, Words words)
{
    const char *first = word_at(words, 0);
    if (word_in(first, "what which where who how why when does do did can"))
        return words.count > 1;
    return word_in(first, "is are was were has have")
               ? strchr(text, '?') ||
                     word_in(word_at(words, 1), ARTICLES " there it he she they anyone someone "
                                                         "anybody somebody everyone")
               : strchr(text, '?') && words.count > 3;
}

/* A name has underscores or humps in place of spaces. */
static char *as_sentence(const char *text, Words words)
{
    g_autofree char *plain = strchr(text, ' ') ? g_strstrip(g_strdup(text)) : words_join(words);
    plain[0] = g_ascii_toupper(plain[0]);
    return g_strconcat(plain, strchr(plain, '?') || g_str_has_suffix(plain, ".") ? "" : "?", NULL);
}

static Words without_article(Words words)
{
    return words_after(words, word_in(word_at(words, 0), ARTICLES));
}

static Words leading_noun(Words words)
{
    int length = 1;
    while (length < words.count && !english_follows_noun(words.at[length]))
        length++;
    return words_first(words, length);
}

static void set_subject(Wording *wording, Words noun)
{
    while (noun.count > 1 && word_in(word_last(noun), ATTRIBUTES " s"))
        noun.count--;
    if (!noun.count)
        return;
    wording->topic = g_strdup(word_last(noun));
    gboolean is_abstract =
        (word_in(word_last(noun), ABSTRACT) && !word_in(word_last(noun), "light frame camera")) ||
        (noun.count == 1 && (english_is_gerund(noun.at[0]) || english_is_participle(noun.at[0])));
    wording->subject = is_abstract ? NULL : words_join(noun);
}

/* In "car colour" and "colour of the car" alike. */
static Words noun_of_phrase(Words words)
{
    Words noun = leading_noun(without_article(words));
    Words rest = words_after(without_article(words), noun.count);
    return word_in(word_last(noun), ATTRIBUTES) && word_in(word_at(rest, 0), "of on")
               ? leading_noun(without_article(words_after(rest, 1)))
               : noun;
}

static void find_subject(Wording *wording, Words words)
{
    if (words_find(words_first(words, 3), "he she") > 0) {
        wording->subject = g_strdup("person");
        return;
    }
    int article = words_find(words, "the their his her");
    gboolean asks_what = word_in(word_at(words, 0), "what which");
    if (word_in(word_at(words, article - 1), "is are was were does do has have s") ||
        (asks_what && word_in(word_at(words, article - 1), "on of"))) {
        Words rest = words_after(words, article + 1), noun = noun_of_phrase(rest);
        /* In "Is the sink filthy?" the last word is what is asked. */
        if (article == 1 && noun.count == rest.count && noun.count > 1)
            noun.count--;
        set_subject(wording, noun);
    } else if (asks_what &&
               !word_in(word_at(words, 1), "is are was were s do does did can has have of one")) {
        set_subject(wording, noun_of_phrase(words_after(words, 1)));
    }
}

char *wording_ask_for(const char *noun)
{
    g_auto(GStrv) split = words_split(noun);
    Words words = words_all(split);
    const char *head = word_last(leading_noun(words));
    const char *start = english_is_plural(head)     ? "Are there "
                        : word_in(head, MASS_NOUNS) ? "Is there "
                        : strchr("aeiou", *noun)    ? "Is there an "
                                                    : "Is there a ";
    return g_strconcat(start, noun, " in the image?", NULL);
}

/* "The gate is open" becomes "is the gate open". */
static Wording from_statement(Words words, int verb)
{
    g_autofree char *subject = words_join(words_first(words, verb));
    g_autofree char *rest = words_join(words_after(words, verb + 1));
    gboolean needs_article = !word_in(words.at[0], ARTICLES " there it someone anyone somebody");
    g_autofree char *text =
        g_strdup_printf("%s %s%s %s?", words.at[verb], needs_article ? "the " : "", subject, rest);
    g_auto(GStrv) split = words_split(text);
    Wording wording = {as_sentence(text, words_all(split))};
    find_subject(&wording, words_all(split));
    return wording;
}

static Wording from_phrase(Words words)
{
    gboolean is_quality = word_in(word_at(words, 0), "is are");
    words = without_article(words_after(words, word_in(word_at(words, 0), "is are has contains")));
    while (words.count > 1 && word_in(word_last(words), "visible present detected seen"))
        words.count--;
    Words noun = leading_noun(words), rest = words_after(words, noun.count);
    const char *first = word_at(words, 0), *next = word_at(rest, 0);

    Wording wording = {0};
    /* "wearing a helmet", but not "loading bay taken" */
    gboolean ends_in_state =
        noun.count > 1 && rest.count == 1 && (word_in(next, STATES) || english_is_participle(next));
    if (english_is_gerund(first) && words.count > 1 && !ends_in_state) {
        wording.question = filled("Is someone ", words, "?");
    } else if (rest.count && (rest.count == 1 || !word_in(next, PREPOSITIONS))) {
        wording.question =
            filled(english_is_plural(word_last(noun)) ? "Are the " : "Is the ", words, "?");
        if (!english_is_gerund(next))
            set_subject(&wording, noun);
    } else if (is_quality || words_find(words, "and") > 0 ||
               (words.count == 1 && (word_in(first, WEATHER_AND_TIME " " STATES) ||
                                     english_is_gerund(first) || english_is_participle(first)))) {
        wording.question = filled("Is it ", words, "?");
    } else if (word_in(word_last(words), PICTURES)) {
        wording.question = filled("Is this a ", words, "?");
    } else {
        g_autofree char *phrase = words_join(words);
        wording.question = wording_ask_for(phrase);
    }
    return wording;
}

Words wording_condition(const char *text, Words words)
{
    if (word_in(word_last(words), "not") && word_in(word_at(words, words.count - 2), "or") &&
        words.count > 2)
        words.count -= 2;
    int lead = is_sentence(text, words) ? -1 : words_find(words_first(words, 4), "whether if when");
    if (lead >= 0 && word_in(word_at(words, lead + 1), "or"))
        lead += 2;
    return lead + 1 < words.count ? words_after(words, lead + 1) : words;
}

char *wording_affirm(const char *text, Words words)
{
    int denial = words_find(words, "no not without");
    /* "no entry sign" names a thing, and in "Is anyone not seated?" the "not" is about one person.
     */
    if (denial < 0 || denial == words.count - 1 ||
        words_find(words, "sign signs and or but") >= 0 ||
        words_find(words_first(words, denial), "a an any some anyone anybody someone somebody all "
                                               "every everyone everybody") >= 0)
        return NULL;
    gboolean is_not = word_in(words.at[denial], "not");
    if (!is_not && denial && !word_in(words.at[denial - 1], "is are has there"))
        return NULL;
    g_autofree char *start = words_join(words_first(words, denial));
    g_autofree char *end = words_join(words_after(words, denial + 1));
    const char *joint = !denial ? "" : !is_not && is_sentence(text, words) ? " any " : " ";
    return g_strconcat(start, joint, end, is_sentence(text, words) ? "?" : "", NULL);
}

Wording wording_of_boolean(const char *text, Words words)
{
    if (is_sentence(text, words)) {
        Wording wording = {as_sentence(text, words)};
        find_subject(&wording, words);
        return wording;
    }
    int verb = words_find(words, "is are");
    return verb > 0 ? from_statement(words, verb) : from_phrase(words);
}

Wording wording_of_choice(const char *text, Words words, gboolean among_states)
{
    Wording wording = {0};
    if (is_sentence(text, words)) {
        wording.question = as_sentence(text, words);
        find_subject(&wording, words);
    } else if (words_find(words, "or") > 0) {
        wording.question = filled("Is it ", words, "?");
    } else {
        words = without_article(words);
        set_subject(&wording, noun_of_phrase(words));
        if (among_states && wording.subject) {
            wording.question = g_strdup_printf("What is the state of the %s?", wording.subject);
            wording.opening = g_strdup_printf("The %s is", wording.subject);
        } else {
            wording.question = filled("What is the ", words, "?");
            wording.opening = filled("The ", words, " is");
        }
    }
    if (!wording.opening || strlen(wording.opening) > LONGEST_OPENING) {
        g_free(wording.opening);
        wording.opening = g_strdup("It is");
    }
    return wording;
}

gboolean wording_counts(Words words)
{
    int number = words_find(words, "number");
    return words_find(words, "many count num n total") >= 0 ||
           (number >= 0 && word_in(word_at(words, number + 1), "of")) ||
           english_is_plural(word_last(leading_noun(words)));
}

Wording wording_of_count(const char *text, Words words)
{
    Words things = words;
    while (things.count > 1 && word_in(things.at[0], "how many the total number num n count of"))
        things = words_after(things, 1);
    while (things.count > 1 && word_in(word_last(things), "count total"))
        things.count--;
    Words noun = leading_noun(things);
    int verb = words_find(noun, "can");
    return (Wording){is_sentence(text, words) ? as_sentence(text, words)
                                              : filled("How many ", things, " are there?"),
                     .subject = words_join(verb > 0 ? words_first(noun, verb) : noun)};
}

Wording wording_of_text(const char *text, Words words)
{
    Wording wording = wording_of_choice(text, words, FALSE);
    if (!is_sentence(text, words) && wording.subject &&
        (words.count == 1 || words_find(words, "text") >= 0)) {
        g_free(wording.question);
        wording.question = g_strdup_printf("What is written on the %s?", wording.subject);
    }
    /* "Is there a price?" would be a guess, where the reader knows. */
    if (words.count == 1 || words_find(words, "number code price title id limit") >= 0)
        g_clear_pointer(&wording.subject, g_free);
    return wording;
}
