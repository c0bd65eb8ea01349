/* How one field is answered. */
#pragma once

#include "form/query.h"
#include "form/target.h"
#include "models/vlm/scenery.h"

typedef enum {
    ROUTE_DETECTOR,
    ROUTE_SCENERY,
    ROUTE_LANGUAGE,
    ROUTE_READER,
    ROUTE_BOX,
} Route;

/* A trait of the scenery head, or its opposite. */
typedef struct {
    SceneryTrait trait;
    int sign; /* 1 or -1; 0 if there is none */
} Leaning;

/* One of a field's choices. */
typedef struct {
    char *words;      /* in English */
    gboolean is_none; /* such as "other": it takes the place of "-" */
    Target target;
} Alternative;

typedef enum {
    READ_PROMINENT,
    READ_PLATE,
    READ_ASKED, /* the language model chooses */
} LineChoice;

typedef struct {
    Route route;
    gboolean is_yes_or_no; /* a boolean, or a choice that amounts to one */
    guint yes, no;         /* their places among the outcomes */
    gboolean is_inverted;  /* they have changed places, since the opposite is asked */

    /* What is looked for or counted. On ROUTE_LANGUAGE, what must be there for a yes; of a choice,
     * what it is about. */
    Target target;
    GArray *alternatives; /* of a choice */
    Leaning leaning;      /* what yes means, on ROUTE_SCENERY */

    char *question;     /* for the language model; or NULL */
    GPtrArray *queries; /* its wordings */
    GPtrArray *checks;  /* the wordings of the target's check */
    gboolean is_exhaustive;

    /* The answer is "-" unless these hold. */
    GPtrArray *subject; /* no query, or one that asks for the subject */
    Leaning setting;

    LineChoice line_choice;
    gboolean wants_time;
} Plan;

void plan_clear(Plan *plan);

static inline Alternative *plan_alternative(const Plan *plan, guint index)
{
    return &g_array_index(plan->alternatives, Alternative, index);
}

/* What the detector must find to box one of a choice's alternatives; NULL if it cannot. */
const Target *plan_box_target(const Plan *plan, guint alternative);
