#include "form/calibration.h"

#include "store/safetensors.h"

#define LOG_DOMAIN "oasis-features"

gboolean calibration_load(Calibration *calibration, GError **error)
{
    g_autoptr(Safetensors) file = safetensors_open_built_in("forms/calibration.safetensors", error);
    g_autofree float *weights =
        file ? safetensors_read(file, "weights", &SHAPE(ARRAY_F32, N_FITS, MAX_FEATURES), error)
             : NULL;
    if (weights)
        memcpy(calibration->weights, weights, sizeof calibration->weights);
    return weights != NULL;
}

static void log_features(Fit fit, guint field, const Features *features)
{
    g_autoptr(GString) line = g_string_new("");
    for (int i = 0; i < MAX_FEATURES; i++) {
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        g_string_append_printf(line, " %s",
                               g_ascii_formatd(number, sizeof number, "%g", features->values[i]));
    }
    g_log(LOG_DOMAIN, G_LOG_LEVEL_DEBUG, "%u %d%s", field, fit, line->str);
}

double calibration_apply(const Calibration *calibration, Fit fit, guint field, Features features)
{
    if (!g_log_writer_default_would_drop(G_LOG_LEVEL_DEBUG, LOG_DOMAIN))
        log_features(fit, field, &features);
    double sum = 0;
    for (int i = 0; i < MAX_FEATURES; i++)
        sum += calibration->weights[fit][i] * features.values[i];
    return sum;
}

void softmax(double *values, guint count)
{
    double total = values[0];
    for (guint i = 1; i < count; i++)
        total = log_add(total, values[i]);
    for (guint i = 0; i < count; i++)
        values[i] = exp(values[i] - total);
}
