/* The small linear models that turn the scores of the large ones into probabilities.
 * weights/training/form/calibration.py fits them. */
#pragma once

#include <glib.h>
#include <math.h>

typedef enum {
    FIT_PRESENCE, /* log odds that the detector's thing is there */
    FIT_FURTHER,  /* log odds that a sighting after the best is one more */
    FIT_MISSED,   /* log of the mean number that the detector missed */
    FIT_WHICH,    /* logit of one of several things, where none has 0 */
    FIT_YES,      /* log odds of yes */
    FIT_SEEN,     /* log odds that a question's subject is in sight */
    FIT_CHOICE,   /* logit of one of several answers */
    FIT_SOME,     /* log odds that any of them fits */
    FIT_READ,     /* log odds that a line has every letter right */
    FIT_PLATE,    /* the same of a number plate */
    N_FITS
} Fit;

#define MAX_FEATURES 6

typedef struct {
    double values[MAX_FEATURES];
} Features;

typedef struct {
    float weights[N_FITS][MAX_FEATURES];
} Calibration;

gboolean calibration_load(Calibration *calibration, GError **error);

/* The weighted sum. Under G_MESSAGES_DEBUG=oasis-features it also logs what the fitting needs. */
double calibration_apply(const Calibration *calibration, Fit fit, guint field, Features features);

static inline double logistic(double log_odds)
{
    return 1 / (1 + exp(-log_odds));
}

static inline double log_add(double a, double b)
{
    return MAX(a, b) + log1p(exp(-fabs(a - b)));
}

/* From logits to probabilities, in place. */
void softmax(double *values, guint count);
