/* The `scene` section. */
#pragma once

#include "record/interview.h"
#include "record/study.h"

typedef struct {
    const Verdict *place, *setting, *sky;
} SceneQuestions;

SceneQuestions scene_ask(const Study *study, Interview *interview);
void scene_conclude(Study *study, const SceneQuestions *questions);
