#include "json/record-json.h"

#include "json/mask-json.h"
#include "json/writing.h"

static void write_string(GString *json, const char *key, const char *value)
{
    g_string_append_printf(json, "\"%s\":", key);
    json_write_string(json, value);
}

static void write_box_and_score(GString *json, OasisBox box, float score, guint fields)
{
    if (fields & FIELD_BBOX)
        json_write_box(g_string_append(json, ",\"bbox\":"), box);
    if (fields & FIELD_SCORE)
        json_write_share(g_string_append(json, ",\"score\":"), score);
}

/* Starts a member or an element. */
static void separate(GString *json)
{
    if (!strchr("{[", json->str[json->len - 1]))
        g_string_append_c(json, ',');
}

static void write_description(GString *json, const OasisObject *object)
{
    const char *const entries[][2] = {{"color", object->color},    {"size", object->size},
                                      {"shape", object->shape},    {"material", object->material},
                                      {"state", object->state},    {"clothing", object->clothing},
                                      {"posture", object->posture}};
    g_string_append(json, ",\"description\":{");
    for (gsize i = 0; i < G_N_ELEMENTS(entries); i++) {
        if (entries[i][1]) {
            separate(json);
            write_string(json, entries[i][0], entries[i][1]);
        }
    }
    g_string_append_c(json, '}');
}

static void write_objects(GString *json, const OasisRecord *record, const OasisOptions *options)
{
    const GArray *objects = record->objects;
    guint fields = options_fields(options);
    separate(json);
    g_string_append(json, "\"objects\":[");
    for (guint i = 0; i < objects->len; i++) {
        const OasisObject *object = &g_array_index(objects, OasisObject, i);
        separate(json);
        g_string_append_printf(json, "{\"id\":%d,", object->id);
        write_string(json, "name", object->name);
        write_box_and_score(json, object->box, object->score, fields);
        if (fields & FIELD_POINT) {
            Vertex point = g_array_index(record->masks, ObjectMask, i).point;
            g_string_append_printf(json, ",\"point\":[%d,%d]", point.x, point.y);
        }
        if (fields & FIELD_MASK) {
            g_string_append(json, ",\"mask\":");
            mask_to_json(json, &g_array_index(record->masks, ObjectMask, i), options->mask_format);
        }
        if (fields & FIELD_POSITION)
            g_string_append_printf(json, ",\"position\":\"%s\"", object->position);
        if (fields & FIELD_DESCRIPTION)
            write_description(json, object);
        if (object->track)
            g_string_append_printf(json, ",\"track\":%d", object->track);
        g_string_append_c(json, '}');
    }
    g_string_append_c(json, ']');
}

static void write_text(GString *json, const GArray *lines, guint fields)
{
    separate(json);
    g_string_append(json, "\"text\":[");
    for (guint i = 0; i < lines->len; i++) {
        const OasisText *line = &g_array_index(lines, OasisText, i);
        separate(json);
        g_string_append_c(json, '{');
        write_string(json, "string", line->string);
        write_box_and_score(json, line->box, line->score, fields);
        if (line->object && fields)
            g_string_append_printf(json, ",\"object\":%d", line->object);
        g_string_append_c(json, '}');
    }
    g_string_append_c(json, ']');
}

static void write_scene(GString *json, const GArray *scene)
{
    g_string_append(json, "\"scene\":{");
    for (guint i = 0; i < scene->len; i++) {
        const OasisSceneEntry *entry = &g_array_index(scene, OasisSceneEntry, i);
        separate(json);
        write_string(json, entry->key, entry->value);
    }
    g_string_append_c(json, '}');
}

static void write_regions(GString *json, const GArray *regions, guint fields)
{
    separate(json);
    g_string_append(json, "\"regions\":[");
    for (guint i = 0; i < regions->len; i++) {
        const OasisRegion *region = &g_array_index(regions, OasisRegion, i);
        separate(json);
        g_string_append_printf(json, "{\"id\":%d,", region->id);
        write_string(json, "name", region->name);
        if (region->position && fields & FIELD_POSITION)
            g_string_append_printf(json, ",\"position\":\"%s\"", region->position);
        g_string_append_c(json, '}');
    }
    g_string_append_c(json, ']');
}

static void write_relations(GString *json, const GArray *relations)
{
    separate(json);
    g_string_append(json, "\"relations\":[");
    for (guint i = 0; i < relations->len; i++) {
        const OasisRelation *relation = &g_array_index(relations, OasisRelation, i);
        separate(json);
        g_string_append_printf(json, "{\"subject\":%d,\"predicate\":\"%s\",\"object\":%d}",
                               relation->subject, relation->predicate, relation->object);
    }
    g_string_append_c(json, ']');
}

static void write_track_event(GString *json, const OasisEvent *event)
{
    g_string_append_printf(json, "{\"seq\":%" G_GUINT64_FORMAT ",\"action\":\"%s\",\"track\":%d,",
                           event->seq, event->action, event->track);
    write_string(json, "name", event->name);
    if (event->zone)
        write_string(g_string_append_c(json, ','), "zone", event->zone);
    if (event->direction)
        write_string(g_string_append_c(json, ','), "direction", event->direction);
    if (event->actor)
        g_string_append_printf(json, ",\"actor\":%d", event->actor);
    g_string_append_c(json, '}');
}

static void write_events(GString *json, const GArray *events)
{
    separate(json);
    g_string_append(json, "\"events\":[");
    for (guint i = 0; i < events->len; i++) {
        const OasisEvent *event = &g_array_index(events, OasisEvent, i);
        separate(json);
        if (event->seq) {
            write_track_event(json, event);
            continue;
        }
        g_string_append_printf(json, "{\"actor\":%d,", event->actor);
        write_string(json, "action", event->action);
        if (event->target)
            g_string_append_printf(json, ",\"target\":%d", event->target);
        g_string_append_c(json, '}');
    }
    g_string_append_c(json, ']');
}

char *record_to_json(const OasisRecord *record, const OasisOptions *options)
{
    GString *json = g_string_new("{");
    if (record->sections & SECTION_SCENE)
        write_scene(json, record->scene);
    if (record->sections & SECTION_OBJECTS)
        write_objects(json, record, options);
    if (record->sections & SECTION_REGIONS)
        write_regions(json, record->regions, options_fields(options));
    if (record->sections & SECTION_TEXT)
        write_text(json, record->text, options_fields(options));
    if (record->sections & SECTION_RELATIONS)
        write_relations(json, record->relations);
    if (record->sections & SECTION_EVENTS)
        write_events(json, record->events);
    if (record->sections & SECTION_REASONING) {
        separate(json);
        write_string(json, "reasoning", record->reasoning);
    }
    g_string_append_c(json, '}');
    return g_string_free(json, FALSE);
}
