#include "record/sections/details.h"

#define MAX_SUBJECTS 3

typedef struct {
    const char *names; /* between commas; or NULL to go by `traits` */
    guint traits;
    const char *question, *opening; /* each has a place for the name */
    const Choice *choices;
    float sure; /* chosen on the dev split */
    enum {
        ACTION,
        POSTURE,
        CLOTHING,
        MATERIAL,
        STATE
    } key;
} Topic;

#define CHOICES(...) ((const Choice[]){__VA_ARGS__, {0}})
#define SAME(word) {word, word}

static const Topic topics[] = {
    {",person,", 0, "What is the %s doing?", "The %s is",
     CHOICES(SAME("standing"), SAME("walking"), SAME("running"), SAME("sitting"), SAME("sleeping"),
             SAME("eating"), SAME("drinking"), SAME("reading"), SAME("cooking"), SAME("jumping"),
             SAME("swimming"), SAME("lying"), {"laying", "lying"}, {"preparing", "cooking"},
             {"holding"}, {"playing"}, {"riding"}, {"looking"}, {"using"}, {"taking"}, {"working"},
             {"cutting"}, {"posing"}, {"skiing"}, {"surfing"}, {"brushing"}, {"performing"}),
     0.6f, ACTION},
    {NULL, THING_ANIMAL, "What is the %s doing?", "The %s is",
     CHOICES(SAME("standing"), SAME("walking"), SAME("running"), SAME("sitting"), SAME("sleeping"),
             SAME("eating"), SAME("drinking"), SAME("grazing"), SAME("flying"), SAME("swimming"),
             SAME("jumping"), SAME("lying"), {"laying", "lying"}, {"resting", "lying"},
             {"perched", "sitting"}, {"looking"}, {"playing"}, {"holding"}, {"being"}),
     0.55f, ACTION},
    {NULL, THING_ACTOR, "What is the posture of the %s?", "The %s is",
     CHOICES(SAME("standing"), SAME("sitting"), SAME("lying"), {"seated", "sitting"},
             {"laying", "lying"}, {"walking", "standing"}, {"cr"}, {"kneeling"}, {"leaning"},
             {"bent"}, {"in"}, {"holding"}, {"flying"}, {"swimming"}, {"perched", "sitting"}),
     0.68f, POSTURE},
    {",person,", 0, "What type of clothing is the %s wearing?", "The %s is wearing a",
     CHOICES(SAME("shirt"), {"t", "shirt"}, SAME("jacket"), {"coat", "jacket"}, SAME("suit"),
             SAME("dress"), SAME("sweater"), SAME("uniform"), {"baseball", "uniform"},
             {"wets", "wetsuit"}, {"hat"}, {"helmet"}, {"ski"}, {"tank"}, {"pair"}),
     0.7f, CLOTHING},
    {",chair,bench,couch,bowl,cup,vase,bottle,", 0, "What is the %s made of?", "The %s is made of",
     CHOICES(SAME("wood"), SAME("metal"), {"steel", "metal"}, {"stainless", "metal"}, SAME("glass"),
             SAME("plastic"), SAME("leather"), SAME("fabric"), SAME("ceramic"),
             {"porcelain", "ceramic"}, {"clay", "ceramic"}, SAME("stone"), {"concrete", "stone"},
             SAME("paper")),
     0.85f, MATERIAL},
    {",refrigerator,umbrella,suitcase,laptop,oven,microwave,", 0, "Is the %s open or closed?",
     "The %s is", CHOICES(SAME("open"), SAME("closed")), 0.9f, STATE},
};

typedef struct {
    const Verdict *verdict;
    const Topic *topic;
    Figure *figure;
} Pending;

/* Those of a group mostly do the same, so its largest member may answer for what it does. */
static gboolean is_about(const Topic *topic, const Study *study, const Figure *figure)
{
    const Thing *thing = figure->thing;
    guint sections = study->record->sections;
    gboolean described =
        sections & SECTION_OBJECTS && options_fields(study->options) & FIELD_DESCRIPTION;
    g_autofree char *listed = g_strconcat(",", thing->name, ",", NULL);
    gboolean wanted = (topic->key <= POSTURE && sections & SECTIONS_OF_ACTIONS) ||
                      (topic->key >= POSTURE && described && study_singles_out(study, figure));
    return wanted && (topic->names ? strstr(topic->names, listed) != NULL
                                   : (thing->traits & topic->traits) != 0);
}

static char *filled(const char *pattern, const char *name)
{
    GString *text = g_string_new(pattern);
    g_string_replace(text, "%s", name, 0);
    return g_string_free(text, FALSE);
}

GArray *details_ask(const Study *study, Interview *interview)
{
    GArray *questions = g_array_new(FALSE, FALSE, sizeof(Pending));
    for (guint i = 0, subjects = 0; i < study->figures->len && subjects < MAX_SUBJECTS; i++) {
        Figure *figure = study_figure(study, i);
        if (!study_stands_out(study, figure, 1))
            continue;
        guint before = questions->len;
        for (const Topic *topic = topics; topic < topics + G_N_ELEMENTS(topics); topic++) {
            if (!is_about(topic, study, figure))
                continue;
            g_autofree char *question = filled(topic->question, figure->thing->name);
            g_autofree char *opening = filled(topic->opening, figure->thing->name);
            Pending pending = {interview_ask(interview, question, opening, topic->choices), topic,
                               figure};
            g_array_append_val(questions, pending);
        }
        subjects += questions->len > before;
    }
    return questions;
}

/* The model says that people sit or stand too readily, and their boxes can tell against it. */
static gboolean fits_box(const Figure *figure, const char *word)
{
    float tallness =
        (figure->box.bottom - figure->box.top) / (figure->box.right - figure->box.left);
    if (!(figure->thing->traits & THING_PERSON))
        return TRUE;
    if (g_str_equal(word, "standing") || g_str_equal(word, "walking"))
        return tallness > 1.2f;
    return !g_str_equal(word, "sitting") || tallness < 2.2f;
}

void details_conclude(const GArray *questions)
{
    for (guint i = 0; i < questions->len; i++) {
        const Pending *pending = &g_array_index(questions, Pending, i);
        Figure *figure = pending->figure;
        OasisObject *object = figure->object;
        const char **members[] = {[ACTION] = &figure->action,
                                  [POSTURE] = &object->posture,
                                  [CLOTHING] = &object->clothing,
                                  [MATERIAL] = &object->material,
                                  [STATE] = &object->state};
        const char *word = verdict_if(pending->verdict, pending->topic->sure);
        if (word && fits_box(figure, word))
            *members[pending->topic->key] = word;
        if (!figure->action)
            figure->action = object->posture;
    }
}
