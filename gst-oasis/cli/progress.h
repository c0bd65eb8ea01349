/* A line of progress and a closing summary, when stderr is a terminal. Safe from any thread. */
#pragma once

#include <glib.h>

/* `unit` is static and singular. `total` is 0 if it is not known. */
void progress_begin(const char *unit, guint total);
void progress_count(gboolean succeeded);

/* Clears the line for other text. The next count brings it back. */
void progress_hide(void);

void progress_end(void);
