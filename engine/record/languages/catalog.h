/* The words of one language, from its .po file. libc's gettext is no use here: it takes the
 * language from the process, and each call may ask for another. */
#pragma once

#include <glib.h>

typedef struct {
    const char *language;
    const char *data; /* the compiled catalogue, which is built in */
} Catalog;

/* `language` is one that the options allow. */
Catalog catalog_open(const char *language);

/* `context` may be NULL. Gives `id` itself if there is no entry. */
const char *catalog_text(const Catalog *catalog, const char *context, const char *id);

/* "a car", "2 cars". */
void catalog_append_count(const Catalog *catalog, GString *text, const char *noun, guint count);

/* The form that agrees with `noun`, for g_free(). */
char *catalog_adjective(const Catalog *catalog, const char *adjective, const char *noun);
