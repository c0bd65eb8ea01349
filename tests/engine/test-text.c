/* The parts of the text model that no network decides, and the whole of it on awkward pictures. */
#include "../engine/random.h"
#include "models/text/line.h"

#include <math.h>

static gunichar characters[] = {0, ' ', 'a', 'c', 'o', 't', 'A', 'C', 'O', 'T'};
static guint8 symbols[] = {0, 0, 1, 3, 15, 20, 1, 3, 15, 20};
static guint8 capitals[G_N_ELEMENTS(symbols)];
static guint8 costs[27][27][27][27]; /* all alike, unless a test changes one */
static const Alphabet alphabet = {
    characters, G_N_ELEMENTS(characters), {(guint8 *)costs, symbols, capitals}};
#define CLASSES ((int)G_N_ELEMENTS(characters))

static Spelling spell(const char *text)
{
    Spelling spelling;
    g_assert_true(alphabet_spell(&alphabet, text, &spelling));
    return spelling;
}

static void test_likelihood_sums_every_path(void)
{
    enum {
        FRAMES = 6,
        USED = 4
    };
    g_autofree float *values = random_floats(FRAMES * USED, -2, 2);
    for (int t = 0; t < FRAMES; t++)
        values[t * USED + CLASS_SPACE] = -100;
    Frames frames = {values, FRAMES, USED, USED};
    guint8 best[FRAMES];
    ctc_best_path(&frames, best);

    const char *texts[] = {"", "a", "aa", "ac", "caa", "acac"};
    for (guint i = 0; i < G_N_ELEMENTS(texts); i++) {
        Spelling wanted = spell(texts[i]);
        double sum = 0;
        for (int path = 0; path < 1 << 2 * FRAMES; path++) {
            double chance = 1;
            guint8 spelled[FRAMES];
            int length = 0;
            for (int t = 0, before = 0; t < FRAMES; t++) {
                int class = path >> 2 * t & 3;
                chance *= values[t * USED + class];
                if (class && class != before)
                    spelled[length++] = class;
                before = class;
            }
            if (length == wanted.length && memcmp(spelled, wanted.classes, length) == 0)
                sum += chance;
        }
        g_assert_cmpfloat_with_epsilon(ctc_log_likelihood(&frames, &wanted), log(sum), 1e-3);
    }
}

/* In `path`, '-' is a blank, and '?' is an 'a' that leads an 'o' by `lead`. */
static Frames frames_of(const char *path, float lead)
{
    int count = (int)strlen(path);
    Frames frames = {g_new0(float, count *CLASSES), count, CLASSES, CLASSES};
    for (int t = 0; t < count; t++) {
        float *logits = frames.values + t * CLASSES;
        char letter[] = {path[t] == '?' ? 'a' : path[t], 0};
        logits[path[t] == '-' ? 0 : spell(letter).classes[0]] = 20;
        if (path[t] == '?')
            logits[spell("o").classes[0]] = 20 - lead;
    }
    return frames;
}

static void assert_reads(const char *path, float lead, const char *keyword, const char *expected)
{
    Frames frames = frames_of(path, lead);
    g_auto(Keywords) keywords = keywords_spell(&alphabet, (const char *[]){keyword, NULL}, 2);
    Reading reading;
    choose_reading(&alphabet, &keywords, &frames, 1, &reading);
    g_autofree char *text = alphabet_write(&alphabet, &reading.spelling);
    g_assert_cmpstr(text, ==, expected);
    g_free(frames.values);
}

static void test_decoding_merges_and_trims(void)
{
    assert_reads(" -cc-at-t - -a ", 0, NULL, "catt a");
    assert_reads("-- -", 0, NULL, "");
}

static void test_keywords_break_only_near_ties(void)
{
    assert_reads("a -c?t-", 1, NULL, "a cat");
    assert_reads("a -c?t-", 1, "cot", "a cot");
    assert_reads("a -C?t-", 1, "cot", "a Cot");
    assert_reads("a -c?t-", 1, "a cot", "a cot");
    assert_reads("a -c?t-", 3, "cot", "a cat");
    assert_reads("a -c?t-", 1, "coat", "a cat");
    assert_reads("ac?t", 1, "cot", "acat"); /* not a whole word */
    assert_reads("------", 1, "cot", "");
    assert_reads("c?t", 1, "c\xfft", "cat");
    assert_reads("c?t", 1, "c\u4e2dt", "cat");
}

static void test_the_prior_breaks_only_near_ties(void)
{
    costs[0][0][3][1] = 80; /* a word that starts with "ca" */
    assert_reads("c?t", 1, NULL, "cot");
    assert_reads("c?t", 8, NULL, "cat");
    costs[0][0][3][1] = 18;
}

static void test_cuts_outvote_one_that_is_wrong(void)
{
    Frames cuts[] = {frames_of("cot", 0), frames_of("c?t", 5), frames_of("c-a-t", 0)};
    g_auto(Keywords) none = keywords_spell(&alphabet, NULL, 0);
    Reading reading;
    choose_reading(&alphabet, &none, cuts, G_N_ELEMENTS(cuts), &reading);
    Spelling cat = spell("cat");
    g_assert_cmpmem(reading.spelling.classes, reading.spelling.length, cat.classes, 3);
    for (guint i = 0; i < G_N_ELEMENTS(cuts); i++)
        g_free(cuts[i].values);
}

