/* A form: its fields as they were written, and for each the plan by which it is answered. */
#pragma once

#include "form/calibration.h"
#include "form/plan.h"

#define MAX_FORM_SIZE (1 << 20)
#define MAX_FIELDS 256
#define MAX_FORM_CHOICES 256 /* of one field */
#define MAX_RANGE 1000       /* from a count's minimum to its maximum */
#define MAX_ALL_CHOICES 2048
#define MAX_ALL_ANSWERS 8192 /* that the language model scores */
#define MAX_WORDING 300      /* bytes of a name or a description */
#define MAX_LABEL 100        /* bytes of a choice */
#define MAX_PATTERN 1000

#define NO_ANSWER "-"

typedef struct {
    char *label;
    gboolean is_literal; /* a number, true or false, which JSON does not quote */
} FormChoice;

typedef struct FormField FormField;

struct FormField {
    char *name;
    char *description; /* or NULL */
    OasisAnswerKind kind;
    OasisBox zone; /* without area if there is none */

    GArray *choices;      /* of FormChoice */
    int minimum, maximum; /* of a count, or of a text's length */
    GRegex *pattern;      /* or NULL */
    const FormField *of;  /* the choice that a box is for */

    guint index;
    Plan plan;
};

struct OasisForm {
    GPtrArray *fields;
    Calibration calibration;
    GHashTable *priors; /* by-language.c sets it once, atomically */
};

OasisForm *form_new(void);

/* The form owns it. */
FormField *form_add_field(OasisForm *form, const char *name);

static inline const FormChoice *field_choice(const FormField *field, guint index)
{
    return &g_array_index(field->choices, FormChoice, index);
}

/* Sets an error that names the field, and returns FALSE. */
gboolean field_refuse(const FormField *field, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
