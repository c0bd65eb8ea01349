/* Files whose size and hash are known beforehand. */
#pragma once

#include <oasis/oasis.h>

/* Whether `path` is exactly `file`. */
gboolean verify_file(const char *path, const OasisSourceFile *file, GError **error);

/* Makes `path` exactly `file`, going on from what an earlier call left there. A transfer that
 * breaks leaves its part for the next call; wrong content is removed. */
gboolean download_file(const char *url, const char *path, const OasisSourceFile *file,
                       GError **error);
