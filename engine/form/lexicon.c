#include "form/lexicon.h"

#include "form/english.h"
#include "record/languages/catalog.h"

#define LONGEST_NAME 5 /* words */

typedef struct {
    const char *code;
    const char *fillers;
    const char *prepositions, *pictures; /* fillers only together, as in "in the picture" */
    const char *synonyms;                /* "english=word word,...", beyond the catalogue's */
} Language;

static const Language languages[] = {
    {"en",
     ARTICLES
     " is are there s it do does can could you we i see seen be visible present detected "
     "shown appear appears here now currently how many much num n nr of count total amount "
     "has have contains contain show shows exist exists please tell me whether if true "
     "which what following anywhere found spotted presence altogether different distinct "
     "individual separate",
     "in on within into", PICTURES " sight total",
     "person=someone somebody anyone anybody nobody headcount,"
     "dining table=table tables,skis=ski,"
     "vehicle=vehicle vehicles,animal=animal animals"},
    {"de",
     "der die das dem den des ein eine einen einem ist sind gibt es da hier zu sehen sieht man "
     "sichtbar vorhanden anwesend wie viele wieviele anzahl zahl von welche welcher welches was "
     "diesem",
     "im in auf", "bild foto szene",
     "person=mensch menschen leute jemand niemand,car=wagen pkw pkws,bicycle=rad rader,"
     "truck=lkw lkws laster lastwagen,cell phone=handy handys telefon,couch=sofa couch,"
     "vehicle=fahrzeug fahrzeuge,animal=tier tiere"},
    {"fr",
     "le la les l un une des de du d est sont ce cette qu il y a t voit on visible visibles "
     "present presente presents presence combien nombre quel quelle quels quelles",
     "dans sur", "image photo scene",
     "person=gens humain humains quelqu,car=auto autos automobile automobiles,"
     "bicycle=velo velos bicyclette bicyclettes,motorcycle=moto motos,bus=autobus,"
     "vehicle=vehicule vehicules,animal=animal animaux"},
    {"es",
     "el la los las un una unos unas algun alguna de hay es esta estan se ve ven visible visibles "
     "presente cuantos cuantas numero cantidad que cual",
     "en", "imagen foto escena",
     "person=gente alguien nadie,car=auto autos carro carros automovil automoviles,bicycle=bici "
     "bicis,"
     "motorcycle=moto motos,cell phone=movil moviles celular celulares,"
     "vehicle=vehiculo vehiculos,animal=animal animales"},
    {"it",
     "il lo la i gli le l un uno una dei delle di c ci e sono si vede vedono visibile visibili "
     "presente presenti quanti quante numero quale che questa",
     "in nel nell nella sulla", "immagine foto scena",
     "person=gente qualcuno,car=macchina macchine automobile automobili,bicycle=bici,"
     "motorcycle=moto,vehicle=veicolo veicoli,animal=animale animali"},
    {"nl",
     "de het een s is zijn er staat staan te zien zie je zichtbaar aanwezig hoeveel aantal van "
     "welk welke wat deze dit",
     "in op", "beeld foto afbeelding",
     "person=mens mensen iemand niemand,car=wagen wagens autos,truck=vrachtwagen vrachtwagens "
     "vrachtauto,"
     "vehicle=voertuig voertuigen,animal=dier dieren"},
    {"pl",
     "czy jest sa widac widoczny widoczna widoczne obecny ile liczba ilosc jaki jaka jakie co "
     "jakis tu tym",
     "na w", "zdjeciu obrazie kadrze",
     "person=czlowiek ludzie ludzi ktos nikt osobe,car=auto auta aut,dog=psa,cat=kota,"
     "vehicle=pojazd pojazdy pojazdow,animal=zwierze zwierzeta zwierzat"},
};

/* things.c takes these for the thing itself. To a count they say more. */
static const struct {
    const char *singular, *forms;
} narrower[] = {
    {"man", "man men guy guys"},
    {"woman", "woman women lady"},
    {"child", "child children kid kids"},
    {"boy", "boy boys"},
    {"girl", "girl girls"},
    {"kitten", "kitten kittens"},
    {"puppy", "puppy puppies"},
    {"pony", "pony ponies"},
    {"lamb", "lamb lambs"},
    {"sailboat", "sailboat sailboats"},
    {"armchair", "armchair armchairs"},
    {"jet", "jet jets"},
};

struct Lexicon {
    const Language *language;
    GHashTable *english; /* by the key of the language's own words */
};

static void learn(Lexicon *lexicon, const char *own, const char *english)
{
    g_auto(GStrv) split = words_split(own);
    Words words = words_all(split);
    char *key = words_key(words_after(words, g_ascii_isdigit(*word_at(words, 0))));
    if (g_hash_table_contains(lexicon->english, key))
        g_free(key);
    else
        g_hash_table_insert(lexicon->english, key, g_strdup(english));
}

