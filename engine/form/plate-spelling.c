#include "form/plate-spelling.h"

#include "runtime/order.h"

#include "form/words.h"

#include <math.h>

#define MAX_SYMBOLS 24 /* of a line */
#define LONGEST 10     /* of a plate */
#define MAX_SPELLINGS 128
#define LEAST_FIDELITY 0.003
#define IN_A_WORD 0.05 /* how much less often a letter is a digit where no digit was read */
#define LAST_SEAL 3    /* seals and arms follow the district's letters */

/* A is a letter and 9 a digit. Of Europe and the Americas, mostly. */
#define COMMON_LAYOUTS                                                                             \
    "AAA9999 AAA999 AA999AA 9AAA999 AA99AAA 9999AAA AA99999 999AAA AAA9A99 AAAA999"
#define OTHER_LAYOUTS                                                                              \
    "AA9999 AAAA99 AAAA9999 AAAAA99 AAAAA999 9A99999 9AA9999 99AAA9 9AAA99 AA999A A999AA 99AAAA "  \
    "99AA99 AA99AA AA9999A AAA99999 AAA99AA AAA999A AAA99A A99AAA AA9A9A 9AA999 A999AAA A99999A"
#define RARE_LAYOUTS                                                                               \
    "AAA99 99A99999 AA9999AA A9999AA A999999 A99999 99999A 9999AA 999999 9999999 999AAA99 "        \
    "9999AA99 "                                                                                    \
    "A999AA99 A999AA999 AA99AA9999"

/* Plates draw O and 0, and I and 1, alike, and many never use those letters. */
static const struct {
    char read, meant;
    double fidelity;
} look_alikes[] = {
    {'O', '0', 0.9},  {'0', 'O', 0.3},  {'I', '1', 0.6},  {'1', 'I', 0.15},
    {'B', '8', 0.04}, {'8', 'B', 0.02}, {'S', '5', 0.04}, {'5', 'S', 0.02},
    {'Z', '2', 0.04}, {'2', 'Z', 0.02}, {'G', '6', 0.04}, {'6', 'G', 0.02},
    {'D', '0', 0.04}, {'Q', '0', 0.04}, {'T', '7', 0.02}, {'A', '4', 0.02},
};

typedef struct {
    gunichar letter; /* or digit */
    gboolean is_small;
    char gap; /* before it: a space, a hyphen or 0 */
} Symbol;

typedef struct {
    Symbol symbols[MAX_SYMBOLS + 1]; /* the last is only a gap */
    int count;
    gboolean has_digit;
} Symbols;

/* Returns the fidelity. */
static double parse(const char *text, Symbols *line)
{
    double fidelity = 1;
    *line = (Symbols){.symbols[0].gap = ' '};
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar read = g_utf8_get_char(text), parts[G_UNICHAR_MAX_DECOMPOSITION_LENGTH];
        Symbol *next = &line->symbols[line->count];
        if (!g_unichar_isalnum(read)) {
            next->gap = read == '-' || next->gap == '-' ? '-' : ' ';
            fidelity *= g_utf8_strchr(" -·", -1, read) ? 1 : 0.5;
            continue;
        }
        if (line->count++ == MAX_SYMBOLS)
            return 0;
        line->has_digit |= g_unichar_isdigit(read);
        next->is_small = g_unichar_islower(read);
        next->letter = read == 'l' ? 'I' : g_unichar_toupper(read);
        /* But for a few districts' letters, an accent is a bolt or the state's name. */
        if (!g_utf8_strchr("ÄÖÜÅŠŽČ", -1, next->letter)) {
            g_unichar_fully_decompose(next->letter, FALSE, parts, G_N_ELEMENTS(parts));
            next->letter = parts[0];
        }
    }
    line->symbols[line->count].gap = ' ';
    return fidelity;
}

static double likeness(const Symbols *plate)
{
    static const double by_length[LONGEST + 1] = {0, 0, 0.005, 0.03, 0.15, 0.6,
                                                  1, 1, 0.6,   0.2,  0.05};
    char layout[LONGEST + 1] = "";
    int changes = 0, changes_in_groups = 0, groups = 1;
    for (int i = 0; i < plate->count; i++) {
        layout[i] = g_unichar_isdigit(plate->symbols[i].letter) ? '9' : 'A';
        gboolean differs = i && layout[i] != layout[i - 1];
        changes += differs;
        changes_in_groups += differs && !plate->symbols[i].gap;
        groups += i && plate->symbols[i].gap;
    }
    /* A word in capitals is more often a make or a state. */
    double unlisted = changes ? 0.12 * pow(0.85, changes) : *layout == '9' ? 0.04 : 0.012;
    double usual = word_in(layout, COMMON_LAYOUTS)  ? 1
                   : word_in(layout, OTHER_LAYOUTS) ? 0.35
                   : word_in(layout, RARE_LAYOUTS)  ? 0.12
                                                    : unlisted * by_length[plate->count];
    return usual * (groups > 1 ? pow(0.7, changes_in_groups) : 1) * pow(0.2, MAX(groups - 3, 0));
}

