#pragma once

#include "record/options.h"
#include "record/record.h"

char *record_to_json(const OasisRecord *record, const OasisOptions *options);
