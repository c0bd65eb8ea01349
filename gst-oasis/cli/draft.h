/* An output file that is written under another name, and takes its own when it is whole. A failed
 * run then leaves an earlier file of that name as it was. */
#pragma once

#include <glib.h>

typedef struct {
    char *path;
    char *temporary; /* write here */
} Draft;

/* Creates the temporary file, which draft_clear() removes unless it was committed. */
gboolean draft_begin(Draft *draft, const char *path, GError **error);
gboolean draft_commit(Draft *draft, GError **error);
void draft_clear(Draft *draft);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draft, draft_clear)

/* Sets the error "cannot write to PATH: CAUSE", and returns FALSE. */
gboolean draft_fail(const Draft *draft, const char *cause, GError **error);

/* Sets a usage error about --draw, and returns FALSE. */
gboolean refuse_draw(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same for every link to a file. NULL when there is no such file. */
char *file_identity(const char *path);

/* Refuses an output that is one of the inputs under any name. Both lists end in NULL. */
gboolean check_inputs_are_spared(char *const *inputs, char *const *outputs, const char *flag,
                                 GError **error);

/* Whether the name ends in `extension`, in either case. */
gboolean has_extension(const char *path, const char *extension);
