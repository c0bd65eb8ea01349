#include "models/text/prior.h"

#include "store/safetensors.h"

#include <math.h>

/* Symbols. The letters a to z lie between. */
#define BREAK 0
#define DIGIT 27

#define CONTEXTS (DIGIT * DIGIT * DIGIT)
#define LONGEST_CODE 10

/* In nats. */
#define COST_UNIT 0.125f
#define USUAL_COST 2.2f /* of a letter */
#define ODD_WORD_COST 7.0f
#define CODE_COST 2.5f
#define MIXED_CASE_COST 5.0f
#define SWITCH_COST 0.7f /* between letters and digits within a code */

/* The reader has learnt some of this itself. */
#define WEIGHT 0.5f

gboolean prior_load(Prior *prior, int classes, GError **error)
{
    g_autoptr(Safetensors) file = safetensors_open_built_in("text/letters.safetensors", error);
    if (file)
        prior->costs =
            safetensors_read(file, "costs", &SHAPE(ARRAY_U8, DIGIT, DIGIT, DIGIT, DIGIT), error);
    if (prior->costs)
        prior->symbols = safetensors_read(file, "symbols", &SHAPE(ARRAY_U8, classes), error);
    if (prior->symbols)
        prior->capitals = safetensors_read(file, "capitals", &SHAPE(ARRAY_U8, classes), error);
    return prior->capitals != NULL;
}

void prior_clear(Prior *prior)
{
    g_free(prior->costs);
    g_free(prior->symbols);
    g_free(prior->capitals);
}

/* Infinite unless there is a digit. */
static float code_cost(const Prior *prior, const guint8 *classes, int length)
{
    int digits = 0, switches = 0;
    for (int i = 0, before = BREAK; i < length; i++) {
        int symbol = prior->symbols[classes[i]];
        digits += symbol == DIGIT;
        switches += symbol != BREAK && before != BREAK && (symbol == DIGIT) != (before == DIGIT);
        before = symbol;
    }
    return digits ? CODE_COST + SWITCH_COST * (float)switches : INFINITY;
}

static float word_cost(const Prior *prior, const guint8 *classes, int length)
{
    float as_code = code_cost(prior, classes, length);
    if (isfinite(as_code))
        return as_code;
    int cost = 0;
    for (int i = 0, context = BREAK; i <= length; i++) {
        int gram = context * DIGIT + (i < length ? prior->symbols[classes[i]] : BREAK);
        cost += prior->costs[gram];
        context = gram % CONTEXTS;
    }
    return MIN((float)cost * COST_UNIT - USUAL_COST * (float)length, ODD_WORD_COST);
}

/* Many letters look alike in both cases. A word is usually all of one, but for its initial. */
static float case_cost(const Prior *prior, const guint8 *classes, int length)
{
    int small = 0, later_capitals = 0;
    for (int i = 0; i < length; i++) {
        small += !prior->capitals[classes[i]] && prior->symbols[classes[i]] != DIGIT;
        later_capitals += i > 0 && prior->capitals[classes[i]];
    }
    return small && later_capitals ? MIXED_CASE_COST : 0;
}

float prior_of(const Prior *prior, const Spelling *spelling)
{
    float cost = 0, of_case = 0;
    for (int start = 0, end = 0; start < spelling->length; start = ++end) {
        while (end < spelling->length && prior->symbols[spelling->classes[end]] != BREAK)
            end++;
        of_case += case_cost(prior, spelling->classes + start, end - start);
        if (end > start)
            cost += word_cost(prior, spelling->classes + start, end - start);
    }
    if (spelling->length <= LONGEST_CODE) /* its groups of letters need not look like words */
        cost = fminf(cost, code_cost(prior, spelling->classes, spelling->length));
    return -WEIGHT * (cost + of_case);
}
