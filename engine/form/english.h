/* Classes of English words, as lists for word_in(), and what a word's ending tells. */
#pragma once

#include "form/words.h"

#define COLOURS "black gray grey white brown red orange yellow green blue purple pink"

#define STATES                                                                                     \
    "open closed shut ajar on off up down empty full free busy clean dirty wet dry lit broken "    \
    "asleep awake calm rough locked unlocked raised lowered occupied vacant clear blocked tidy "   \
    "messy"

#define PREPOSITIONS                                                                               \
    "in on at of with without by near next beside behind under over above below between inside "   \
    "outside from to for into around across along like"

#define ARTICLES "a an the any some this that these those"
#define PICTURES "picture image photo photograph scene frame view shot camera video"

/* "cars", but not "bus" or "glass". */
static inline gboolean english_is_plural(const char *word)
{
    return word_in(word, "people men women children") ||
           (g_str_has_suffix(word, "s") && strlen(word) > 2 && !g_str_has_suffix(word, "ss") &&
            !g_str_has_suffix(word, "us"));
}

static inline gboolean english_is_gerund(const char *word)
{
    return g_str_has_suffix(word, "ing") && strlen(word) > 4 &&
           !word_in(word, "building ceiling painting railing awning clothing thing swing string "
                          "crossing lighting setting topping parking living dining scaffolding "
                          "lightning something anything morning evening spring");
}

static inline gboolean english_is_participle(const char *word)
{
    return word_in(word, "made held eaten taken worn being been") ||
           (g_str_has_suffix(word, "ed") && !word_in(word, "bed red shed sled speed moped seed"));
}

/* Whether a noun before it has ended. */
static inline gboolean english_follows_noun(const char *word)
{
    return english_is_gerund(word) || english_is_participle(word) ||
           word_in(word,
                   PREPOSITIONS " " STATES " " ARTICLES " is are was were has have does do "
                                "who which or not say says read reads show shows there still");
}
