/* The number plates that a line may stand for. */
#pragma once

#include <glib.h>

typedef struct {
    char *text;
    double fidelity; /* 1 if it is as the line was read, and less for each change */
    double likeness; /* to a plate, from 0 to 1 */
} PlateSpelling;

/* The likeliest first. They are in capitals, with look-alikes swapped, and without what may be a
 * country's band, the rim or a seal. The array owns the texts. */
GArray *plate_spellings(const char *line);
