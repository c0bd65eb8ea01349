#include "models/text/alphabet.h"

gboolean alphabet_spell(const Alphabet *alphabet, const char *text, Spelling *spelling)
{
    for (spelling->length = 0; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        int class = 1;
        while (class < alphabet->classes && alphabet->characters[class] != character)
            class++;
        if (class == alphabet->classes || spelling->length == MAX_SPELLING)
            return FALSE;
        spelling->classes[spelling->length++] = (guint8)class;
    }
    return TRUE;
}

char *alphabet_write(const Alphabet *alphabet, const Spelling *spelling)
{
    GString *text = g_string_sized_new(spelling->length);
    for (int i = 0; i < spelling->length; i++)
        g_string_append_unichar(text, alphabet->characters[spelling->classes[i]]);
    return g_string_free(text, FALSE);
}
