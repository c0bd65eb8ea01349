#include "draft.h"

#include "common/files.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdint.h>
#include <unistd.h>

gboolean draft_fail(const Draft *draft, const char *cause, GError **error)
{
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "cannot write to %s: %s", draft->path,
                cause);
    return FALSE;
}

gboolean draft_begin(Draft *draft, const char *path, GError **error)
{
    draft->path = g_strdup(path);

    /* Renaming would replace a read-only file or a device without a word. */
    if (g_file_test(path, G_FILE_TEST_EXISTS)) {
        if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return draft_fail(draft, "it is not a regular file", error);
        if (g_access(path, W_OK) != 0)
            return gst_oasis_fail_on_file("write to", path, error);
    }

    g_autofree char *temporary = g_strconcat(path, ".XXXXXX.part", NULL);
    int descriptor = g_mkstemp_full(temporary, O_WRONLY, 0666);
    if (descriptor < 0)
        return gst_oasis_fail_on_file("write to", path, error);
    close(descriptor);
    draft->temporary = g_steal_pointer(&temporary);
    return TRUE;
}

gboolean draft_commit(Draft *draft, GError **error)
{
    if (g_rename(draft->temporary, draft->path) != 0)
        return gst_oasis_fail_on_file("write to", draft->path, error);
    g_clear_pointer(&draft->temporary, g_free);
    return TRUE;
}

void draft_clear(Draft *draft)
{
    if (draft->temporary)
        g_unlink(draft->temporary);
    g_clear_pointer(&draft->temporary, g_free);
    g_clear_pointer(&draft->path, g_free);
}

gboolean refuse_draw(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "--draw %s", reason);
    return FALSE;
}

char *file_identity(const char *path)
{
    GStatBuf status;
    if (g_stat(path, &status) != 0)
        return NULL;
    return g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
}

gboolean check_inputs_are_spared(char *const *inputs, char *const *outputs, const char *flag,
                                 GError **error)
{
    g_autoptr(GHashTable) read = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (; *inputs; inputs++) {
        char *identity = file_identity(*inputs);
        if (identity)
            g_hash_table_insert(read, identity, *inputs);
    }
    for (; *outputs; outputs++) {
        g_autofree char *identity = file_identity(*outputs);
        const char *input = identity ? g_hash_table_lookup(read, identity) : NULL;
        if (input) {
            g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                        "--%s would overwrite the input %s", flag, input);
            return FALSE;
        }
    }
    return TRUE;
}

gboolean has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && g_ascii_strcasecmp(dot, extension) == 0;
}