/* 10 high and 200 long, about (x, y). */
static Curve arc(float x, float y, float angle, float bend)
{
    Mark marks[51];
    for (int i = 0; i < 51; i++) {
        float u = 4 * (i - 25), v = bend * u * u;
        marks[i] = (Mark){x + u * cosf(angle) - v * sinf(angle),
                          y + u * sinf(angle) + v * cosf(angle), 10, angle, 0.9f};
    }
    return curve_fit(marks, 51, 0, 0);
}

static void test_curve_follows_its_marks(void)
{
    Curve curve = arc(300, 200, 0.4f, 0.002f);
    CurvePoint end = curve_at(&curve, curve.end);
    g_assert_cmpfloat_with_epsilon(end.x, 300 + 100 * cos(0.4) - 20 * sin(0.4), 0.1);
    g_assert_cmpfloat_with_epsilon(end.y, 200 + 100 * sin(0.4) + 20 * cos(0.4), 0.1);
    g_assert_cmpfloat_with_epsilon(atan2f(end.sin, end.cos), 0.4 + atan(0.4), 0.01);

    Curve level = arc(300, 200, 0, 0), half_on = arc(400, 202, 0, 0), below = arc(300, 208, 0, 0);
    g_assert_cmpfloat(curve_share_on(&half_on, &level), ==, 0.5);
    g_assert_cmpfloat(curve_share_on(&below, &level), ==, 0);
}

static void test_reading_order_follows_the_tilt(void)
{
    /* Two rows that climb so steeply that the end of the second is above the start of the first. */
    Curve curves[] = {arc(100, 300, -0.3f, 0), arc(339, 226, -0.3f, 0), arc(106, 319, -0.3f, 0),
                      arc(345, 243, -0.3f, 0)};
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(Line));
    for (int i = 3; i >= 0; i--)
        g_array_append_val(lines, ((Line){{&curves[i]}, 1}));
    lines_sort_for_reading(lines);
    for (int i = 0; i < 4; i++)
        g_assert_true(g_array_index(lines, Line, i).views[0] == &curves[i]);
}

static OasisRecord *describe(OasisContext *context, const guint8 *grey, int width, int height)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(OasisOptions) options =
        oasis_options_new("{\"sections\":[\"text\"],\"keywords\":[\"help\"]}", &error);
    OasisPicture picture = {OASIS_FORMAT_GRAY8, width, height, {grey}, {width}};
    OasisRecord *record = oasis_describe(context, &picture, options, NULL, &error);
    g_assert_no_error(error);
    return record;
}

static void test_awkward_pictures(void)
{
    g_autoptr(OasisContext) context = oasis_context_new("/nonexistent", 2, NULL);
    const int sizes[][2] = {{1, 1}, {2, 3}, {5, 900}, {OASIS_MAX_SIDE, 1}, {25, 23}, {131, 67}};
    for (guint i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_autofree guint8 *noise = random_bytes((gsize)sizes[i][0] * sizes[i][1]);
        g_autoptr(OasisRecord) record = describe(context, noise, sizes[i][0], sizes[i][1]);
        g_assert_cmpstr(oasis_record_json(record), ==, "{\"text\":[]}");
    }
}

static void test_letters_that_fill_the_picture(void)
{
    static const char *const rows[] = {
        "#...#.#####.#.....#####", "#...#.#.....#.....#...#", "#...#.#.....#.....#...#",
        "#####.####..#.....#####", "#...#.#.....#.....#....", "#...#.#.....#.....#....",
        "#...#.#####.#####.#....",
    };
    enum {
        ZOOM = 3,
        MARGIN = 4,
        WIDTH = 23 * ZOOM + 2 * MARGIN,
        HEIGHT = 7 * ZOOM + 2 * MARGIN
    };
    g_autofree guint8 *grey = g_malloc0(WIDTH * HEIGHT);
    for (int y = 0; y < 7 * ZOOM; y++)
        for (int x = 0; x < 23 * ZOOM; x++)
            grey[(y + MARGIN) * WIDTH + x + MARGIN] = rows[y / ZOOM][x / ZOOM] == '#' ? 200 : 0;

    g_autoptr(OasisContext) context = oasis_context_new("/nonexistent", 2, NULL);
    g_autoptr(OasisRecord) record = describe(context, grey, WIDTH, HEIGHT);
    guint count;
    const OasisText *lines = oasis_record_text(record, &count);
    g_assert_cmpuint(count, ==, 1);
    g_assert_cmpstr(lines->string, ==, "HELP");
    g_assert_cmpint(lines->object, ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    memset(costs, 18, sizeof costs);
    g_test_add_func("/text/likelihood-sums-every-path", test_likelihood_sums_every_path);
    g_test_add_func("/text/decoding-merges-and-trims", test_decoding_merges_and_trims);
    g_test_add_func("/text/keywords-break-only-near-ties", test_keywords_break_only_near_ties);
    g_test_add_func("/text/the-prior-breaks-only-near-ties", test_the_prior_breaks_only_near_ties);
    g_test_add_func("/text/cuts-outvote-one-that-is-wrong", test_cuts_outvote_one_that_is_wrong);
    g_test_add_func("/text/curve-follows-its-marks", test_curve_follows_its_marks);
    g_test_add_func("/text/reading-order-follows-the-tilt", test_reading_order_follows_the_tilt);
    g_test_add_func("/text/awkward-pictures", test_awkward_pictures);
    g_test_add_func("/text/letters-that-fill-the-picture", test_letters_that_fill_the_picture);
    return g_test_run();
}
