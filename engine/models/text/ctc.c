#include "models/text/ctc.h"

#include <math.h>

/* Classes this far behind the best all get the probability e^-CUTOFF, which saves most exps. */
#define CUTOFF 14.0f
#define NEGLIGIBLE 1e-25f

/* Returns the best class. */
static int softmax(float *values, int count)
{
    int best = 0;
    float top = values[0], sum = 0;
    for (int c = 1; c < count; c++)
        if (values[c] > top)
            top = values[best = c];
    for (int c = 0; c < count; c++) {
        if (values[c] > top - CUTOFF)
            sum += values[c] = expf(values[c] - top);
        else
            values[c] = expf(-CUTOFF);
    }
    for (int c = 0; c < count; c++)
        values[c] *= 1 / sum;
    return best;
}

void ctc_best_path(const Frames *frames, guint8 *path)
{
    for (int t = 0; t < frames->count; t++)
        path[t] = (guint8)softmax(frames->values + (gsize)t * frames->step, frames->classes);
}

void ctc_spell(const guint8 *path, int count, Spelling *spelling)
{
    int length = 0, previous = 0;
    for (int t = 0; t < count; t++) {
        int best = path[t];
        gboolean stray = best == CLASS_SPACE && (!length || spelling->classes[length - 1] == best);
        if (best && best != previous && !stray && length < MAX_SPELLING)
            spelling->classes[length++] = (guint8)best;
        previous = best;
    }
    spelling->length = length - (length && spelling->classes[length - 1] == CLASS_SPACE);
}

float ctc_log_likelihood(const Frames *frames, const Spelling *spelling)
{
    /* State 2n + 1 is letter n, and those between are blanks. Only states from `low` to `high` are
     * likely enough to follow. */
    float memory[2 * MAX_SPELLING + 3], *states = memory + 2;
    int last = 2 * spelling->length, low = 0, high = 0;
    memset(memory, 0, (last + 3) * sizeof *memory);
    states[0] = 1;
    double logarithm = 0;
    for (int t = 0; t < frames->count; t++) {
        const float *chances = frames->values + (gsize)t * frames->step;
        float sum = 0;
        high = MIN(high + 2, last);
        for (int s = high; s >= low; s--) {
            const guint8 *letter = &spelling->classes[s / 2];
            float from = states[s] + states[s - 1];
            if (s % 2)
                from += s > 1 && letter[0] != letter[-1] ? states[s - 2] : 0;
            float blank = chances[0] + (s == 0 || s == last ? chances[CLASS_SPACE] : 0);
            sum += states[s] = from * (s % 2 ? chances[*letter] : blank);
        }
        logarithm += logf(sum);
        for (int s = low; s <= high; s++)
            states[s] = states[s] > sum * NEGLIGIBLE ? states[s] / sum : 0;
        while (states[low] == 0)
            low++;
        while (states[high] == 0)
            high--;
    }
    return (float)logarithm + logf(MAX(states[last] + states[last - 1], NEGLIGIBLE));
}
