/* What everything that uses plain files needs. */
#pragma once

#include <glib.h>
#include <stdio.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

/* Sets the G_FILE_ERROR "cannot ACTION PATH: CAUSE" from errno, and returns FALSE. */
gboolean gst_oasis_fail_on_file(const char *action, const char *path, GError **error);
