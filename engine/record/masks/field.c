#include "record/masks/field.h"

#include "ops/sample.h"

/* The likelier and the smaller of two objects is favoured: one is less often a repeat, and the
 * other is more often in front. Chosen on the dev split. */
#define CLAIM_BY_SCORE 4.f
#define CLAIM_BY_LOG_AREA (-3.f)

#define SUREST 1e-6 /* thresholds of 0 and 1 have no logit */

void field_init(MaskField *field, const MaskLogits *logits, const OasisObject *object,
                const OasisPicture *picture, double threshold)
{
    field->box = box_to_units(object->box);
    field->region = picture_box_to_stored(picture, logits->region);
    field->claim = CLAIM_BY_SCORE * object->score +
                   CLAIM_BY_LOG_AREA * logf(box_area(object->box) + (float)SUREST);

    threshold = CLAMP(threshold, SUREST, 1 - SUREST);
    float level = (float)log(threshold / (1 - threshold));
    Turn turn = picture_turn(picture);
    for (int x = 0; x < MASK_GRID; x++) {
        for (int y = 0; y < MASK_GRID; y++) {
            int across = turn.transposed ? y : x, down = turn.transposed ? x : y;
            field->grid[x][y] = logits->logits[turn.mirror_y ? MASK_GRID - 1 - down : down]
                                              [turn.mirror_x ? MASK_GRID - 1 - across : across] -
                                level;
        }
    }
}

/* One field at the heights from `first` to `end`, which are those in its box. */
typedef struct {
    const MaskField *field;
    int first, end;
    float *columns; /* [MASK_GRID][end - first]: the grid, already interpolated down */
} Strip;

struct FieldReader {
    Strip own;
    GArray *rivals;
    float *values, *own_values;
};

static Between in_grid(float units, float low, float high)
{
    return between((units / UNITS - low) / (high - low), MASK_GRID, 1);
}

static Strip strip_new(const MaskField *field, const float *ys, int n_ys)
{
    Strip strip = {field};
    while (strip.first < n_ys && ys[strip.first] < (float)field->box.top)
        strip.first++;
    for (strip.end = strip.first; strip.end < n_ys && ys[strip.end] <= (float)field->box.bottom;)
        strip.end++;

    int length = strip.end - strip.first;
    strip.columns = g_new(float, MASK_GRID *length + 1);
    for (int i = 0; i < length; i++) {
        Between at = in_grid(ys[strip.first + i], field->region.top, field->region.bottom);
        for (int x = 0; x < MASK_GRID; x++) {
            const float *column = field->grid[x];
            strip.columns[x * length + i] =
                column[at.before] + (column[at.after] - column[at.before]) * at.fraction;
        }
    }
    return strip;
}

static void strip_clear(gpointer strip)
{
    g_free(((Strip *)strip)->columns);
}

FieldReader *field_reader_new(const MaskField *fields, int count, int object, const float *ys,
                              int n_ys)
{
    FieldReader *reader = g_new(FieldReader, 1);
    *reader = (FieldReader){strip_new(&fields[object], ys, n_ys),
                            g_array_new(FALSE, FALSE, sizeof(Strip)), g_new0(float, n_ys),
                            g_new0(float, n_ys)};
    g_array_set_clear_func(reader->rivals, strip_clear);
    UnitBox box = fields[object].box;
    for (const MaskField *other = fields; other < fields + count; other++) {
        if (other != &fields[object] && other->box.left <= box.right &&
            other->box.right >= box.left && other->box.top <= box.bottom &&
            other->box.bottom >= box.top) {
            Strip rival = strip_new(other, ys, n_ys);
            g_array_append_val(reader->rivals, rival);
        }
    }
    return reader;
}

void field_reader_free(FieldReader *reader)
{
    strip_clear(&reader->own);
    g_array_unref(reader->rivals);
    g_free(reader->values);
    g_free(reader->own_values);
    g_free(reader);
}

/* Both contenders work out the same lead with opposite signs, so they never both win. A tie goes
 * to the one that is first in the record. */
static void contend(FieldReader *reader, const Strip *rival, float x)
{
    const MaskField *field = rival->field;
    int length = rival->end - rival->first;
    Between at = in_grid(x, field->region.left, field->region.right);
    const float *before = rival->columns + at.before * length;
    const float *after = rival->columns + at.after * length;
    const float *restrict own = reader->own_values + rival->first;
    float *restrict values = reader->values + rival->first;
    float own_claim = reader->own.field->claim, claim = field->claim;
    float tie = reader->own.field < field ? G_MINFLOAT : 0;
    for (int i = 0; i < length; i++) {
        float other = before[i] + (after[i] - before[i]) * at.fraction;
        float lead = ((own[i] + own_claim) - (other + claim)) + tie;
        float left = MAX(lead, G_MINFLOAT - other);
        values[i] = MIN(values[i], left);
    }
}

const float *field_reader_column(FieldReader *reader, float x)
{
    const Strip *own = &reader->own;
    int length = own->end - own->first;
    Between at = in_grid(x, own->field->region.left, own->field->region.right);
    const float *before = own->columns + at.before * length;
    const float *after = own->columns + at.after * length;
    float *restrict values = reader->own_values + own->first;
    for (int i = 0; i < length; i++)
        values[i] = before[i] + (after[i] - before[i]) * at.fraction;
    memcpy(reader->values + own->first, values, length * sizeof *values);

    for (guint i = 0; i < reader->rivals->len; i++) {
        const Strip *rival = &g_array_index(reader->rivals, Strip, i);
        if (x >= (float)rival->field->box.left && x <= (float)rival->field->box.right)
            contend(reader, rival, x);
    }
    return reader->values;
}
