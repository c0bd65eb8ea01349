/* The sections that are reasoned from other results, on scenes made of rectangles. */
#include "models/detector/detector.h"
#include "record/languages/translate.h"
#include "record/masks/masks.h"
#include "record/sections/caption.h"
#include "record/sections/events.h"
#include "record/sections/reasoning.h"
#include "record/sections/regions.h"
#include "record/sections/relations.h"
#include "record/sections/scene.h"

typedef struct {
    const char *name;
    int left, top, right, bottom; /* 0 to 1000 */
    const char *action;
} Prop;

#define PROPS(...) ((const Prop[]){__VA_ARGS__, {0}})

static void clear_mask(gpointer mask)
{
    g_ptr_array_unref(((ObjectMask *)mask)->rings);
}

static void add_object(Study *study, const Prop *prop)
{
    OasisRecord *record = study->record;
    OasisBox box = {(float)prop->left / 1000, (float)prop->top / 1000, (float)prop->right / 1000,
                    (float)prop->bottom / 1000};
    OasisObject object = {(int)record->objects->len + 1, prop->name, box, 0.9f, .color = "white"};
    g_array_append_val(record->objects, object);
    g_array_append_val(study->candidates, ((Sighting){.name = prop->name, .score = 0.9f}));

    const Vertex corners[] = {{prop->left, prop->top},
                              {prop->left, prop->bottom},
                              {prop->right, prop->bottom},
                              {prop->right, prop->top}};
    ObjectMask mask = {g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    g_ptr_array_add(mask.rings,
                    g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(Vertex)), corners, 4));
    g_array_append_val(record->masks, mask);
}

static Study stage(const Prop *props)
{
    static const OasisPicture square = {OASIS_FORMAT_RGB, 100, 100};
    Study study = study_begin(&square, NULL, record_new(G_MAXUINT));
    study.record->masks = g_array_new(FALSE, FALSE, sizeof(ObjectMask));
    g_array_set_clear_func(study.record->masks, clear_mask);
    for (const Prop *prop = props; prop->name; prop++)
        add_object(&study, prop);
    for (int i = 0; props[i].name; i++) {
        OasisObject *object = &g_array_index(study.record->objects, OasisObject, i);
        Figure figure = {object, thing_called(object->name), object->box, props[i].action};
        g_array_append_val(study.figures, figure);
    }
    return study;
}

/* `ground` is a region of the scene, or SCENERY_OUTDOORS for none. */
static void assert_reasoned(const Prop *props, SceneryTrait ground, const char *expected)
{
    g_auto(Study) study = stage(props);
    g_autoptr(OasisRecord) record = study.record;
    for (SceneryTrait trait = 0; trait < N_SCENERY; trait++)
        study.scenery.logits[trait] = -5;
    study.scenery.logits[SCENERY_OUTDOORS] = study.scenery.logits[ground] = 5;
    regions_find(&study);
    relations_find(&study);
    events_find(&study);
    g_autoptr(GString) said = g_string_new(NULL);
    for (guint i = 0; i < record->relations->len; i++) {
        const OasisRelation *one = &g_array_index(record->relations, OasisRelation, i);
        g_string_append_printf(said, "%d %s %d, ", one->subject, one->predicate, one->object);
    }
    for (guint i = 0; i < record->events->len; i++) {
        const OasisEvent *one = &g_array_index(record->events, OasisEvent, i);
        g_string_append_printf(said, "%d is %s %d, ", one->actor, one->action, one->target);
    }
    g_string_truncate(said, MAX(said->len, 2) - 2);
    g_assert_cmpstr(said->str, ==, expected);
}

