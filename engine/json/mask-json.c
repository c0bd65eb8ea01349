#include "json/mask-json.h"

/* With a comma after it. A bitmap has thousands, and printf would take longer than making them. */
static void write_number(GString *json, guint number)
{
    char text[12], *end = text + sizeof text, *start = end;
    *--start = ',';
    do
        *--start = (char)('0' + number % 10);
    while (number /= 10);
    g_string_append_len(json, start, end - start);
}

/* Lists here are never empty, so they end with a comma. */
static void close_list(GString *json)
{
    json->str[json->len - 1] = ']';
}

static void write_ring(GString *json, const GArray *ring)
{
    g_string_append_c(json, '[');
    for (guint i = 0; i < ring->len; i++) {
        write_number(json, g_array_index(ring, Vertex, i).x);
        write_number(json, g_array_index(ring, Vertex, i).y);
    }
    close_list(json);
}

void mask_to_json(GString *json, const ObjectMask *mask, MaskFormat format)
{
    if (format == MASK_LARGEST) {
        write_ring(json, mask->rings->pdata[0]);
    } else if (format == MASK_MERGED) {
        g_autoptr(GArray) merged = polygon_merge(mask->rings);
        write_ring(json, merged);
    } else if (format == MASK_POLYGONS) {
        g_string_append_c(json, '[');
        for (guint i = 0; i < mask->rings->len; i++) {
            write_ring(json, mask->rings->pdata[i]);
            g_string_append_c(json, ',');
        }
        close_list(json);
    } else {
        g_string_append_printf(json, "{\"size\":[%d,%d],\"counts\":[", mask->height, mask->width);
        for (guint i = 0; i < mask->runs->len; i++)
            write_number(json, g_array_index(mask->runs, guint32, i));
        close_list(json);
        g_string_append_c(json, '}');
    }
}
