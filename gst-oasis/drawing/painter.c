#include "painter.h"

#include "pictures/picture.h"
#include "placement.h"

#include <math.h>
#include <pango/pangocairo.h>

#define FONT "Sans Bold"
#define MIN_FONT_PIXELS 11
#define FONTS_PER_SIDE 48 /* of a square with the picture's area */
#define LINES_PER_FONT 9
#define SHADOW_OPACITY 0.45
#define CAIRO_MAX_SIDE 32767

struct GstOasisPainter {
    PangoLayout *layout;
};

/* The picture as the viewer sees it: upright, in square pixels. */
typedef struct {
    cairo_t *cairo;
    cairo_matrix_t from_results;
    double width, height;
    double font_size, line_width;
} Canvas;

/* Each takes the stored picture to the upright one, both as the unit square. */
static const cairo_matrix_t turns[] = {
    [OASIS_ORIENTATION_UPRIGHT] = {1, 0, 0, 1, 0, 0},
    [OASIS_ORIENTATION_TURN_90] = {0, 1, -1, 0, 1, 0},
    [OASIS_ORIENTATION_TURN_180] = {-1, 0, 0, -1, 1, 1},
    [OASIS_ORIENTATION_TURN_270] = {0, -1, 1, 0, 0, 1},
    [OASIS_ORIENTATION_MIRROR] = {-1, 0, 0, 1, 1, 0},
    [OASIS_ORIENTATION_FLIP] = {1, 0, 0, -1, 0, 1},
    [OASIS_ORIENTATION_TRANSPOSE] = {0, 1, 1, 0, 0, 0},
    [OASIS_ORIENTATION_TRANSVERSE] = {0, -1, -1, 0, 1, 1},
};

GstOasisPainter *gst_oasis_painter_new(void)
{
    /* Not the default font map, which belongs to the thread that first asks for it. */
    PangoFontMap *fonts = pango_cairo_font_map_new();
    PangoContext *context = pango_font_map_create_context(fonts);
    g_object_unref(fonts);

    /* The desktop's settings are for its screen's subpixels, and not for a turned picture. */
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    pango_cairo_context_set_font_options(context, options);
    cairo_font_options_destroy(options);

    GstOasisPainter *painter = g_new(GstOasisPainter, 1);
    painter->layout = pango_layout_new(context);
    pango_layout_set_single_paragraph_mode(painter->layout, TRUE);
    pango_layout_set_ellipsize(painter->layout, PANGO_ELLIPSIZE_END);
    g_object_unref(context);
    return painter;
}

void gst_oasis_painter_free(GstOasisPainter *painter)
{
    g_object_unref(painter->layout);
    g_free(painter);
}

static Canvas canvas_on(cairo_t *cairo, OasisRect area, double pixel_aspect,
                        OasisOrientation orientation)
{
    double width = area.width * sqrt(pixel_aspect), height = area.height / sqrt(pixel_aspect);
    gboolean swaps_axes = gst_oasis_orientation_swaps_axes(orientation);
    Canvas canvas = {
        .cairo = cairo,
        .width = swaps_axes ? height : width,
        .height = swaps_axes ? width : height,
        .font_size = fmax(MIN_FONT_PIXELS, round(sqrt(width * height) / FONTS_PER_SIDE)),
    };
    /* A line of one pixel could miss the colour samples of 4:2:0 video. */
    canvas.line_width = fmax(2, round(canvas.font_size / LINES_PER_FONT));

    cairo_matrix_t size;
    cairo_matrix_init_scale(&size, canvas.width, canvas.height);
    cairo_matrix_multiply(&canvas.from_results, &turns[orientation], &size);

    cairo_matrix_t to_results = canvas.from_results;
    cairo_matrix_invert(&to_results);
    cairo_scale(cairo, area.width, area.height);
    cairo_transform(cairo, &to_results);
    return canvas;
}

/* On whole pixels, so that its edges are sharp. */
static cairo_rectangle_t box_on(const Canvas *canvas, OasisBox box)
{
    double x0 = box.left, y0 = box.top, x1 = box.right, y1 = box.bottom;
    cairo_matrix_transform_point(&canvas->from_results, &x0, &y0);
    cairo_matrix_transform_point(&canvas->from_results, &x1, &y1);
    double left = round(fmin(x0, x1)), top = round(fmin(y0, y1));
    return (cairo_rectangle_t){left, top, round(fmax(x0, x1)) - left, round(fmax(y0, y1)) - top};
}

static gboolean has_box(const GstOasisMark *mark)
{
    return !mark->is_note || mark->box.right > mark->box.left;
}

static void set_color(cairo_t *cairo, GstOasisColor color)
{
    cairo_set_source_rgb(cairo, color.red, color.green, color.blue);
}

/* Over a wider dark line, so that it shows on any background. */
static void stroke(const Canvas *canvas, GstOasisColor color)
{
    cairo_set_source_rgba(canvas->cairo, 0, 0, 0, SHADOW_OPACITY);
    cairo_set_line_width(canvas->cairo, 2 * canvas->line_width);
    cairo_stroke_preserve(canvas->cairo);
    set_color(canvas->cairo, color);
    cairo_set_line_width(canvas->cairo, canvas->line_width);
    cairo_stroke(canvas->cairo);
}

