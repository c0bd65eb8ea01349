#include "models/text/choice.h"

#include <math.h>

/* The most that one bad cut can hold against a spelling, next to its own favourite. */
#define MAX_OBJECTION 6.0f

/* Other classes are tried in a frame if they are this probable. */
#define DOUBT 0.02f
#define MAX_TRIES 64

/* A keyword is tried on words that differ from it in at most this many letters. */
#define MAX_SLIPS 2

static gboolean same_spelling(const Spelling *a, const Spelling *b)
{
    return a->length == b->length && memcmp(a->classes, b->classes, a->length) == 0;
}

static char *in_title_case(const char *words)
{
    GString *title = g_string_new(NULL);
    for (gunichar before = ' '; *words; words = g_utf8_next_char(words)) {
        gunichar letter = g_utf8_get_char(words);
        g_string_append_unichar(title, before == ' ' ? g_unichar_totitle(letter) : letter);
        before = letter;
    }
    return g_string_free(title, FALSE);
}

Keywords keywords_spell(const Alphabet *alphabet, const char *const *words, float bonus)
{
    Keywords keywords = {g_array_new(FALSE, FALSE, sizeof(Spelling)), bonus};
    for (; words && *words && bonus > 0; words++) {
        if (!g_utf8_validate(*words, -1, NULL))
            continue;
        g_autofree char *composed = g_utf8_normalize(*words, -1, G_NORMALIZE_NFC);
        g_autofree char *lower = g_utf8_strdown(composed, -1), *upper = g_utf8_strup(composed, -1);
        g_autofree char *title = in_title_case(lower);
        const char *forms[] = {lower, upper, title};
        for (guint i = 0; i < G_N_ELEMENTS(forms); i++) {
            Spelling spelling;
            if (alphabet_spell(alphabet, forms[i], &spelling))
                g_array_append_val(keywords.spellings, spelling);
        }
    }
    return keywords;
}

void keywords_clear(Keywords *keywords)
{
    g_clear_pointer(&keywords->spellings, g_array_unref);
}

typedef struct {
    const Frames *cuts;
    int n_cuts;
    float favourites[MAX_CUTS]; /* the log likelihood of each cut's own spelling */
} Jury;

/* The mean log likelihood over the cuts. */
static float support(const Jury *jury, const Spelling *spelling, float max_objection)
{
    float sum = 0;
    for (int i = 0; i < jury->n_cuts; i++)
        sum += fmaxf(ctc_log_likelihood(&jury->cuts[i], spelling),
                     jury->favourites[i] - max_objection);
    return sum / (float)jury->n_cuts;
}

/* Whether two strings of classes are within `slips` edits of each other. */
/* NOLINTNEXTLINE(misc-no-recursion): it goes only MAX_SLIPS deep */
static gboolean alike(const guint8 *a, int n, const guint8 *b, int m, int slips)
{
    for (; n && m && *a == *b; n--, m--)
        a++, b++;
    if (!n || !m || !slips)
        return MAX(n, m) <= slips;
    return alike(a + 1, n - 1, b + 1, m - 1, slips - 1) || alike(a + 1, n - 1, b, m, slips - 1) ||
           alike(a, n, b + 1, m - 1, slips - 1);
}

static gboolean in_word(const Alphabet *alphabet, const Spelling *line, int at)
{
    return at >= 0 && at < line->length && alphabet_is_alnum(alphabet, line->classes[at]);
}

/* Puts `keyword` in place of the letters from `start` to `end`, if they are whole words like it. */
static gboolean substitute(const Alphabet *alphabet, const Spelling *line, int start, int end,
                           const Spelling *keyword, Spelling *result)
{
    int rest = line->length - end, slips = MIN(MAX_SLIPS, keyword->length / 2);
    result->length = start + keyword->length + rest;
    if (!in_word(alphabet, line, end - 1) || in_word(alphabet, line, end) || end <= start ||
        result->length > MAX_SPELLING ||
        !alike(line->classes + start, end - start, keyword->classes, keyword->length, slips))
        return FALSE;
    memcpy(result->classes, line->classes, start);
    memcpy(result->classes + start, keyword->classes, keyword->length);
    memcpy(result->classes + start + keyword->length, line->classes + end, rest);
    return TRUE;
}

