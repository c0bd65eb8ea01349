#include "record/masks/bitmap.h"

Vertex bitmap_pixel(Vertex point, int width, int height)
{
    return (Vertex){MIN(point.x * width / UNITS, width - 1),
                    MIN(point.y * height / UNITS, height - 1)};
}

static float pixel_centre(int pixel, int pixels)
{
    return (float)((pixel + 0.5) * UNITS / pixels);
}

/* The first pixel whose centre is at `units` or past it. */
static int first_pixel_from(int units, int pixels)
{
    return (2 * units * pixels + UNITS - 1) / (2 * UNITS);
}

/* `*done` is where the last run ended. */
static void add_run(GArray *runs, guint32 *done, guint32 start, guint32 length)
{
    if (runs->len && start == *done) {
        g_array_index(runs, guint32, runs->len - 1) += length;
    } else {
        guint32 pair[] = {start - *done, length};
        g_array_append_vals(runs, pair, 2);
    }
    *done = start + length;
}

static void add_column(GArray *runs, guint32 *done, guint32 start, const guint8 *on, int length)
{
    for (const guint8 *from = on, *end = on + length; (from = memchr(from, 1, end - from));) {
        const guint8 *to = memchr(from, 0, end - from);
        to = to ? to : end;
        add_run(runs, done, start + (guint32)(from - on), (guint32)(to - from));
        from = to;
    }
}

GArray *bitmap_runs(const MaskField *fields, const Vertex *points, int count, int object, int width,
                    int height)
{
    UnitBox box = fields[object].box;
    int left = first_pixel_from(box.left, width), right = first_pixel_from(box.right, width);
    int top = first_pixel_from(box.top, height), rows = first_pixel_from(box.bottom, height) - top;
    g_autofree float *ys = g_new(float, rows + 1);
    for (int i = 0; i < rows; i++)
        ys[i] = pixel_centre(top + i, height);
    g_autofree Vertex *anchors = g_new0(Vertex, count);
    for (int i = 0; i < count; i++)
        anchors[i] = bitmap_pixel(points[i], width, height);

    /* The object's own anchor can be in a pixel whose centre is outside the box. */
    Vertex own = bitmap_pixel(points[object], width, height);
    int first = MIN(top, own.y), length = MAX(top + rows, own.y + 1) - first;
    g_autoptr(FieldReader) reader = field_reader_new(fields, count, object, ys, rows);
    g_autofree guint8 *on = g_malloc(length);
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(guint32));
    guint32 done = 0;
    for (int x = MIN(left, own.x); x < MAX(right, own.x + 1); x++) {
        memset(on, 0, length);
        if (x >= left && x < right && rows) {
            const float *values = field_reader_column(reader, pixel_centre(x, width));
            for (int i = 0; i < rows; i++)
                on[top - first + i] = values[i] > 0;
        }
        for (int i = count - 1; i >= 0; i--)
            if (anchors[i].x == x && anchors[i].y >= first && anchors[i].y < first + length)
                on[anchors[i].y - first] = i == object;
        add_column(runs, &done, (guint32)x * height + first, on, length);
    }
    guint32 rest = (guint32)width * height - done;
    if (rest)
        g_array_append_val(runs, rest);
    return runs;
}
