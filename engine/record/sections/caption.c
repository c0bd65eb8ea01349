#include "record/sections/caption.h"

#include "models/detector/detector.h"
#include "ops/box.h"

/* The detector need only find a thing plausible, since the caption is a second witness. */
#define PLAUSIBLE 0.2f
#define COUNTED 0.3f

#define SURE 0.8f
#define MAX_SUBJECTS 2

/* Cut shorter, it says less than a list of the objects does. */
#define LEAST_WORDS_LEFT 4

/* A new phrase starts at one of these, so the sentence can end before it. */
#define JOINTS                                                                                     \
    " and or but with without on in at by near next beside behind under over above below from to " \
    "of for into onto through across along against around inside that which who where while as "   \
    "featuring including containing holding wearing showing surrounded filled topped "

/* A sentence cannot end in one of these. */
#define DANGLING                                                                                   \
    " a an the is are was were has have it its his her their there some several two three very "   \
    "front top up shows depicts features contains made placed located next close appears be "      \
    "taken says reads text word words name labeled photograph photo picture image view close-up "  \
    "black white gray grey brown red yellow green blue pink purple large small "

typedef struct {
    gsize start, end; /* in the draft, without the punctuation around it */
    char *text;       /* in lower case */
} Word;

static void word_clear(gpointer word)
{
    g_free(((Word *)word)->text);
}

static GArray *split(const char *sentence)
{
    GArray *words = g_array_new(FALSE, FALSE, sizeof(Word));
    g_array_set_clear_func(words, word_clear);
    static const char breaks[] = " ,.;:!?\"()";
    for (gsize start = strspn(sentence, breaks); sentence[start];) {
        gsize length = strcspn(sentence + start, breaks);
        Word word = {start, start + length, g_ascii_strdown(sentence + start, (gssize)length)};
        if (g_str_has_suffix(word.text, "'s"))
            word.text[length - 2] = '\0';
        g_array_append_val(words, word);
        start = word.end + strspn(sentence + word.end, breaks);
    }
    return words;
}

static gboolean is_among(const char *word, const char *list)
{
    g_autofree char *spaced = g_strconcat(" ", word, " ", NULL);
    return strstr(list, spaced) != NULL;
}

static int count_of(const Study *study, const Thing *thing, float least_score)
{
    int count = 0;
    for (guint i = 0; i < study->candidates->len; i++) {
        const Sighting *candidate = &g_array_index(study->candidates, Sighting, i);
        count += candidate->score >= least_score && g_str_equal(candidate->name, thing->name);
    }
    return count;
}

static gboolean is_borne_out(const Study *study, const Thing *thing, const char *before)
{
    static const char *const numbers[] = {"two", "three", "four", "five", "six"};
    for (int i = 0; i < (int)G_N_ELEMENTS(numbers); i++)
        if (g_str_equal(before, numbers[i]))
            return count_of(study, thing, COUNTED) == i + 2;
    return count_of(study, thing, PLAUSIBLE) > 0;
}

/* The first word that names a thing that is not there. */
static guint first_invention(const Study *study, const Word *words, guint count)
{
    for (guint i = 0; i < count; i++) {
        g_autofree char *two =
            g_strconcat(words[i].text, " ", i + 1 < count ? words[i + 1].text : "", NULL);
        const Thing *compound = thing_called(two);
        const Thing *thing = compound ? compound : thing_called(words[i].text);
        gboolean is_colour = g_str_equal(words[i].text, "orange");
        if (thing && !is_colour && !is_borne_out(study, thing, i ? words[i - 1].text : ""))
            return i;
        i += compound != NULL;
    }
    return count;
}

static char *letters_of(const char *text, gssize length)
{
    g_autofree char *lower = g_utf8_casefold(text, length);
    GString *letters = g_string_new(NULL);
    for (const char *at = lower; *at; at = g_utf8_next_char(at))
        if (g_unichar_isalnum(g_utf8_get_char(at)))
            g_string_append_unichar(letters, g_utf8_get_char(at));
    return g_string_free(letters, FALSE);
}

