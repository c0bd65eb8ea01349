/* The files of weights/ that are part of the library. */
#pragma once

#include <glib.h>

/* NULL if there is no such file. */
GBytes *built_in_file(const char *name);
