#pragma once

#include <oasis/oasis.h>

static inline float box_area(OasisBox box)
{
    return MAX(box.right - box.left, 0) * MAX(box.bottom - box.top, 0);
}

/* Intersection over union. */
static inline float box_iou(OasisBox a, OasisBox b)
{
    float shared = box_area((OasisBox){MAX(a.left, b.left), MAX(a.top, b.top),
                                       MIN(a.right, b.right), MIN(a.bottom, b.bottom)});
    return shared > 0 ? shared / (box_area(a) + box_area(b) - shared) : 0;
}

/* `box` is on the axes of `region`; the result is on the axes that `region` is on. */
static inline OasisBox box_within(OasisBox region, OasisBox box)
{
    float width = region.right - region.left, height = region.bottom - region.top;
    return (OasisBox){region.left + box.left * width, region.top + box.top * height,
                      region.left + box.right * width, region.top + box.bottom * height};
}
