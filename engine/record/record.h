#pragma once

#include <oasis/oasis.h>

struct OasisRecord {
    GArray *objects; /* of OasisObject; NULL when the section was not asked for */
    GArray *masks;   /* of ObjectMask, one for each object; NULL when no field needs them */
    GArray *text;    /* of OasisText; likewise */
    char *json;
};

OasisRecord *record_new(void);
