#include "record/masks/masks.h"

#include "record/masks/bitmap.h"
#include "record/masks/colour.h"
#include "record/masks/outline.h"
#include "record/masks/shape.h"

#define COLOUR_SAMPLES 20 /* a side */
#define HEAD_SHARE 0.25f
#define SLIVER_SHARE 0.15f /* of the box */

typedef struct {
    const MaskSource *source;
    const OasisOptions *options;
    int count, width, height;
    gboolean has_colour;
    OasisObject *objects;
    ObjectMask *masks;
    MaskField *fields;
    Vertex *points;
} Job;

/* From the stored picture to the upright part that the detector saw. */
static OasisBox as_seen(const MaskSource *source, OasisBox box)
{
    return picture_box_to_upright(source->picture, box_relative(source->seen, box));
}

/* A person's colour is that of their clothes, never of their skin or hair. */
static const char *colour_under(const MaskSource *source, const Lattice *lattice,
                                const OasisObject *object)
{
    ColourPoll poll = {.skips_skin = g_str_equal(object->name, "person")};
    OasisBox box = as_seen(source, object->box);
    float highest = poll.skips_skin ? box.top + HEAD_SHARE * (box.bottom - box.top) : 0;
    const Tensor *pixels = source->pixels;
    for (int x = 1; x < lattice->width; x += DIVIDE_UP(lattice->width, COLOUR_SAMPLES)) {
        for (int y = 1; y < lattice->height; y += DIVIDE_UP(lattice->height, COLOUR_SAMPLES)) {
            float across = (float)lattice->xs[x] / UNITS, down = (float)lattice->ys[y] / UNITS;
            OasisBox at = as_seen(source, (OasisBox){across, down, across, down});
            int column = (int)(at.left * (float)pixels->width),
                row = (int)(at.top * (float)pixels->height);
            if (lattice->values[x][y] > 0 && at.top >= highest)
                colour_poll_add(&poll, tensor_at(pixels, CLAMP(column, 0, pixels->width - 1),
                                                 CLAMP(row, 0, pixels->height - 1)));
        }
    }
    return colour_poll_winner(&poll);
}

static gboolean is_sliver(const Lattice *lattice)
{
    int inside = 0;
    for (int x = 0; x < lattice->width; x++)
        for (int y = 0; y < lattice->height; y++)
            inside += lattice->values[x][y] > 0;
    return (float)inside < SLIVER_SHARE * (float)(lattice->width * lattice->height);
}

static void trace_task(gconstpointer data, int i, int thread)
{
    const Job *job = data;
    Lattice lattice;
    lattice_sample(&lattice, job->fields, job->count, i);
    GPtrArray *rings = job->masks[i].rings =
        outline_trace(&lattice, job->options->mask_tolerance, job->width, job->height);
    if (rings->len && !outline_inner_point(&lattice, rings->pdata[0], &job->points[i]))
        g_ptr_array_set_size(rings, 0);

    if (options_fields(job->options) & FIELD_DESCRIPTION) {
        /* What a repeat of the object has left over would tell nothing about it. */
        if (is_sliver(&lattice))
            lattice_sample(&lattice, &job->fields[i], 1, 0);
        ShapeWords words = shape_describe(&lattice, job->source->picture);
        job->objects[i].size = words.size;
        job->objects[i].shape = words.shape;
        job->objects[i].color =
            job->has_colour ? colour_under(job->source, &lattice, &job->objects[i]) : NULL;
    }
}

static Vertex likeliest_place(const MaskField *field)
{
    int best = 0; /* one loop: Clang 22 hangs on the nested ones, looking for a CRC in them */
    for (int i = 1; i < MASK_GRID * MASK_GRID; i++)
        if (field->grid[i / MASK_GRID][i % MASK_GRID] >
            field->grid[best / MASK_GRID][best % MASK_GRID])
            best = i;
    int best_x = best / MASK_GRID, best_y = best % MASK_GRID;
    float x = ((float)best_x + 0.5f) / MASK_GRID, y = ((float)best_y + 0.5f) / MASK_GRID;
    OasisBox at = box_within(field->region, (OasisBox){x, y, x, y});
    return (Vertex){to_units(at.left, field->box.left, field->box.right),
                    to_units(at.top, field->box.top, field->box.bottom)};
}