static void test_relations_and_events(void)
{
    const SceneryTrait none = SCENERY_OUTDOORS;
    const Prop person = {"person", 400, 200, 600, 800}, table = {"dining table", 0, 500, 999, 999};
    assert_reasoned(PROPS(person, {"bicycle", 300, 500, 700, 950}), none,
                    "1 riding 2, 1 is riding 2");
    assert_reasoned(PROPS(person, {"bicycle", 0, 500, 150, 650}), none, "");
    assert_reasoned(PROPS(person, {"skis", 300, 780, 700, 830}), none,
                    "1 standing_on 2, 1 is skiing 0");
    assert_reasoned(PROPS(person, {"tie", 480, 300, 520, 480}), none, "1 wearing 2");
    assert_reasoned(PROPS(person, {"cell phone", 560, 300, 610, 380}), none,
                    "1 holding 2, 1 is holding 2");
    assert_reasoned(PROPS(person, {"cell phone", 700, 300, 750, 380}), none, "");
    assert_reasoned(PROPS(table, {"bowl", 300, 550, 600, 800}, {"apple", 400, 560, 500, 660}), none,
                    "2 on 1, 3 in 2");
    assert_reasoned(PROPS(table, {"cup", 300, 100, 400, 250}), none, "");
    assert_reasoned(PROPS(person, {"person", 620, 210, 800, 805}), none, "1 next_to 2");
    const Prop tv = {"tv", 300, 100, 700, 700};
    assert_reasoned(PROPS(tv, {"person", 620, 50, 800, 500}), none, "1 in_front_of 2");
    assert_reasoned(PROPS(tv, {"person", 305, 105, 500, 500}), none, "");
    assert_reasoned(PROPS({"cow", 200, 300, 700, 800, "walking"}), SCENERY_GRASS,
                    "1 walking_on 2, 1 is walking 0");
}

static void test_places(void)
{
    const SceneryTrait none = SCENERY_OUTDOORS;
    assert_reasoned(PROPS({"dog", 100, 300, 350, 850}, {"bed", 0, 600, 999, 999}), none, "1 on 2");
    assert_reasoned(PROPS({"bowl", 300, 500, 600, 800}, {"spoon", 400, 520, 550, 700}), none,
                    "2 in 1");
    const Prop plane = {"airplane", 300, 300, 700, 500};
    assert_reasoned(PROPS(plane), SCENERY_SKY, "1 in 2");
    assert_reasoned(PROPS(plane), SCENERY_GRASS, "");
    assert_reasoned(PROPS({"bicycle", 300, 500, 700, 950}), SCENERY_ROAD, "1 on 2");
    assert_reasoned(PROPS({"cat", 300, 500, 700, 800, "lying"}), SCENERY_FLOOR,
                    "1 on 2, 1 is lying 0");
}

static void test_weaker_relations_give_way(void)
{
    const Prop chair = {"chair", 100, 400, 400, 900}, other = {"chair", 420, 400, 700, 900};
    assert_reasoned(PROPS(chair), SCENERY_FLOOR, "1 on 2");
    assert_reasoned(PROPS(chair, other), SCENERY_FLOOR, "1 next_to 2");
    assert_reasoned(PROPS(chair), SCENERY_WALL, "2 behind 1");
    assert_reasoned(PROPS(chair), SCENERY_FENCE, "");
    assert_reasoned(PROPS({"chair", 100, 400, 200, 550}), SCENERY_WALL, "");
    assert_reasoned(PROPS(chair, {"sink", 420, 300, 700, 500}), SCENERY_WALL, "1 next_to 2");
}

/* Both wordings give `said`, the first with `probability`. */
static void assert_setting(const char *thing, float outdoors, SceneryTrait region, const char *said,
                           float probability, const char *expected)
{
    g_auto(Study) study = stage(PROPS({thing, 0, 0, 500, 500}));
    g_autoptr(OasisRecord) record = study.record;
    study.scenery.logits[region] = 5;
    study.scenery.logits[SCENERY_OUTDOORS] = outdoors;
    scene_conclude(&study, &(SceneQuestions){&(Verdict){said, probability}, &(Verdict){said, 1}});
    const OasisSceneEntry *first = (OasisSceneEntry *)record->scene->data;
    gboolean given = record->scene->len && g_str_equal(first->key, "setting");
    g_assert_cmpstr(given ? first->value : NULL, ==, expected);
}

