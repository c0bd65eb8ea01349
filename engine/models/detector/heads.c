#include "models/detector/heads.h"

#include "models/detector/detector.h"
#include "models/names.h"
#include "ops/box.h"
#include "runtime/error.h"
#include "runtime/json-input.h"
#include "runtime/order.h"

#include <math.h>

/* A score is the logistic function of a weighted sum of these. weights/training/detector/scores.py
 * fits the weights. */
enum {
    FEATURE_ONE,
    FEATURE_LOG_ODDS, /* the model's own, which is overconfident */
    FEATURE_LOG_AREA, /* small boxes are more often wrong */
    FEATURE_OVERLAP,  /* with a likelier box of the same name, of which this may be a repeat */
    N_FEATURES,
};

#define SMALLEST_AREA 1e-6f

static void pack_calibration(Packer *packer, JsonObject *config)
{
    Shape learnt_shape = SHAPE(ARRAY_U8, 0), score_shape = SHAPE(ARRAY_F32, N_FEATURES);
    g_autoptr(Safetensors) scores =
        packer->error ? NULL : safetensors_open_built_in(DETECTOR_SCORES, &packer->error);
    g_autofree float *weights =
        scores ? safetensors_read(scores, "weights", &score_shape, &packer->error) : NULL;
    g_autofree guint8 *learnt =
        weights ? safetensors_read(scores, "learnt", &learnt_shape, &packer->error) : NULL;
    if (!learnt)
        return;
    packer_write(packer, "score", "weights", score_shape, weights);

    JsonObject *given = json_input_object(json_object_get_member(config, "id2label"));
    JsonArray *labels = json_array_new();
    json_object_set_array_member(model_writer_config(packer->writer), "labels", labels);
    for (int id = 0; id < learnt_shape.dims[0] && !packer->error; id++) {
        const char *label =
            given ? json_input_string(json_object_get_member(given, NAME("%d", id))) : NULL;
        if (!label)
            error_set(&packer->error, OASIS_ERROR_MODEL, "config.json has no label %d", id);
        json_array_add_string_element(labels, learnt[id] ? label : NULL);
    }
}

void heads_pack(Packer *packer, JsonObject *config)
{
    pack_float_dense(packer, "classes", "class_labels_classifier");
    for (int i = 0; i < BOX_LAYERS; i++)
        pack_float_dense(packer, NAME("box.%d", i), NAME("bbox_predictor.layers.%d", i));
    pack_calibration(packer, config);
}

void heads_load(Heads *heads, Loader *loader, JsonObject *config, int channels)
{
    load_float_dense(loader, &heads->classes, "classes", channels, 0);
    for (int i = 0; i < BOX_LAYERS; i++)
        load_float_dense(loader, &heads->box[i], NAME("box.%d", i),
                         i ? heads->box[i - 1].outputs : channels, 0);
    load_floats(loader, &heads->score_weights, "score.weights", SHAPE(ARRAY_F32, N_FEATURES));

    JsonArray *labels = json_input_array(json_object_get_member(config, "labels"));
    int count = labels ? (int)json_array_get_length(labels) : 0, named = 0;
    heads->n_classes = count < heads->classes.outputs ? count : 0;
    heads->labels = g_new0(const char *, heads->n_classes);
    heads->names = g_new0(const char *, heads->n_classes + 1);
    for (int id = 0; id < heads->n_classes; id++) {
        const char *label = json_input_string(json_array_get_element(labels, id));
        if (label) /* interned, since records outlive the model */
            heads->labels[id] = heads->names[named++] = g_intern_string(label);
    }
    loader_require(loader, named > 0, "the list of labels");
}

void heads_clear(Heads *heads)
{
    g_free(heads->labels);
    g_free(heads->names);
}

void heads_take_memory(const Heads *heads, int queries, HeadsMemory *memory, Arena *arena)
{
    memory->logits = tensor_take_tokens(arena, queries, heads->classes.outputs, TRUE);
    for (int i = 0; i < BOX_LAYERS; i++)
        memory->box[i] = tensor_take_tokens(arena, queries, heads->box[i].outputs, TRUE);
}

void heads_run(const Heads *heads, const Compute *compute, const HeadsMemory *memory,
               const Tensor *tokens)
{
    float_linear(compute, &heads->classes, FALSE, tokens, &memory->logits);
    for (int i = 0; i < BOX_LAYERS; i++)
        float_linear(compute, &heads->box[i], i < BOX_LAYERS - 1, i ? &memory->box[i - 1] : tokens,
                     &memory->box[i]);
    observe(compute, "logits", 0, &memory->logits);
    observe(compute, "boxes", 0, &memory->box[BOX_LAYERS - 1]);
}

void heads_favour(const Heads *heads, const HeadsMemory *memory, const char *const *names,
                  float bonus)
{
    for (int id = 0; names && id < heads->n_classes; id++)
        if (heads->labels[id] && g_strv_contains(names, heads->labels[id]))
            for (int query = 0; query < memory->logits.width; query++)
                ((float *)tensor_at(&memory->logits, query, 0))[id] += bonus;
}

static float logistic(float x)
{
    return 1 / (1 + expf(-x));
}

static int best_class(const Heads *heads, const float *logits)
{
    int best = -1;
    for (int id = 0; id < heads->n_classes; id++)
        if (heads->labels[id] && (best < 0 || logits[id] > logits[best]))
            best = id;
    return best;
}

/* Against every other class, and against nothing. */
static float log_odds(const Heads *heads, const float *logits, int best)
{
    float others = 0;
    for (int id = 0; id <= heads->n_classes; id++)
        others += id == best ? 0 : expf(logits[id] - logits[best]);
    return -logf(others);
}

static OasisBox read_box(const float *outputs)
{
    float x = logistic(outputs[0]), y = logistic(outputs[1]);
    float half_width = logistic(outputs[2]) / 2, half_height = logistic(outputs[3]) / 2;
    return (OasisBox){fmaxf(x - half_width, 0), fmaxf(y - half_height, 0), fminf(x + half_width, 1),
                      fminf(y + half_height, 1)};
}

static int best_first(gconstpointer a, gconstpointer b)
{
    return higher_first(((const Detection *)a)->score, ((const Detection *)b)->score);
}

/* From log odds, in falling order, to scores. */
static void calibrate(const float *weights, Detection *detections, guint count)
{
    for (Detection *one = detections; one < detections + count; one++) {
        float overlap = 0;
        for (const Detection *likelier = detections; likelier < one; likelier++)
            if (likelier->name == one->name)
                overlap = fmaxf(overlap, box_iou(likelier->box, one->box));
        one->score = logistic(weights[FEATURE_ONE] + weights[FEATURE_LOG_ODDS] * one->score +
                              weights[FEATURE_LOG_AREA] * logf(box_area(one->box) + SMALLEST_AREA) +
                              weights[FEATURE_OVERLAP] * overlap);
    }
}

GArray *heads_read(const Heads *heads, const HeadsMemory *memory)
{
    GArray *detections = g_array_sized_new(FALSE, FALSE, sizeof(Detection), memory->logits.width);
    for (int query = 0; query < memory->logits.width; query++) {
        const float *logits = tensor_at(&memory->logits, query, 0);
        int best = best_class(heads, logits);
        Detection detection = {heads->labels[best], log_odds(heads, logits, best),
                               read_box(tensor_at(&memory->box[BOX_LAYERS - 1], query, 0)), best};
        g_array_append_val(detections, detection);
    }
    g_array_sort(detections, best_first);
    calibrate(heads->score_weights, (Detection *)detections->data, detections->len);
    g_array_sort(detections, best_first);
    return detections;
}