static void learn_catalog(Lexicon *lexicon)
{
    Catalog catalog = catalog_open(lexicon->language->code);
    for (guint i = 0; thing_at(i); i++) {
        const char *name = thing_at(i)->name;
        learn(lexicon, catalog_text(&catalog, "name", name), name);
        for (guint count = 2; count <= 5; count += 3) { /* Polish has two plurals */
            g_autoptr(GString) plural = g_string_new("");
            catalog_append_count(&catalog, plural, name, count);
            learn(lexicon, plural->str, name);
        }
    }
    g_auto(GStrv) others =
        words_split(COLOURS " open closed standing sitting lying indoors "
                            "outdoors day night kitchen bathroom bedroom cloudy");
    for (GStrv word = others; *word; word++) {
        const char *adjective = catalog_text(&catalog, "adjective", *word);
        g_auto(GStrv) forms = g_strsplit(adjective, "|", -1);
        for (GStrv form = forms; *form; form++)
            learn(lexicon, *form, *word);
        learn(lexicon, catalog_text(&catalog, "scene", *word), *word);
    }
}

Lexicon *lexicon_new(const char *language)
{
    Lexicon *lexicon = g_new(Lexicon, 1);
    *lexicon = (Lexicon){languages, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    for (gsize i = 0; i < G_N_ELEMENTS(languages); i++)
        if (g_str_equal(languages[i].code, language))
            lexicon->language = &languages[i];
    if (!lexicon_is_english(lexicon))
        learn_catalog(lexicon);

    g_auto(GStrv) entries = g_strsplit(lexicon->language->synonyms, ",", -1);
    for (GStrv entry = entries; *entry; entry++) {
        g_auto(GStrv) sides = g_strsplit(*entry, "=", 2);
        g_auto(GStrv) synonyms = words_split(sides[1]);
        for (GStrv synonym = synonyms; *synonym; synonym++)
            learn(lexicon, *synonym, sides[0]);
    }
    return lexicon;
}

void lexicon_free(Lexicon *lexicon)
{
    g_hash_table_unref(lexicon->english);
    g_free(lexicon);
}

gboolean lexicon_is_english(const Lexicon *lexicon)
{
    return lexicon->language == languages;
}

static Mention mention_of(const char *name, int length)
{
    Mention mention = {length, thing_called(name)};
    mention.traits = g_str_equal(name, "vehicle")  ? THING_VEHICLE
                     : g_str_equal(name, "animal") ? THING_ANIMAL
                                                   : 0;
    for (gsize i = 0; i < G_N_ELEMENTS(narrower); i++)
        if (word_in(name, narrower[i].forms))
            mention.narrower = narrower[i].singular;
    return mention.thing || mention.traits ? mention : (Mention){0};
}

Mention lexicon_mention(const Lexicon *lexicon, Words words)
{
    Mention mention = {0};
    for (int length = MIN(words.count, LONGEST_NAME); length > 0 && !mention.length; length--) {
        g_autofree char *key = words_key(words_first(words, length));
        const char *english = g_hash_table_lookup(lexicon->english, key);
        if (english || lexicon_is_english(lexicon))
            mention = mention_of(english ? english : key, length);
    }
    return mention;
}

gboolean lexicon_is_filler(const Lexicon *lexicon, Words words, int index)
{
    const Language *language = lexicon->language;
    const char *word = word_at(words, index), *next = word_at(words, index + 1);
    if (word_in(word, language->prepositions))
        return word_in(next, language->pictures) ||
               (word_in(next, language->fillers) &&
                word_in(word_at(words, index + 2), language->pictures));
    if (lexicon_is_english(lexicon) && word_in(word, "many much")) /* not "Are there many cars?" */
        return word_in(word_at(words, index - 1), "how");
    if (word_in(word, "number no")) /* "number of buses", but not "bus number" or "no buses" */
        return word_in(next, "of") || (*next && g_str_equal(word, "number") && index == 0);
    return word_in(word, language->fillers) || word_in(word, language->pictures);
}

Words lexicon_trim(const Lexicon *lexicon, Words words)
{
    int first = 0, end = words.count;
    while (first < end && lexicon_is_filler(lexicon, words, first))
        first++;
    while (end > first && lexicon_is_filler(lexicon, words, end - 1))
        end--;
    return words_after(words_first(words, end), first);
}

gboolean lexicon_recognises(const Lexicon *lexicon, Words words)
{
    const char *english = languages->fillers;
    int lead = 0;
    for (int i = 0; i < words.count; i++) {
        gboolean is_english = word_in(words.at[i], english) || word_in(words.at[i], PREPOSITIONS) ||
                              word_in(words.at[i], "man die");
        lead += word_in(words.at[i], lexicon->language->fillers) - is_english;
    }
    return lead > 0;
}

char *lexicon_english(const Lexicon *lexicon, Words words)
{
    g_autofree char *key = words_key(words);
    const char *english = g_hash_table_lookup(lexicon->english, key);
    return english && !lexicon_is_english(lexicon) ? g_strdup(english) : words_join(words);
}