static gboolean is_taken(const Job *job, Vertex point)
{
    Vertex pixel = bitmap_pixel(point, job->width, job->height);
    for (int i = 0; i < job->count; i++) {
        Vertex other = bitmap_pixel(job->points[i], job->width, job->height);
        if (job->masks[i].rings->len && other.x == pixel.x && other.y == pixel.y)
            return TRUE;
    }
    return FALSE;
}

/* An object that lost all of its pixels, to the threshold or to others, keeps one. */
static void keep_a_speck(const Job *job, int i)
{
    UnitBox box = job->fields[i].box;
    Vertex point = likeliest_place(&job->fields[i]);
    for (int tries = box.right - box.left; tries > 0 && is_taken(job, point); tries--)
        point.x = point.x < box.right ? point.x + 1 : box.left;
    int left = MAX(point.x - 1, box.left), right = MIN(point.x + 1, box.right);
    int top = MAX(point.y - 1, box.top), bottom = MIN(point.y + 1, box.bottom);
    const Vertex corners[] = {{left, top}, {left, bottom}, {right, bottom}, {right, top}};
    g_ptr_array_add(job->masks[i].rings,
                    g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(Vertex)), corners, 4));
    job->points[i] = point;
}

static void bitmap_task(gconstpointer data, int i, int thread)
{
    const Job *job = data;
    job->masks[i].runs =
        bitmap_runs(job->fields, job->points, job->count, i, job->width, job->height);
}

static OasisPoint as_share(Vertex vertex)
{
    return (OasisPoint){(float)vertex.x / UNITS, (float)vertex.y / UNITS};
}

static void publish(ObjectMask *mask, OasisObject *object)
{
    guint total = 0;
    for (guint i = 0; i < mask->rings->len; i++)
        total += ((GArray *)mask->rings->pdata[i])->len;
    OasisPoint *next = mask->points = g_new(OasisPoint, total);
    object->outlines = mask->outlines = g_new(OasisOutline, mask->rings->len);
    object->n_outlines = mask->rings->len;
    object->point = as_share(mask->point);
    for (guint i = 0; i < mask->rings->len; i++) {
        const GArray *ring = mask->rings->pdata[i];
        mask->outlines[i] = (OasisOutline){next, ring->len};
        for (guint v = 0; v < ring->len; v++)
            *next++ = as_share(g_array_index(ring, Vertex, v));
    }
}

static void mask_clear(gpointer data)
{
    ObjectMask *mask = data;
    g_clear_pointer(&mask->rings, g_ptr_array_unref);
    g_clear_pointer(&mask->runs, g_array_unref);
    g_free(mask->outlines);
    g_free(mask->points);
}

GArray *masks_make(Team *team, const MaskSource *source, const MaskLogits *logits, GArray *objects,
                   const OasisOptions *options, GError **error)
{
    int count = (int)objects->len;
    g_autoptr(GArray) masks = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(ObjectMask)), count);
    g_array_set_clear_func(masks, mask_clear);
    g_autofree MaskField *fields = g_new(MaskField, count);
    g_autofree Vertex *points = g_new0(Vertex, count);
    OasisRect area = picture_area(source->picture);
    Job job = {source,
               options,
               count,
               area.width,
               area.height,
               source->pixels && colour_is_present(source->pixels),
               (OasisObject *)objects->data,
               (ObjectMask *)masks->data,
               fields,
               points};
    for (int i = 0; i < count; i++)
        field_init(&fields[i], &logits[i], &job.objects[i], source->picture,
                   options->mask_threshold);

    team_for(team, count, trace_task, &job);
    if (team_check_cancelled(team, error))
        return NULL;
    for (int i = 0; i < count; i++) {
        if (!job.masks[i].rings->len)
            keep_a_speck(&job, i);
        job.masks[i].point = points[i];
        job.masks[i].width = area.width;
        job.masks[i].height = area.height;
        publish(&job.masks[i], &job.objects[i]);
    }
    if (options_fields(options) & FIELD_MASK && options->mask_format == MASK_BITMAP)
        team_for(team, count, bitmap_task, &job);
    return team_check_cancelled(team, error) ? NULL : g_steal_pointer(&masks);
}