/* Where the first quotation starts that the reader has not read too. */
static gsize first_misquotation(const Study *study, const char *sentence)
{
    g_autoptr(GString) read = g_string_new(NULL);
    for (guint i = 0; i < study->record->text->len; i++)
        g_string_append(read, g_array_index(study->record->text, OasisText, i).string);
    g_autofree char *all = letters_of(read->str, -1);
    for (const char *open = sentence; (open = strchr(open, '"'));) {
        const char *close = strchr(open + 1, '"');
        g_autofree char *quoted = close ? letters_of(open, close - open) : NULL;
        if (!quoted || !strstr(all, quoted))
            return open - sentence;
        open = close + 1;
    }
    return strlen(sentence);
}

/* The first word of three that have been said already, or of two that have just been said. */
static guint first_repeat(const Word *words, guint count)
{
    for (guint i = 1; i < count; i++) {
        for (guint j = 0; j < i; j++) {
            guint same = 0;
            while (i + same < count && g_str_equal(words[i + same].text, words[j + same].text))
                same++;
            if (same >= 3 || (same == 2 && i - j <= 2))
                return i;
        }
    }
    return count;
}

static gboolean starts_phrase(const char *sentence, const Word *word)
{
    return is_among(word->text, JOINTS) || sentence[word[-1].end] == ',';
}

char *caption_edit(const Study *study, const char *draft)
{
    g_autofree char *sentence = g_strdelimit(g_strdup(draft), "|\t\r", ' ');
    g_strchug(sentence);
    gsize length = strcspn(sentence, ".!?\n");
    gboolean finished = sentence[length] != '\0';
    sentence[length + (finished && sentence[length + 1] == '"')] = '\0';
    if (sentence[length]) /* the stop was within a quotation */
        sentence[length] = '"';

    g_autoptr(GArray) all = split(sentence);
    const Word *words = (Word *)all->data;
    guint kept = MIN(first_invention(study, words, all->len), first_repeat(words, all->len));
    gsize misquoted = first_misquotation(study, sentence);
    while (kept > 0 && words[kept - 1].start > misquoted)
        kept--;
    if (kept == all->len && finished && !sentence[misquoted])
        return kept < 2 ? g_strdup("") : g_strconcat(sentence, ".", NULL);

    if (kept > 0 && kept == all->len)
        kept--;
    while (kept > 0 && !starts_phrase(sentence, &words[kept]))
        kept--;
    while (kept > 0 &&
           (is_among(words[kept - 1].text, DANGLING) || is_among(words[kept - 1].text, JOINTS)))
        kept--;
    if (kept < LEAST_WORDS_LEFT)
        return g_strdup("");
    gsize end = words[kept - 1].end, quotes = 0;
    for (gsize i = 0; i < end; i++)
        quotes += sentence[i] == '"';
    return g_strdup_printf("%.*s%s.", (int)end, sentence, quotes % 2 ? "\"" : "");
}

static gboolean has_ended(const GString *text, gsize last, gpointer data)
{
    return strpbrk(text->str + last, ".!?\n") != NULL;
}

/* The largest thing that is surely there, and whose name is not among `named` yet. */
static const Figure *next_subject(const Study *study, GPtrArray *named)
{
    const Figure *best = NULL;
    for (guint i = 0; i < study->figures->len; i++) {
        const Figure *figure = study_figure(study, i);
        if (figure->object->score >= SURE &&
            !g_ptr_array_find_with_equal_func(named, figure->object->name, g_str_equal, NULL) &&
            (!best || box_area(figure->box) > box_area(best->box)))
            best = figure;
    }
    return best;
}

/* Left to itself, the model often says only that "a scene is depicted". */
static char *request(const Study *study)
{
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    for (const Figure *next; named->len < MAX_SUBJECTS && (next = next_subject(study, named));)
        g_ptr_array_add(named, (gpointer)next->object->name);
    if (!named->len)
        return g_strdup("Describe the image briefly.");
    g_ptr_array_add(named, NULL);
    g_autofree char *list = g_strjoinv(" and the ", (char **)named->pdata);
    return g_strdup_printf("Describe the image with the %s in one short sentence.", list);
}

char *caption_write(const Study *study, Vlm *vlm, const Compute *compute, GError **error)
{
    g_autofree char *question = request(study);
    Essay essay = {{question, " A"}, study->options->max_tokens, .is_complete = has_ended};
    g_autofree char *draft = vlm_write(vlm, compute, &essay, error);
    g_debug("draft:%s", draft ? draft : "");
    return draft ? caption_edit(study, draft) : NULL;
}
