#include "placement.h"

#include <math.h>

static double covered_area(cairo_rectangle_t label, const GArray *taken)
{
    double area = 0;
    for (guint i = 0; i < taken->len; i++) {
        cairo_rectangle_t other = g_array_index(taken, cairo_rectangle_t, i);
        double across = fmin(label.x + label.width, other.x + other.width) - fmax(label.x, other.x);
        double down = fmin(label.y + label.height, other.y + other.height) - fmax(label.y, other.y);
        area += fmax(across, 0) * fmax(down, 0);
    }
    return area;
}

void gst_oasis_place_label(cairo_rectangle_t *label, cairo_rectangle_t box, double width,
                           double height, const GArray *taken)
{
    double right = box.x + box.width, bottom = box.y + box.height;
    double above = box.y - label->height, flush_right = right - label->width;
    /* In order of preference: at the top, at the bottom, beside. */
    const struct {
        double x, y;
    } places[] = {
        {box.x, above},
        {flush_right, above},
        {box.x, box.y},
        {flush_right, box.y},
        {box.x, bottom},
        {flush_right, bottom},
        {box.x, bottom - label->height},
        {right, box.y},
        {box.x - label->width, box.y},
    };

    double least = INFINITY;
    for (guint i = 0; i < G_N_ELEMENTS(places) && least > 0; i++) {
        cairo_rectangle_t trial = *label;
        trial.x = fmax(0, floor(fmin(places[i].x, width - label->width)));
        trial.y = fmax(0, floor(fmin(places[i].y, height - label->height)));
        double area = covered_area(trial, taken);
        if (area < least) {
            least = area;
            *label = trial;
        }
    }
}

void gst_oasis_place_note(cairo_rectangle_t *label, cairo_rectangle_t box, double width,
                          double height, const GArray *taken)
{
    label->x = fmax(0, floor(fmin(box.x, width - label->width)));
    label->y = fmax(0, floor(fmin(box.y, height - label->height)));
    while (covered_area(*label, taken) > 0)
        label->y += label->height;
}
