#include "form/words.h"

GStrv words_split(const char *text)
{
    g_autofree char *composed = g_utf8_normalize(text, -1, G_NORMALIZE_NFKC);
    g_autoptr(GString) spaced = g_string_new("");
    gunichar before = ' ';
    for (const char *at = composed; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        gboolean begins =
            !g_unichar_isalnum(before) || (g_unichar_islower(before) && g_unichar_isupper(letter));
        if (g_unichar_isalnum(letter)) {
            g_string_append(spaced, begins && spaced->len ? " " : "");
            g_string_append_unichar(spaced, g_unichar_tolower(letter));
        }
        before = letter;
    }
    return g_strsplit(spaced->str, " ", -1);
}

gboolean word_in(const char *word, const char *list)
{
    g_autofree char *folded = g_str_is_ascii(word) ? NULL : g_str_to_ascii(word, "C");
    word = folded ? folded : word;
    gsize length = strlen(word);
    for (const char *at = list; length && (at = strstr(at, word)); at++)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return TRUE;
    return FALSE;
}

int words_find(Words words, const char *list)
{
    for (int i = 0; i < words.count; i++)
        if (word_in(words.at[i], list))
            return i;
    return -1;
}

char *words_join(Words words)
{
    GString *text = g_string_new("");
    for (int i = 0; i < words.count; i++) {
        const char *joint = g_str_equal(words.at[i], "s") ? "'" : " ";
        g_string_append_printf(text, "%s%s", i ? joint : "", words.at[i]);
    }
    return g_string_free(text, FALSE);
}

char *words_key(Words words)
{
    g_autofree char *text = words_join(words);
    return g_str_to_ascii(text, "C");
}
