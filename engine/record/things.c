#include "record/things.h"

static const Thing things[] = {
    {"person", THING_PERSON | THING_UPRIGHT,
     ",people,man,men,woman,women,child,children,boy,girl,human,pedestrian,kid,lady,guy,"},
    {"bicycle", THING_VEHICLE | THING_UPRIGHT | THING_MOUNT, ",bike,"},
    {"car", THING_VEHICLE | THING_UPRIGHT, ",automobile,"},
    {"motorcycle", THING_VEHICLE | THING_UPRIGHT | THING_MOUNT, ",motorbike,"},
    {"airplane", 0, ",plane,aeroplane,aircraft,jet,"},
    {"bus", THING_VEHICLE | THING_UPRIGHT, ""},
    {"train", 0, ",locomotive,"},
    {"truck", THING_VEHICLE | THING_UPRIGHT, ",lorry,lorries,"},
    {"boat", THING_UPRIGHT, ",ship,sailboat,"},
    {"traffic light", 0, ",stoplight,traffic signal,"},
    {"fire hydrant", THING_UPRIGHT, ",hydrant,"},
    {"stop sign", 0, ""},
    {"parking meter", THING_UPRIGHT, ""},
    {"bench", THING_SEAT | THING_UPRIGHT, ""},
    {"bird", THING_ANIMAL, ""},
    {"cat", THING_ANIMAL | THING_UPRIGHT | THING_CUDDLY, ",kitten,"},
    {"dog", THING_ANIMAL | THING_UPRIGHT | THING_CUDDLY, ",puppy,puppies,"},
    {"horse", THING_ANIMAL | THING_UPRIGHT | THING_MOUNT, ",pony,ponies,"},
    {"sheep", THING_ANIMAL | THING_UPRIGHT, ",lamb,"},
    {"cow", THING_ANIMAL | THING_UPRIGHT, ",cattle,"},
    {"elephant", THING_ANIMAL | THING_UPRIGHT | THING_MOUNT, ""},
    {"bear", THING_ANIMAL | THING_UPRIGHT, ""},
    {"zebra", THING_ANIMAL | THING_UPRIGHT, ""},
    {"giraffe", THING_ANIMAL | THING_UPRIGHT, ""},
    {"backpack", THING_WORN, ",rucksack,"},
    {"umbrella", THING_HANDY, ",parasol,"},
    {"handbag", 0, ",purse,"},
    {"tie", THING_WORN, ",necktie,"},
    {"suitcase", THING_UPRIGHT, ",luggage,"},
    {"frisbee", THING_WIELDED, ""},
    {"skis", THING_BOARD, ""},
    {"snowboard", THING_BOARD, ""},
    {"sports ball", 0, ",ball,football,"},
    {"kite", 0, ""},
    {"baseball bat", THING_WIELDED, ",bat,"},
    {"baseball glove", THING_WORN, ",mitt,"},
    {"skateboard", THING_BOARD, ""},
    {"surfboard", THING_BOARD, ""},
    {"tennis racket", THING_WIELDED, ",racket,racquet,"},
    {"bottle", THING_TABLETOP | THING_HANDY, ""},
    {"wine glass", THING_TABLETOP | THING_HANDY, ",wineglass,"},
    {"cup", THING_TABLETOP | THING_HANDY, ",mug,"},
    {"fork", THING_TABLETOP, ""},
    {"knife", THING_TABLETOP | THING_HANDY, ",knives,"},
    {"spoon", THING_TABLETOP, ""},
    {"bowl", THING_TABLETOP, ""},
    {"banana", THING_FOOD | THING_TABLETOP | THING_HANDY, ""},
    {"apple", THING_FOOD | THING_TABLETOP | THING_HANDY, ""},
    {"sandwich", THING_FOOD | THING_TABLETOP | THING_HANDY, ""},
    {"orange", THING_FOOD | THING_TABLETOP, ""},
    {"broccoli", THING_FOOD, ""},
    {"carrot", THING_FOOD, ""},
    {"hot dog", THING_FOOD | THING_TABLETOP | THING_HANDY, ",hotdog,"},
    {"pizza", THING_FOOD | THING_TABLETOP, ""},
    {"donut", THING_FOOD | THING_TABLETOP | THING_HANDY, ",doughnut,"},
    {"cake", THING_FOOD | THING_TABLETOP, ""},
    {"chair", THING_FURNITURE | THING_SEAT | THING_UPRIGHT, ",armchair,"},
    {"couch", THING_FURNITURE | THING_SEAT | THING_SOFT | THING_UPRIGHT, ",sofa,"},
    {"potted plant", THING_UPRIGHT, ",houseplant,"},
    {"bed", THING_FURNITURE | THING_SOFT, ""},
    {"dining table", 0, ""},
    {"toilet", THING_FURNITURE | THING_UPRIGHT, ""},
    {"tv", THING_UPRIGHT, ",television,monitor,"},
    {"laptop", THING_TABLETOP, ""},
    {"mouse", THING_TABLETOP, ",mice,"},
    {"remote", THING_WIELDED, ",remote control,"},
    {"keyboard", THING_TABLETOP, ""},
    {"cell phone", THING_WIELDED, ",phone,mobile phone,smartphone,cellphone,"},
    {"microwave", THING_UPRIGHT, ",microwave oven,"},
    {"oven", THING_UPRIGHT, ",stove,"},
    {"toaster", 0, ""},
    {"sink", 0, ",washbasin,"},
    {"refrigerator", THING_FURNITURE | THING_UPRIGHT, ",fridge,"},
    {"book", 0, ""},
    {"clock", 0, ""},
    {"vase", THING_TABLETOP, ""},
    {"scissors", THING_HANDY, ""},
    {"teddy bear", THING_HANDY | THING_CUDDLY, ",teddy,"},
    {"hair drier", THING_WIELDED, ",hair dryer,hairdryer,"},
    {"toothbrush", THING_WIELDED, ""},
};

const Thing *thing_at(guint index)
{
    return index < G_N_ELEMENTS(things) ? &things[index] : NULL;
}

static const Thing *find(const char *words, gsize length)
{
    g_autofree char *name = g_strndup(words, length), *listed = g_strconcat(",", name, ",", NULL);
    for (const Thing *thing = things; thing < things + G_N_ELEMENTS(things); thing++)
        if (g_str_equal(thing->name, name) || strstr(thing->synonyms, listed))
            return thing;
    return NULL;
}

const Thing *thing_called(const char *words)
{
    gsize length = strlen(words);
    const Thing *thing = find(words, length);
    if (!thing && g_str_has_suffix(words, "s"))
        thing = find(words, length - 1);
    if (!thing && (g_str_has_suffix(words, "ses") || g_str_has_suffix(words, "hes")))
        thing = find(words, length - 2);
    return thing;
}
