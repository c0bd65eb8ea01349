/* Where a label goes. */
#pragma once

#include <cairo.h>
#include <glib.h>

/* Moves `label`, whose size is set, to an edge of `box`. It stays within a picture of this size,
 * and covers as little as it can of `taken`, an array of cairo_rectangle_t. */
void gst_oasis_place_label(cairo_rectangle_t *label, cairo_rectangle_t box, double width,
                           double height, const GArray *taken);

/* The same, but in the first free row down from the top left corner of `box`. */
void gst_oasis_place_note(cairo_rectangle_t *label, cairo_rectangle_t box, double width,
                          double height, const GArray *taken);
