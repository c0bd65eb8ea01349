#include "models/vlm/vlm.h"

#include "models/vlm/decoder.h"
#include "models/vlm/tokenizer.h"
#include "runtime/error.h"

const char *const vlm_marks[N_MARKS] = {"<|im_start|>", "<fake_token_around_image>", "<global-img>",
                                        "<end_of_utterance>"};

struct Vlm {
    Tower tower;
    Decoder decoder;
    Tokenizer tokenizer;
    int marks[N_MARKS];
    Arena weights;
    TowerResult sight;
    GBytes *memory; /* of the picture in the prefix */
    int prefix;     /* the slots that every prompt starts with */
};

Vlm *vlm_load(const Compute *compute, const char *path, GError **error)
{
    g_autoptr(ModelFile) file = model_file_open(path, error);
    if (!file)
        return NULL;
    g_autoptr(Vlm) vlm = g_new0(Vlm, 1);
    g_autoptr(Loader) loader = loader_new(file);
    JsonObject *config = model_file_config(file);
    decoder_load(&vlm->decoder, loader, config);
    tower_load(&vlm->tower, loader, config, vlm->decoder.stack.channels);
    int size = vlm->decoder.vocabulary.size, side = vlm->tower.side / vlm->tower.shuffle;
    tokenizer_load(&vlm->tokenizer, loader, size);
    for (int mark = 0; mark < N_MARKS; mark++)
        vlm->marks[mark] = config_number(loader, config, vlm_marks[mark], size - 1);
    loader_require(loader, side * side <= MAX_SLOTS / 2, "so many tokens for a picture");
    if (!loader_finish(loader, compute, &vlm->weights, error) ||
        !decoder_start(&vlm->decoder, error))
        return NULL;
    if (tokenizer_start(&vlm->tokenizer))
        return g_steal_pointer(&vlm);
    error_set(error, OASIS_ERROR_MODEL, "%s has a damaged tokenizer", path);
    return NULL;
}

void vlm_free(Vlm *vlm)
{
    tower_clear(&vlm->tower);
    decoder_clear(&vlm->decoder);
    tokenizer_clear(&vlm->tokenizer);
    arena_clear(&vlm->weights);
    g_bytes_unref(vlm->memory);
    g_free(vlm);
}

int vlm_patch_channels(const Vlm *vlm)
{
    return vlm->tower.stack.channels;
}

static GArray *new_ints(void)
{
    return g_array_new(FALSE, FALSE, sizeof(int));
}

void vlm_encode(const Vlm *vlm, const char *text, GArray *tokens)
{
    tokenizer_encode(&vlm->tokenizer, text, tokens);
}

static int follow_all(Decoder *decoder, int slot, const GArray *tokens)
{
    for (guint i = 0; i < tokens->len; i++)
        slot = decoder_follow(decoder, slot, g_array_index(tokens, int, i));
    return slot;
}

void vlm_recall(Vlm *vlm, GBytes *memory)
{
    if (memory && memory == vlm->memory)
        return;
    g_bytes_unref(vlm->memory);
    vlm->memory = memory ? g_bytes_ref(memory) : NULL;
    decoder_keep(&vlm->decoder, 0);

    g_autoptr(GArray) tokens = g_array_append_val(new_ints(), vlm->marks[MARK_START]);
    vlm_encode(vlm, "User:", tokens);
    if (memory) {
        gsize size, step = vlm->decoder.stack.channels * sizeof(float);
        guint8 *rows = (guint8 *)g_bytes_get_data(memory, &size);
        vlm->decoder.picture = (Tensor){rows, .pixel_step = (ptrdiff_t)step};
        g_array_append_val(tokens, vlm->marks[MARK_AROUND_PICTURE]);
        g_array_append_val(tokens, vlm->marks[MARK_WHOLE_PICTURE]);
        for (int i = 0; i < (int)(size / step); i++)
            g_array_append_val(tokens, (int){PICTURE_TOKEN(i)});
        g_array_append_val(tokens, vlm->marks[MARK_AROUND_PICTURE]);
    }
    vlm->prefix = follow_all(&vlm->decoder, NO_SLOT, tokens) + 1;
}

