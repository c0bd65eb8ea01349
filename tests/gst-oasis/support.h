/* What the tests of the elements share: a scene with known objects, and a harness to run it in. */
#pragma once

#include <gst/check/gstharness.h>
#include <gst/video/video.h>
#include <json-glib/json-glib.h>

#define SCENE_WIDTH 640
#define SCENE_HEIGHT 480

/* Keeps the tests quick. The scene's objects are large enough for it. Each frame is analysed,
 * or one that is misread could pass on the results of the last. */
#define SMALL "sections=objects size=320 reuse=false mode=every-frame"

void init_tests(int *argc, char ***argv);

/* Fails if GStreamer's leaks tracer finds anything alive after `tear_down`, which may be NULL. */
int run_tests_and_then(void (*tear_down)(void));
#define run_tests() run_tests_and_then(NULL)

/* A buffer, and what its caps would say. */
typedef struct {
    GstVideoInfo info;
    GstBuffer *buffer;
} Frame;

void frame_clear(Frame *frame);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Frame, frame_clear)

/* A person at the top left and a cat at the bottom right, stretched to the layout in `info`. */
Frame scene_as(const GstVideoInfo *info);
Frame scene(GstVideoFormat format, int width, int height);

/* `launch` is in gst-launch syntax. The harness owns a bus, and its source is not live. */
GstHarness *harness_new(const char *launch);
void harness_free(GstHarness *harness);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GstHarness, harness_free)

/* Takes the element to NULL and back to PLAYING. */
void restart(GstHarness *harness);

/* Sets a property of the harness's only element from text. */
void set_property(GstHarness *harness, const char *name, const char *text);

/* Sets the caps if they differ, and pushes a new reference to the buffer. */
GstFlowReturn push(GstHarness *harness, const Frame *frame);

/* Pushes, and returns the buffer that comes out. */
GstBuffer *run(GstHarness *harness, const Frame *frame);

/* Pushes, and returns the record's JSON without its tracks. */
char *describe(GstHarness *harness, const Frame *frame);

const GstStructure *record_meta(GstBuffer *buffer);

/* The next frame line posted on the bus, or NULL. */
char *pop_line(GstElement *element);

/* Asserts that the bus's next error is of this kind, and that `pattern` (a glob) matches it. */
void assert_bus_error(GstElement *element, GQuark domain, int code, const char *pattern);

/* Asserts that `json` is an object. */
JsonObject *parse(const char *json);

typedef struct {
    int left, top, right, bottom;
} Box;

/* The box, from 0 to 1000, of the best object of this name, which must be there. */
Box find_box(const char *record, const char *name);
void assert_box_near(Box box, Box expected);

/* Asserts that `record` has the person and the cat where they are in the scene as clean RGB. */
void assert_is_scene(const char *record);
const char *scene_record(void);
