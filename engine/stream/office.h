/* A form on video: where its evidence comes from, and the two clerks that fill it in. */
#pragma once

#include "stream/lanes/cast.h"
#include "stream/lanes/clerk.h"
#include "stream/lanes/scribe.h"

typedef struct {
    Spotter *spotter;
    Scribe *scribe;
    Returns returns;
    Clerk quick, slow;
    guint needs;       /* of the fields that are about the whole picture */
    Evidence evidence; /* of the frame in hand */
    gboolean is_provisional;
} Office;

void office_init(Office *office, OasisForm *form, Spotter *spotter, Scribe *scribe);
void office_clear(Office *office);

/* Sets up the spotter and the scribe too. */
void office_configure(Office *office, const OasisOptions *options);

/* `roi`, and every field's zone. */
OasisBox office_view(const Office *office, OasisBox roi);

/* Dispatches all four lanes. What `earlier`, which may be NULL, has found is not sought again. */
gboolean office_work(Office *office, Moment *moment, const Evidence *earlier, GError **error);