static void test_setting(void)
{
    assert_setting("person", -0.6f, SCENERY_WALL, NULL, 1, "indoors");
    assert_setting("person", 0, SCENERY_WALL, NULL, 1, NULL);
    assert_setting("laptop", 0, SCENERY_WALL, NULL, 1, "indoors");
    assert_setting("laptop", 0, SCENERY_TREES, NULL, 1, "outdoors");
    assert_setting("car", 5, SCENERY_ROAD, "street", 0.7f, "outdoors");
    assert_setting("car", 5, SCENERY_ROAD, "street", 0.95f, "street");
    assert_setting("car", 5, SCENERY_BUILDINGS, "street", 0.7f, "street");
}

static void test_caption_is_cut_back(void)
{
    g_auto(Study) study = stage(PROPS({"dog", 0, 0, 500, 500}, {"couch", 0, 0, 900, 900}));
    g_autoptr(OasisRecord) record = study.record;
    g_array_append_val(record->text, ((OasisText){"My Buddy"}));
    static const char *const cases[][2] = {
        {" A puppy lies on a sofa. It is brown.", "A puppy lies on a sofa."},
        {" A dog lies on a couch next to a cat.", "A dog lies on a couch."},
        {" A dog on an orange couch.", "A dog on an orange couch."},
        {" A hot dog on a plate.", ""},
        {" A couch in a room with two dogs.", "A couch in a room."},
        {" A black and white cat.", ""},
        {" A white dog on a white couch.", "A white dog on a white couch."},
        {" A dog lies on a couch in front of a", "A dog lies on a couch."},
        {" A dog with a red rug, a red rug, a red rug, a red", "A dog with a red rug."},
        {" A dog with a tag that says \"MY BUDDY\".", "A dog with a tag that says \"MY BUDDY\"."},
        {" A dog with a tag that says \"Rex.\"", "A dog with a tag."},
        {" A dog | a couch.", "A dog   a couch."},
        {" A", ""},
        {"", ""},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *caption = caption_edit(&study, cases[i][0]);
        g_assert_cmpstr(caption, ==, cases[i][1]);
    }
}

static void test_plurals(void)
{
    static const struct {
        const char *language, *noun;
        guint count;
        const char *expected;
    } cases[] = {
        {"en", "person", 2, "2 people"},  {"en", "apple", 1, "an apple"},
        {"de", "cat", 1, "eine Katze"},   {"de", "dog", 1, "ein Hund"},
        {"fr", "horse", 3, "3 chevaux"},  {"pl", "person", 2, "2 osoby"},
        {"pl", "person", 5, "5 osób"},    {"pl", "person", 12, "12 osób"},
        {"pl", "person", 22, "22 osoby"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        Catalog catalog = catalog_open(cases[i].language);
        g_autoptr(GString) text = g_string_new(NULL);
        catalog_append_count(&catalog, text, cases[i].noun, cases[i].count);
        g_assert_cmpstr(text->str, ==, cases[i].expected);
    }
}

static void test_translation(void)
{
    g_auto(Study) study = stage(PROPS({"cow", 0, 0, 300, 300, "grazing"},
                                      {"horse", 600, 0, 900, 300}, {"horse", 0, 600, 300, 900}));
    g_autoptr(OasisRecord) record = study.record;
    Catalog french = catalog_open("fr");
    events_find(&study);
    reasoning_write(&study, &french, NULL);
    translate_record(&study, &french);
    g_assert_cmpstr(record->reasoning, ==,
                    "lang: fr | Une vache et 2 chevaux. Une vache broute. | une vache, 2 chevaux");
    g_assert_cmpstr(study_figure(&study, 0)->object->color, ==, "blanche");
    g_assert_cmpstr(study_figure(&study, 1)->object->color, ==, "blanc");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/sections/relations-and-events", test_relations_and_events);
    g_test_add_func("/sections/places", test_places);
    g_test_add_func("/sections/weaker-relations-give-way", test_weaker_relations_give_way);
    g_test_add_func("/sections/setting", test_setting);
    g_test_add_func("/sections/caption-is-cut-back", test_caption_is_cut_back);
    g_test_add_func("/sections/plurals", test_plurals);
    g_test_add_func("/sections/translation", test_translation);
    return g_test_run();
}