const TowerResult *vlm_look(Vlm *vlm, const Compute *compute, const OasisPicture *picture,
                            GError **error)
{
    if (!tower_run(&vlm->tower, compute, picture, &vlm->sight, error))
        return NULL;
    const Tensor *tokens = &vlm->sight.tokens;
    GByteArray *rows = g_byte_array_new();
    for (int i = 0; i < tokens->width; i++)
        g_byte_array_append(rows, tensor_at(tokens, i, 0), tokens->channels * sizeof(float));
    g_autoptr(GBytes) memory = g_byte_array_free_to_bytes(rows);
    vlm_recall(vlm, memory);
    return &vlm->sight;
}

GBytes *vlm_memory(const Vlm *vlm)
{
    return g_bytes_ref(vlm->memory);
}

static GArray *encode_prompt(const Vlm *vlm, const Prompt *prompt)
{
    GArray *tokens = new_ints();
    g_autofree char *reply = g_strconcat("\nAssistant:", prompt->opening, NULL);
    vlm_encode(vlm, prompt->question, tokens);
    g_array_append_val(tokens, vlm->marks[MARK_END]);
    vlm_encode(vlm, reply, tokens);
    return tokens;
}

static gboolean check_length(const Vlm *vlm, guint tokens, GError **error)
{
    return (int)tokens <= MAX_SLOTS - vlm->prefix ||
           FAIL(error, OPTIONS, "a question with its answer is longer than %d tokens",
                MAX_SLOTS - vlm->prefix);
}

/* One token of an answer, which adds to `score`. */
typedef struct {
    int slot, token;
    int prediction; /* its index; -1 for a first token, whose total all answers share */
    float *score;
} Term;

typedef struct {
    Vlm *vlm;
    const Compute *compute;
    GArray *terms, *predicted; /* the latter has slots */
} Round;

/* Runs what has been added, and makes room for more. */
static gboolean settle(Round *round, GError **error)
{
    Decoder *decoder = &round->vlm->decoder;
    g_autofree Prediction *predictions = g_new(Prediction, round->predicted->len);
    if (!decoder_run(decoder, round->compute, error) ||
        !decoder_predict(decoder, round->compute, (int *)round->predicted->data,
                         (int)round->predicted->len, predictions, error))
        return FALSE;
    for (guint i = 0; i < round->terms->len; i++) {
        const Term *term = &g_array_index(round->terms, Term, i);
        if (term->token < 0) {
            *term->score = predictions[term->prediction].log_total;
            continue;
        }
        float logit = decoder_logit(decoder, term->slot, term->token);
        *term->score +=
            term->prediction < 0 ? logit : MIN(logit - predictions[term->prediction].log_total, 0);
    }
    g_array_set_size(round->terms, 0);
    g_array_set_size(round->predicted, 0);
    decoder_keep(decoder, round->vlm->prefix);
    return TRUE;
}

static int index_of(GArray *ints, int value)
{
    for (guint i = 0; i < ints->len; i++)
        if (g_array_index(ints, int, i) == value)
            return (int)i;
    return (int)g_array_append_val(ints, value)->len - 1;
}

static gboolean add_answer(Round *round, const GArray *prompt, const char *answer, float *score,
                           GError **error)
{
    Vlm *vlm = round->vlm;
    Decoder *decoder = &vlm->decoder;
    g_autoptr(GArray) tokens = new_ints();
    vlm_encode(vlm, answer, tokens);
    guint length = prompt->len + tokens->len;
    if (!check_length(vlm, length, error) ||
        (decoder->n_slots + (int)length > MAX_SLOTS && !settle(round, error)))
        return FALSE;

    *score = 0;
    Term term = {follow_all(decoder, vlm->prefix - 1, prompt), 0, -1, score};
    if (!tokens->len) {
        Term total = {term.slot, -1, index_of(round->predicted, term.slot), score};
        g_array_append_val(round->terms, total);
    }
    for (guint i = 0; i < tokens->len; i++) {
        if (i > 0) {
            term.slot = decoder_follow(decoder, term.slot, term.token);
            term.prediction = index_of(round->predicted, term.slot);
        }
        term.token = g_array_index(tokens, int, i);
        g_array_append_val(round->terms, term);
    }
    return TRUE;
}

