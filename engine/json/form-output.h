#pragma once

#include "form/answers.h"

char *answers_to_json(const OasisAnswers *answers);
