#include "form/allowed.h"

#include "form/pattern.h"

#define MAX_RUN 8 /* words of a line that are tried together against a pattern */

static gboolean has_length(const FormField *field, const char *text)
{
    glong length = g_utf8_strlen(text, -1);
    return length >= MAX(field->minimum, 1) && length <= field->maximum;
}

char *text_squeezed(const char *text)
{
    GString *kept = g_string_new("");
    for (; *text; text = g_utf8_next_char(text))
        if (g_unichar_isalnum(g_utf8_get_char(text)))
            g_string_append_unichar(kept, g_utf8_get_char(text));
    return g_string_free(kept, FALSE);
}

char *allowed_spelling(const FormField *field, const char *text, gboolean *gave_up)
{
    g_autofree char *bare = text_squeezed(text), *capitals = g_utf8_strup(bare, -1);
    const char *const spellings[] = {text, bare, capitals};
    /* Words run together are only right for a code. */
    gsize count = field->pattern || field->plan.line_choice == READ_PLATE ? 3 : 1;
    for (gsize i = 0; i < count && !*gave_up; i++) {
        g_autofree char *found = field->pattern
                                     ? pattern_find(field->pattern, spellings[i], gave_up)
                                     : g_strdup(spellings[i]);
        if (found && has_length(field, found))
            return g_steal_pointer(&found);
    }
    return NULL;
}

char *allowed_text(const FormField *field, const char *line)
{
    gboolean gave_up = FALSE;
    char *found = allowed_spelling(field, line, &gave_up);
    g_auto(GStrv) split = g_strsplit(line, " ", -1);
    int count = (int)g_strv_length(split);
    for (int length = MIN(count - 1, MAX_RUN); length > 0; length--) {
        for (int first = 0; !found && !gave_up && first + length <= count; first++) {
            char *run_words[MAX_RUN + 1] = {0};
            memcpy(run_words, split + first, length * sizeof *split);
            g_autofree char *run = g_strjoinv(" ", run_words);
            found = allowed_spelling(field, run, &gave_up);
        }
    }
    return found;
}

char *allowed_number(const FormField *field, const char *line)
{
    for (char *at = (char *)line; (at = strpbrk(at, "0123456789"));) {
        guint64 number = g_ascii_strtoull(at, &at, 10);
        if (number >= (guint64)field->minimum && number <= (guint64)field->maximum)
            return g_strdup_printf("%d", (int)number);
    }
    return NULL;
}
