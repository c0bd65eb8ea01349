/* A text field's `pattern`, with a bound on the work that a match may take. */
#pragma once

#include <glib.h>

GRegex *pattern_compile(const char *pattern, GError **error);

/* The first match in `text`, widened to whole words, for g_free(); or NULL. Sets `gave_up` if the
 * bound was reached. */
char *pattern_find(const GRegex *pattern, const char *text, gboolean *gave_up);
