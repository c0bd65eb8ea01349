#pragma once

#include "record/masks/masks.h"

/* Appends the value of an object's `mask`. */
void mask_to_json(GString *json, const ObjectMask *mask, MaskFormat format);