gboolean vlm_ask(Vlm *vlm, const Compute *compute, const Question *questions, int count,
                 GError **error)
{
    g_autoptr(GArray) terms = g_array_new(FALSE, FALSE, sizeof(Term));
    g_autoptr(GArray) predicted = new_ints();
    Round round = {vlm, compute, terms, predicted};
    decoder_keep(&vlm->decoder, vlm->prefix);
    for (const Question *question = questions; question < questions + count; question++) {
        g_autoptr(GArray) prompt = encode_prompt(vlm, &question->prompt);
        for (int i = 0; question->answers[i]; i++)
            if (!add_answer(&round, prompt, question->answers[i], &question->scores[i], error))
                return FALSE;
    }
    return !terms->len || settle(&round, error);
}

/* The prompt's last slot, with room for `more` after it; or NO_SLOT. */
static int begin(Vlm *vlm, const Prompt *prompt, int more, GError **error)
{
    g_autoptr(GArray) tokens = encode_prompt(vlm, prompt);
    decoder_keep(&vlm->decoder, vlm->prefix);
    if (!check_length(vlm, tokens->len + more, error))
        return NO_SLOT;
    return follow_all(&vlm->decoder, vlm->prefix - 1, tokens);
}

/* Appends the likeliest token that is allowed, and returns it. Special tokens have no text, and
 * stand for the end. */
static int choose(const Vlm *vlm, const Essay *essay, const Prediction *prediction, GString *text)
{
    gsize last = text->len;
    for (int i = 0; i < SHORTLIST; i++) {
        tokenizer_decode(&vlm->tokenizer, prediction->best[i].token, text);
        if (!essay->allows || essay->allows(text, last, essay->data))
            return prediction->best[i].token;
        g_string_truncate(text, last);
    }
    return vlm->marks[MARK_END];
}

char *vlm_write(Vlm *vlm, const Compute *compute, const Essay *essay, GError **error)
{
    Decoder *decoder = &vlm->decoder;
    g_autoptr(GString) text = g_string_new(essay->prompt.opening);
    int slot = begin(vlm, &essay->prompt, essay->max_tokens, error);
    if (slot == NO_SLOT)
        return NULL;
    for (int i = 0; i < essay->max_tokens; i++) {
        Prediction prediction;
        if (!decoder_run(decoder, compute, error) ||
            !decoder_predict(decoder, compute, &slot, 1, &prediction, error))
            return NULL;
        gsize last = text->len;
        slot = decoder_follow(decoder, slot, choose(vlm, essay, &prediction, text));
        if (text->len == last ||
            (essay->is_complete && essay->is_complete(text, last, essay->data)))
            break;
    }
    return g_utf8_make_valid(text->str, (gssize)text->len);
}

gboolean vlm_first_choices(Vlm *vlm, const Compute *compute, const Prompt *prompt,
                           const int *answer, int length, int *choices, GError **error)
{
    g_autofree int *slots = g_new(int, length + 1);
    g_autofree Prediction *predictions = g_new(Prediction, length);
    if ((slots[0] = begin(vlm, prompt, length, error)) == NO_SLOT)
        return FALSE;
    for (int i = 0; i + 1 < length; i++)
        slots[i + 1] = decoder_follow(&vlm->decoder, slots[i], answer[i]);
    if (!decoder_run(&vlm->decoder, compute, error) ||
        !decoder_predict(&vlm->decoder, compute, slots, length, predictions, error))
        return FALSE;
    for (int i = 0; i < length; i++)
        choices[i] = predictions[i].best->token;
    return TRUE;
}
