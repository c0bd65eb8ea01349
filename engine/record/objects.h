/* The `objects` section. */
#pragma once

#include "models/detector/detector.h"
#include "record/options.h"

gboolean objects_check_options(const Detector *detector, const OasisOptions *options,
                               GError **error);

/* An array of OasisObject, best first. */
GArray *objects_find(Detector *detector, const Compute *compute, const OasisPicture *picture,
                     const OasisOptions *options, GError **error);

/* What the options keep of `detections`, which were made within `region` of `picture`. */
GArray *objects_select(const GArray *detections, const OasisPicture *picture, OasisBox region,
                       const OasisOptions *options);