static void offer(GArray *spellings, const Symbols *plate, double fidelity)
{
    GString *text = g_string_new("");
    for (int i = 0; i < plate->count; i++) {
        if (i && plate->symbols[i].gap)
            g_string_append_c(text, plate->symbols[i].gap);
        g_string_append_unichar(text, plate->symbols[i].letter);
    }
    PlateSpelling spelling = {g_string_free(text, FALSE), fidelity, likeness(plate)};
    g_array_append_val(spellings, spelling);
}

/* The fidelity of leaving out a symbol that is not among the plate's own. */
static double as_stray(const Symbols *line, int at, gboolean is_outermost)
{
    const Symbol *symbol = &line->symbols[at];
    gboolean is_alone = symbol->gap && symbol[1].gap;
    if (symbol->is_small)
        return 0.4;
    if (is_outermost)
        return is_alone ? 0.3 : g_utf8_strchr("I1", -1, symbol->letter) ? 0.12 : 0.04;
    if (at > LAST_SEAL || !g_utf8_strchr("0368BEOS", -1, symbol->letter))
        return 0;
    return is_alone ? 0.15 : 0.05;
}

/* The fidelity of leaving out one end of the line. Whole words go more easily. */
static double as_margin(const Symbols *line, int from, int to)
{
    gboolean breaks_hyphen = from < to && line->symbols[from ? from : to].gap == '-';
    double fidelity = breaks_hyphen ? 0.2 : 1;
    for (int at = from; at < to; at++) {
        int end = at + 1;
        while (!line->symbols[end].gap)
            end++;
        if (line->symbols[at].gap && end <= to && end > at + 1) {
            fidelity *= 0.3 * pow(0.5, end - at - 1);
            at = end - 1;
        } else {
            fidelity *= as_stray(line, at, TRUE);
        }
    }
    return fidelity;
}

/* Offers each way to go on from `plate` with the symbols from `at`. */
/* NOLINTNEXTLINE(misc-no-recursion): it goes only MAX_SYMBOLS deep */
static void extend(GArray *spellings, const Symbols *line, int at, Symbols plate, double fidelity)
{
    if (fidelity < LEAST_FIDELITY || at == line->count || plate.count == LONGEST)
        return;
    const Symbol *read = &line->symbols[at];
    Symbol *next = &plate.symbols[plate.count];
    if (plate.count) {
        Symbols skipping = plate;
        skipping.symbols[plate.count].gap = ' ';
        extend(spellings, line, at + 1, skipping, fidelity * as_stray(line, at, FALSE));
    }
    next->gap = read->gap ? read->gap : next->gap;
    plate.count++;
    double rest = as_margin(line, at + 1, line->count);
    fidelity *= read->is_small ? 0.3 : 1;
    for (int i = -1; i < (int)G_N_ELEMENTS(look_alikes); i++) {
        if (i >= 0 && read->letter != (gunichar)look_alikes[i].read)
            continue;
        double kept =
            fidelity * (i < 0 ? 1 : look_alikes[i].fidelity * (line->has_digit ? 1 : IN_A_WORD));
        next->letter = i < 0 ? read->letter : (gunichar)look_alikes[i].meant;
        if (kept * rest >= LEAST_FIDELITY)
            offer(spellings, &plate, kept * rest);
        extend(spellings, line, at + 1, plate, kept);
    }
}

static int likeliest_first(gconstpointer one, gconstpointer other)
{
    const PlateSpelling *a = one, *b = other;
    return higher_first(a->fidelity * a->likeness, b->fidelity * b->likeness);
}

static void spelling_clear(gpointer spelling)
{
    g_free(((PlateSpelling *)spelling)->text);
}

GArray *plate_spellings(const char *line)
{
    GArray *spellings = g_array_new(FALSE, FALSE, sizeof(PlateSpelling));
    g_array_set_clear_func(spellings, spelling_clear);
    Symbols read;
    double fidelity = parse(line, &read);
    for (int first = 0; fidelity > 0 && first < read.count; first++)
        extend(spellings, &read, first, (Symbols){0}, fidelity * as_margin(&read, 0, first));
    g_array_sort(spellings, likeliest_first);
    return g_array_set_size(spellings, MIN(spellings->len, MAX_SPELLINGS));
}
