#pragma once

#include <oasis/oasis.h>

struct OasisRecord {
    GArray *objects; /* of OasisObject; NULL when the section was not asked for */
    char *json;
};

OasisRecord *record_new(void);
