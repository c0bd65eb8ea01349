/* Finds lines of text. The network knows letters of 6 to 40 pixels, and runs on every level of the
 * pyramid, so most lines are found two or three times. */
#pragma once

#include "models/text/curve.h"
#include "models/text/network.h"
#include "models/text/pyramid.h"

typedef struct Finder Finder;

Finder *finder_new(const Kernels *kernels, GError **error);
void finder_free(Finder *finder);

/* Appends a Curve to `curves` for each line on each level. */
gboolean finder_run(Finder *finder, const Compute *compute, const Pyramid *pyramid, GArray *curves,
                    GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Finder, finder_free)
