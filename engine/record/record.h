#pragma once

#include "record/evidence.h"

/* A section that another builds on may be filled though it was not asked for. */
struct OasisRecord {
    guint sections; /* those that were asked for */
    GArray *scene, *objects, *regions, *text, *relations, *events;
    GArray *masks; /* of ObjectMask, one for each object; NULL when nothing needs them */
    const char *reasoning;
    GStringChunk *strings; /* those that are not constants */
    OasisRecord *basis;    /* NULL, or a record whose strings this one borrows */
    Evidence evidence;
    char *json;
};

OasisRecord *record_new(guint sections);

/* The same sections for a later frame, short of the JSON. Only its events are its own. */
OasisRecord *record_carry(OasisRecord *earlier);
