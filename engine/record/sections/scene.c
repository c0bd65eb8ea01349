#include "record/sections/scene.h"

#include "record/sections/regions.h"

#include <math.h>

/* Chosen on the dev split. Two wordings must agree on a setting, unless one is all but sure. */
#define AGREED 0.55f
#define SURE 0.9f
#define SURE_OF_SKY 0.75f
#define CLEAR_LOGIT 1.0f
#define LEANING_LOGIT 0.5f
#define SURE_OF_OBJECT 0.7f

static const Choice indoor_settings[] = {
    {"kitchen", "kitchen"},
    {"bathroom", "bathroom"},
    {"bedroom", "bedroom"},
    {"living", "living room"},
    {"office", "office"},
    {"restaurant", "restaurant"},
    {"shop", "shop"},
    {"store", "shop"},
    {"bakery", "shop"},
    {"classroom", "classroom"},
    {"warehouse", "warehouse"},
    {"garage", "garage"},
    {"hallway", "corridor"},
    {"church", "church"},
    {"airport", "airport"},
    {"tennis", "tennis court"},
    {"market", "market"},
    {"home"},
    {"room"},
    {0},
};

static const Choice outdoor_settings[] = {
    {"street", "street"},
    {"city", "street"},
    {"road", "street"},
    {"parking", "parking lot"},
    {"park", "park"},
    {"garden", "garden"},
    {"beach", "seaside"},
    {"sea", "seaside"},
    {"ocean", "seaside"},
    {"lake", "waterside"},
    {"river", "waterside"},
    {"harbor", "waterside"},
    {"mountain", "mountains"},
    {"ski", "mountains"},
    {"forest", "forest"},
    {"field", "countryside"},
    {"farm", "countryside"},
    {"savanna", "countryside"},
    {"zoo", "zoo"},
    {"airport", "airport"},
    {"train", "railway"},
    {"baseball", "baseball field"},
    {"tennis", "tennis court"},
    {"soccer", "sports field"},
    {"stadium", "sports field"},
    {"skate", "skate park"},
    {"market", "market"},
    {"construction", "building site"},
    {"restaurant", "restaurant"},
    {"sky"},
    {"room"},
    {0},
};

static const Choice skies[] = {{"clear", "clear"},     {"blue", "clear"}, {"cloudy", "cloudy"},
                               {"overcast", "cloudy"}, {"dark"},          {0}};

SceneQuestions scene_ask(const Study *study, Interview *interview)
{
    const Choice *settings =
        study_shows(study, SCENERY_OUTDOORS) ? outdoor_settings : indoor_settings;
    Choice capitalised[MAX_CHOICES] = {0};
    char words[MAX_CHOICES][16];
    for (int i = 0; settings[i].answer; i++) {
        g_strlcpy(words[i], settings[i].answer, sizeof words[i]);
        words[i][0] = g_ascii_toupper(words[i][0]);
        capitalised[i] = (Choice){words[i], settings[i].value};
    }
    SceneQuestions questions = {interview_ask(interview,
                                              "What kind of place is this? Answer very briefly.",
                                              "", capitalised),
                                interview_ask(interview, "What is the setting of this image?",
                                              "The setting is a", settings)};
    if (study_shows(study, SCENERY_SKY))
        questions.sky =
            interview_ask(interview, "What does the sky look like?", "The sky is", skies);
    return questions;
}

static const char *likeliest_region(const Study *study, SceneryTrait first, SceneryTrait last)
{
    SceneryTrait best = first;
    for (SceneryTrait trait = first; trait <= last; trait++)
        best = study->scenery.logits[trait] > study->scenery.logits[best] ? trait : best;
    return study_shows(study, best) ? region_name(best) : NULL;
}

static const char *setting(const Study *study, const SceneQuestions *questions)
{
    const char *agreed = verdict_if(questions->setting, AGREED);
    if (g_strcmp0(agreed, verdict_if(questions->place, AGREED)))
        agreed = verdict_if(questions->setting, SURE);

    /* The model takes any close view of food for one of these. */
    float room = MAX(study->scenery.logits[SCENERY_WALL], study->scenery.logits[SCENERY_FLOOR]);
    gboolean only_food = (!g_strcmp0(agreed, "restaurant") && room < -CLEAR_LOGIT / 2) ||
                         (!g_strcmp0(agreed, "kitchen") && room < -2 * CLEAR_LOGIT);

    /* And any road, pole or wire for this. */
    gboolean no_town = !g_strcmp0(agreed, "street") && !study_shows(study, SCENERY_BUILDINGS) &&
                       g_strcmp0(verdict_if(questions->place, SURE), "street") != 0;
    return only_food || no_town ? NULL : agreed;
}

/* Close views leave the head in doubt, and then what is in them decides. Household things tell of
 * a room, but a vehicle or a cow that the head doubts is as likely a show piece or a toy. */
static const char *location_of(const Study *study)
{
    float logit = study->scenery.logits[SCENERY_OUTDOORS];
    if (fabsf(logit) > LEANING_LOGIT)
        return logit > 0 ? "outdoors" : "indoors";
    for (SceneryTrait trait = SCENERY_SKY; trait <= SCENERY_MOUNTAINS; trait++)
        if (trait != SCENERY_FLOOR && trait != SCENERY_WALL && study_shows(study, trait))
            return "outdoors";
    for (guint i = 0; i < study->figures->len; i++) {
        const Figure *figure = study_figure(study, i);
        if (figure->thing->traits & (THING_FURNITURE | THING_TABLETOP) &&
            figure->object->score >= SURE_OF_OBJECT)
            return "indoors";
    }
    return NULL;
}

static void add(Study *study, const char *key, const char *value)
{
    if (value)
        g_array_append_val(study->record->scene, ((OasisSceneEntry){key, value}));
}

void scene_conclude(Study *study, const SceneQuestions *questions)
{
    const float *logits = study->scenery.logits;
    gboolean outdoors = logits[SCENERY_OUTDOORS] > CLEAR_LOGIT;
    gboolean night = outdoors && study_shows(study, SCENERY_NIGHT);
    gboolean day = outdoors && logits[SCENERY_NIGHT] < -3 * CLEAR_LOGIT;
    const char *sky = day ? verdict_if(questions->sky, SURE_OF_SKY) : NULL;
    const char *location = location_of(study);
    const char *place = setting(study, questions);

    add(study, "setting", place ? place : location);
    add(study, "background", likeliest_region(study, SCENERY_WALL, SCENERY_CROWD));
    add(study, "surface", likeliest_region(study, SCENERY_ROAD, SCENERY_FLOOR));
    add(study, "lighting", day ? "daylight" : night ? "dark" : NULL);
    add(study, "weather", !g_strcmp0(sky, "clear") ? "fair" : sky);
    add(study, "time_of_day", day ? "day" : night ? "night" : NULL);
    add(study, "sky", sky);
    add(study, "location", location);
}
