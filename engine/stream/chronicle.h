/* Makes each frame's record from what the lanes hold. It runs no model. */
#pragma once

#include "stream/lanes/narrator.h"

/* Starts zeroed. */
typedef struct {
    Needs needs;
    gboolean tracks_everything; /* a form may take the tracks for all that the detector finds */
    OasisRecord *standing; /* the record without track events; it is carried while nothing moves */
    gboolean is_provisional;
    guint64 last_seq;
    guint gist, text_gist; /* hashes of what counts as news */
    guint64 readings;      /* when the second was made */
} Chronicle;

typedef struct {
    const OasisOptions *options;
    const GArray *zones;
    Spotter *spotter;
    Scribe *scribe;
    Narrator *narrator;
} Sources;

void chronicle_configure(Chronicle *chronicle, const OasisOptions *options);

/* The record, short of its JSON. */
OasisRecord *chronicle_write(Chronicle *chronicle, const Sources *sources, const Moment *moment,
                             gboolean *is_news);

void chronicle_clear(Chronicle *chronicle);
