#pragma once

#include <math.h>
#include <oasis/oasis.h>

static inline float box_area(OasisBox box)
{
    return MAX(box.right - box.left, 0) * MAX(box.bottom - box.top, 0);
}

static inline gboolean box_equal(OasisBox a, OasisBox b)
{
    return a.left == b.left && a.top == b.top && a.right == b.right && a.bottom == b.bottom;
}

static inline float box_shared_area(OasisBox a, OasisBox b)
{
    return box_area((OasisBox){MAX(a.left, b.left), MAX(a.top, b.top), MIN(a.right, b.right),
                               MIN(a.bottom, b.bottom)});
}

/* Intersection over union. */
static inline float box_iou(OasisBox a, OasisBox b)
{
    float shared = box_shared_area(a, b);
    return shared > 0 ? shared / (box_area(a) + box_area(b) - shared) : 0;
}

/* `box` is on the axes of `region`; the result is on the axes that `region` is on. */
static inline OasisBox box_within(OasisBox region, OasisBox box)
{
    float width = region.right - region.left, height = region.bottom - region.top;
    return (OasisBox){region.left + box.left * width, region.top + box.top * height,
                      region.left + box.right * width, region.top + box.bottom * height};
}

/* The least box that holds both. */
static inline OasisBox box_union(OasisBox a, OasisBox b)
{
    return (OasisBox){MIN(a.left, b.left), MIN(a.top, b.top), MAX(a.right, b.right),
                      MAX(a.bottom, b.bottom)};
}

/* The part of `box` that is in `bounds`. */
static inline OasisBox box_clipped(OasisBox box, OasisBox bounds)
{
    return (OasisBox){
        CLAMP(box.left, bounds.left, bounds.right), CLAMP(box.top, bounds.top, bounds.bottom),
        CLAMP(box.right, bounds.left, bounds.right), CLAMP(box.bottom, bounds.top, bounds.bottom)};
}

static inline OasisBox box_moved(OasisBox box, OasisPoint by)
{
    return (OasisBox){box.left + by.x, box.top + by.y, box.right + by.x, box.bottom + by.y};
}

/* On each side. */
static inline OasisBox box_grown(OasisBox box, float across, float down)
{
    return (OasisBox){box.left - across, box.top - down, box.right + across, box.bottom + down};
}

static inline OasisPoint box_centre(OasisBox box)
{
    return (OasisPoint){(box.left + box.right) / 2, (box.top + box.bottom) / 2};
}

static inline float box_width(OasisBox box)
{
    return box.right - box.left;
}

static inline float box_height(OasisBox box)
{
    return box.bottom - box.top;
}

/* The share of `box` that lies in `other`. */
static inline float box_share_in(OasisBox box, OasisBox other)
{
    float shared = box_shared_area(box, other);
    return shared > 0 ? shared / box_area(box) : 0;
}

/* The reverse of box_within(). */
static inline OasisBox box_relative(OasisBox region, OasisBox box)
{
    float width = box_width(region), height = box_height(region);
    return (OasisBox){(box.left - region.left) / width, (box.top - region.top) / height,
                      (box.right - region.left) / width, (box.bottom - region.top) / height};
}

#define WHOLE_BOX ((OasisBox){0, 0, 1, 1})

/* Records give places as whole numbers from 0 to this, on each axis. */
#define UNITS 1000

typedef struct {
    int left, top, right, bottom;
} UnitBox;

static inline int to_units(float share, int least, int most)
{
    long value = lrintf(share * UNITS);
    return (int)CLAMP(value, least, most);
}

/* It has an area. */
static inline UnitBox box_to_units(OasisBox box)
{
    int left = to_units(box.left, 0, UNITS - 1), top = to_units(box.top, 0, UNITS - 1);
    return (UnitBox){left, top, to_units(box.right, left + 1, UNITS),
                     to_units(box.bottom, top + 1, UNITS)};
}