static void draw_outlines(const Canvas *canvas, const GstOasisMark *mark)
{
    cairo_save(canvas->cairo);
    cairo_transform(canvas->cairo, &canvas->from_results);
    for (guint i = 0; i < mark->n_outlines; i++) {
        const OasisOutline *outline = &mark->outlines[i];
        cairo_new_sub_path(canvas->cairo);
        for (guint p = 0; p < outline->n_points; p++)
            cairo_line_to(canvas->cairo, outline->points[p].x, outline->points[p].y);
        cairo_close_path(canvas->cairo);
    }
    cairo_restore(canvas->cairo);

    /* Round ends also make a dot of a part that has shrunk to nothing. */
    cairo_set_line_join(canvas->cairo, CAIRO_LINE_JOIN_ROUND);
    cairo_set_line_cap(canvas->cairo, CAIRO_LINE_CAP_ROUND);
    stroke(canvas, mark->color);
}

/* The line lies inside the box, so that it shows in full at the picture's edge. */
static void draw_box(const Canvas *canvas, const GstOasisMark *mark)
{
    cairo_rectangle_t box = box_on(canvas, mark->box);
    double line = canvas->line_width;
    cairo_rectangle(canvas->cairo, box.x + line / 2, box.y + line / 2, box.width - line,
                    box.height - line);
    cairo_set_line_join(canvas->cairo, CAIRO_LINE_JOIN_MITER);
    stroke(canvas, mark->color);
}

static void draw_label(const Canvas *canvas, PangoLayout *layout, const GstOasisMark *mark,
                       GArray *taken)
{
    double padding = round(canvas->font_size / 4);
    pango_layout_set_width(layout, pango_units_from_double(fmax(0, canvas->width - 2 * padding)));
    pango_layout_set_text(layout, mark->label, -1);
    PangoRectangle text;
    pango_layout_get_pixel_extents(layout, NULL, &text);

    cairo_rectangle_t label = {.width = text.width + 2 * padding, .height = text.height};
    cairo_rectangle_t box = has_box(mark) ? box_on(canvas, mark->box) : (cairo_rectangle_t){0};
    (mark->is_note ? gst_oasis_place_note : gst_oasis_place_label)(&label, box, canvas->width,
                                                                   canvas->height, taken);
    g_array_append_val(taken, label);

    set_color(canvas->cairo, mark->color);
    cairo_rectangle(canvas->cairo, label.x, label.y, label.width, label.height);
    cairo_fill(canvas->cairo);
    cairo_set_source_rgb(canvas->cairo, 0, 0, 0);
    cairo_move_to(canvas->cairo, label.x + padding - text.x, label.y);
    pango_cairo_show_layout(canvas->cairo, layout);
    cairo_new_path(canvas->cairo);
}

static void draw_marks(const Canvas *canvas, PangoLayout *layout, const GArray *marks)
{
    g_autoptr(GArray) taken = g_array_new(FALSE, FALSE, sizeof(cairo_rectangle_t));
    for (guint i = marks->len; i-- > 0;) {
        const GstOasisMark *mark = &g_array_index(marks, GstOasisMark, i);
        draw_outlines(canvas, mark);
        if (has_box(mark))
            draw_box(canvas, mark);
        if (mark->keep_clear)
            g_array_append_vals(taken, (cairo_rectangle_t[]){box_on(canvas, mark->box)}, 1);
    }

    g_autoptr(PangoFontDescription) font = pango_font_description_from_string(FONT);
    pango_font_description_set_absolute_size(font, canvas->font_size * PANGO_SCALE);
    pango_layout_set_font_description(layout, font);
    for (guint i = 0; i < marks->len; i++)
        draw_label(canvas, layout, &g_array_index(marks, GstOasisMark, i), taken);
}

static void blend(cairo_surface_t *layer, GstVideoFrame *frame, OasisRect area)
{
    cairo_surface_flush(layer);
    GstVideoFrame source = {.data = {cairo_image_surface_get_data(layer)}};
    gst_video_info_set_format(&source.info, GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB,
                              cairo_image_surface_get_width(layer),
                              cairo_image_surface_get_height(layer));
    source.info.flags |= GST_VIDEO_FLAG_PREMULTIPLIED_ALPHA;
    gst_video_blend(frame, &source, area.x, area.y, 1);
}

gboolean gst_oasis_painter_draw(GstOasisPainter *painter, const GArray *marks, GstVideoFrame *frame,
                                OasisRect area, OasisOrientation orientation, GError **error)
{
    cairo_surface_t *layer = cairo_image_surface_create(
        CAIRO_FORMAT_ARGB32, MIN(area.width, CAIRO_MAX_SIDE), MIN(area.height, CAIRO_MAX_SIDE));
    cairo_t *cairo = cairo_create(layer);
    Canvas canvas =
        canvas_on(cairo, area, (double)frame->info.par_n / frame->info.par_d, orientation);
    draw_marks(&canvas, painter->layout, marks);

    cairo_status_t status = cairo_status(cairo);
    if (status == CAIRO_STATUS_SUCCESS)
        blend(layer, frame, area);
    else
        g_set_error(error, OASIS_ERROR, OASIS_ERROR_RESOURCES, "cannot draw on %dx%d pixels: %s",
                    area.width, area.height, cairo_status_to_string(status));
    cairo_destroy(cairo);
    cairo_surface_destroy(layer);
    return status == CAIRO_STATUS_SUCCESS;
}
