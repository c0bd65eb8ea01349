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
