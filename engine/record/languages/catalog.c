#include "record/languages/catalog.h"

static const guint8 en[] = {
#embed "en.mo"
};
static const guint8 de[] = {
#embed "de.mo"
};
static const guint8 fr[] = {
#embed "fr.mo"
};
static const guint8 es[] = {
#embed "es.mo"
};
static const guint8 it[] = {
#embed "it.mo"
};
static const guint8 nl[] = {
#embed "nl.mo"
};
static const guint8 pl[] = {
#embed "pl.mo"
};

static const Catalog catalogs[] = {
    {"en", (const char *)en}, {"de", (const char *)de}, {"fr", (const char *)fr},
    {"es", (const char *)es}, {"it", (const char *)it}, {"nl", (const char *)nl},
    {"pl", (const char *)pl},
};

/* Places in a .mo file, whose numbers are in this machine's byte order. */
enum {
    COUNT_AT = 8,
    IDS_AT = 12,
    TRANSLATIONS_AT = 16
};

Catalog catalog_open(const char *language)
{
    for (gsize i = 1; i < G_N_ELEMENTS(catalogs); i++)
        if (g_str_equal(catalogs[i].language, language))
            return catalogs[i];
    return catalogs[0];
}

static guint32 number_at(const Catalog *catalog, gsize offset)
{
    guint32 number;
    memcpy(&number, catalog->data + offset, sizeof number);
    return number;
}

/* A table has a length and an offset for each string. */
static const char *string_in(const Catalog *catalog, gsize table, guint32 index)
{
    return catalog->data + number_at(catalog, number_at(catalog, table) + 8 * (gsize)index + 4);
}

/* Plural forms follow one another, each with its NUL. */
static const char *look_up(const Catalog *catalog, const char *context, const char *id)
{
    g_autofree char *key = context ? g_strconcat(context, "\004", id, NULL) : g_strdup(id);
    for (guint32 low = 0, high = number_at(catalog, COUNT_AT); low < high;) {
        guint32 middle = (low + high) / 2;
        int order = strcmp(key, string_in(catalog, IDS_AT, middle));
        if (order == 0)
            return string_in(catalog, TRANSLATIONS_AT, middle);
        low = order > 0 ? middle + 1 : low;
        high = order < 0 ? middle : high;
    }
    return NULL;
}

const char *catalog_text(const Catalog *catalog, const char *context, const char *id)
{
    const char *found = look_up(catalog, context, id);
    return found ? found : id;
}

/* As each file's Plural-Forms has it. */
static int plural_form(const Catalog *catalog, guint count)
{
    if (count == 1 || !g_str_equal(catalog->language, "pl"))
        return count != 1;
    return count % 10 >= 2 && count % 10 <= 4 && count / 10 % 10 != 1 ? 1 : 2;
}

void catalog_append_count(const Catalog *catalog, GString *text, const char *noun, guint count)
{
    const char *form = look_up(catalog, "count", noun);
    for (int skipped = 0; form && skipped < plural_form(catalog, count); skipped++)
        form += strlen(form) + 1;
    g_autoptr(GString) phrase = g_string_new(form ? form : noun);
    g_autofree char *number = g_strdup_printf("%u", count);
    g_string_replace(phrase, "%d", number, 1);
    g_string_append(text, phrase->str);
}

char *catalog_adjective(const Catalog *catalog, const char *adjective, const char *noun)
{
    static const char *const genders[] = {"m", "f", "n", "mp", "fp"};
    g_auto(GStrv) forms = g_strsplit(catalog_text(catalog, "adjective", adjective), "|", -1);
    const char *gender = catalog_text(catalog, "gender", noun);
    for (guint i = 0; i < G_N_ELEMENTS(genders) && forms[i]; i++)
        if (g_str_equal(gender, genders[i]) && *forms[i])
            return g_strdup(forms[i]);
    return g_strdup(forms[0]);
}
