/* Reads a passage again, from a picture of it alone. */
#pragma once

#include "form/lines.h"
#include "form/view.h"

typedef struct {
    double height;  /* of the passage's letters, in pixels */
    double stretch; /* of their width */
} Lens;

/* The passages at and around `passage`, as lines_offer() gives them. */
GArray *magnifier_read(const View *view, const Passage *passage, Lens lens, GError **error);