static void prefer_keywords(const Alphabet *alphabet, const Keywords *keywords, const Jury *jury,
                            Spelling *line)
{
    for (int start = 0; start < line->length; start++) {
        if (!in_word(alphabet, line, start) || in_word(alphabet, line, start - 1))
            continue;
        Spelling best = *line, tried;
        float needed = NAN;
        for (guint k = 0; k < keywords->spellings->len; k++) {
            const Spelling *keyword = &g_array_index(keywords->spellings, Spelling, k);
            for (int slack = -MAX_SLIPS; slack <= MAX_SLIPS; slack++) {
                int end = start + keyword->length + slack;
                if (!substitute(alphabet, line, start, end, keyword, &tried))
                    continue;
                if (isnan(needed))
                    needed = support(jury, line, INFINITY) - keywords->bonus;
                float gained = support(jury, &tried, INFINITY);
                if (gained > needed) {
                    needed = gained;
                    best = tried;
                }
            }
        }
        *line = best;
    }
}

/* Spells one cut: its best path, with each change of one frame that the prior makes up for.
 * Returns the log likelihood. */
static float spell_cut(const Prior *prior, const Frames *frames, Spelling *best)
{
    guint8 path[MAX_FRAMES];
    ctc_best_path(frames, path);
    ctc_spell(path, frames->count, best);
    float likelihood = ctc_log_likelihood(frames, best), merit = likelihood + prior_of(prior, best);
    for (int t = 0, tries = 0; t < frames->count && tries < MAX_TRIES; t++) {
        const float *chances = frames->values + (gsize)t * frames->step;
        for (int class = 0; class < frames->classes && chances[path[t]] < 1 - DOUBT; class++) {
            guint8 before = path[t];
            if (chances[class] < DOUBT || class == before)
                continue;
            Spelling tried;
            path[t] = (guint8)class;
            ctc_spell(path, frames->count, &tried);
            path[t] = before;
            if (same_spelling(&tried, best))
                continue;
            tries++;
            float its_likelihood = ctc_log_likelihood(frames, &tried);
            float its_merit = its_likelihood + prior_of(prior, &tried);
            if (its_merit > merit) {
                likelihood = its_likelihood;
                merit = its_merit;
                path[t] = (guint8)class;
                *best = tried;
            }
        }
    }
    return likelihood;
}

static int widest_gap(const Frames *frames)
{
    int widest = 0, last = -1;
    for (int t = 0; t < frames->count; t++) {
        const float *chances = frames->values + (gsize)t * frames->step;
        if (chances[0] + chances[CLASS_SPACE] < 0.5f) {
            widest = last < 0 ? 0 : MAX(widest, t - last);
            last = t;
        }
    }
    return widest;
}

void choose_reading(const Alphabet *alphabet, const Keywords *keywords, const Frames *cuts,
                    int n_cuts, Reading *reading)
{
    Jury jury = {cuts, n_cuts};
    Spelling spellings[MAX_CUTS];
    for (int i = 0; i < n_cuts; i++)
        jury.favourites[i] = spell_cut(&alphabet->prior, &cuts[i], &spellings[i]);
    *reading = (Reading){.widest_gap = widest_gap(&cuts[0])};
    float best = -INFINITY;
    for (int i = 0; i < n_cuts; i++) {
        int first = 0;
        while (!same_spelling(&spellings[first], &spellings[i]))
            first++;
        if (first < i)
            continue;
        float likelihood = support(&jury, &spellings[i], MAX_OBJECTION);
        float merit = likelihood + prior_of(&alphabet->prior, &spellings[i]);
        if (merit > best) {
            best = merit;
            reading->log_likelihood = likelihood;
            reading->spelling = spellings[i];
        }
    }
    for (int i = 0; i < reading->spelling.length; i++)
        reading->letters += in_word(alphabet, &reading->spelling, i);
    if (keywords->spellings->len)
        prefer_keywords(alphabet, keywords, &jury, &reading->spelling);
}
