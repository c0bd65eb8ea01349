/* What is known of each kind of object that the detector finds. */
#pragma once

#include <glib.h>

typedef enum {
    THING_PERSON = 1 << 0,
    THING_ANIMAL = 1 << 1,
    THING_VEHICLE = 1 << 2, /* on a road */
    THING_UPRIGHT = 1 << 3, /* stands on the ground, so its lowest point tells its distance */
    THING_MOUNT = 1 << 4,   /* ridden astride */
    THING_BOARD = 1 << 5,   /* ridden standing */
    THING_WIELDED = 1 << 6, /* held, if it touches someone */
    THING_HANDY = 1 << 7,   /* often held, but as often lies near */
    THING_WORN = 1 << 8,
    THING_TABLETOP = 1 << 9, /* found on tables */
    THING_FOOD = 1 << 10,
    THING_SEAT = 1 << 11,
    THING_SOFT = 1 << 12,      /* things lie on it */
    THING_CUDDLY = 1 << 13,    /* lies on those */
    THING_FURNITURE = 1 << 14, /* indoors, it stands on the floor */
} ThingTrait;

#define THING_ACTOR (THING_PERSON | THING_ANIMAL)

typedef struct {
    const char *name;
    guint traits;
    const char *synonyms; /* each between commas; irregular plurals too */
} Thing;

/* NULL past the last. */
const Thing *thing_at(guint index);

/* By its name or a synonym, in lower case, singular or plural. NULL if there is none. */
const Thing *thing_called(const char *words);
