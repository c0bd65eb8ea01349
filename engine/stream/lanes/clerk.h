/* A lane that fills in a form. One clerk takes the fields that need the vision tower and another
 * the rest, so that a count does not wait for an open question. */
#pragma once

#include "form/answers.h"
#include "stream/lanes/lane.h"
#include "stream/picture/changes.h"

/* The answers that are being given, which the clerks share. */
typedef struct {
    OasisAnswers *answers; /* replaced, never changed */
    double *doubted_at;    /* for each field: since when the models have said otherwise; or -1 */
    gboolean is_news;      /* a value has changed; the caller clears it */
} Returns;

void returns_init(Returns *returns, OasisForm *form);
void returns_clear(Returns *returns);

/* Makes every answer null. */
void returns_withdraw(Returns *returns);

typedef struct {
    Lane lane;
    Returns *returns;
    gboolean looks; /* it has the fields that need the tower */
    GBytes *fields; /* a bool for each of the form's: whether it is this clerk's */
    gboolean has_fields;
    guint needs; /* of those that are about the whole picture */
    Changes changes;
    Evidence last; /* that it filled the form from */
    double gap, wanted_at;
    const Evidence *evidence; /* of the frame in hand; set it before dispatching */
} Clerk;

void clerk_init(Clerk *clerk, Returns *returns, gboolean looks);
void clerk_clear(Clerk *clerk);

/* The lane stays unused if the form has no field for it. */
void clerk_configure(Clerk *clerk, const OasisOptions *options);
