#include "common/files.h"

#include <errno.h>

gboolean gst_oasis_fail_on_file(const char *action, const char *path, GError **error)
{
    int cause = errno;
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(cause), "cannot %s %s: %s", action,
                path, g_strerror(cause));
    return FALSE;
}
