/* Several instances play while another thread changes and reads their properties. It is meant for
 * ThreadSanitizer; any build checks that no frame is lost and that nothing fails. */
#include "support.h"

#define FRAMES 40

static const struct {
    const char *name, *values[3];
} changes[] = {
    {"conf", {"0.2", "0.5", "0.7"}},
    {"classes", {"person", "cat,dog", "person,cat"}},
    {"size", {"256", "288", "320"}},
    {"options", {"{}", "{\"nms\":true}", "{\"max_objects\":3}"}},
    {"mode", {"live", "every-frame", "auto"}},
    {"reuse", {"true", "true", "false"}},
    {"max-rate", {"0", "5", "20"}},
    {"emit", {"all", "changes", "all"}},
    {"source-id", {"gate", "yard", "door"}},
    {"post-messages", {"true", "false", "true"}},
};

static void read_every_property(GstElement *element)
{
    guint count;
    g_autofree GParamSpec **specs =
        g_object_class_list_properties(G_OBJECT_GET_CLASS(element), &count);
    for (guint i = 0; i < count; i++) {
        g_auto(GValue) value = G_VALUE_INIT;
        g_value_init(&value, specs[i]->value_type);
        g_object_get_property(G_OBJECT(element), specs[i]->name, &value);
    }
}

static void meddle_with(GstElement *element)
{
    int which = g_test_rand_int_range(0, G_N_ELEMENTS(changes));
    g_assert_nonnull(
        g_object_class_find_property(G_OBJECT_GET_CLASS(element), changes[which].name));
    gst_util_set_object_arg(G_OBJECT(element), changes[which].name,
                            changes[which].values[g_test_rand_int_range(0, 3)]);
    read_every_property(element);
}

static gint frames_out;

static void count_frame(GstElement *sink, GstBuffer *buffer, GstPad *pad, gpointer data)
{
    g_atomic_int_inc(&frames_out);
}

static GstElement *add_camera(GstElement *pipeline, const char *elements)
{
    g_autofree char *launch = g_strdup_printf(
        "filesrc location=%s ! pngdec ! imagefreeze num-buffers=%d ! videoconvert ! "
        "video/x-raw,format=BGRx,framerate=10/1 ! %s name=changed "
        "location=/dev/null size=256 ! oasisoverlay ! fakesink name=end signal-handoffs=true "
        "sync=true",
        SAMPLE_PERSON, FRAMES, elements);
    g_autoptr(GError) error = nullptr;
    GstElement *camera = gst_parse_bin_from_description(launch, FALSE, &error);
    g_assert_no_error(error);
    gst_bin_add(GST_BIN(pipeline), camera);
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(camera), "end");
    g_signal_connect(sink, "handoff", G_CALLBACK(count_frame), nullptr);
    return gst_bin_get_by_name(GST_BIN(camera), "changed");
}

static void test_properties_change_under_several_instances(void)
{
    g_autoptr(GstElement) pipeline = gst_object_ref_sink(gst_pipeline_new(nullptr));
    GstElement *changed[] = {
        add_camera(pipeline, "oasisdescribe mode=live"),
        add_camera(pipeline, "oasisdescribe sections=objects,text"),
        add_camera(pipeline, "oasisdescribe sections=objects size=256 ! oasisform "
                             "schema={\\\"person\\\":{\\\"type\\\":\\\"boolean\\\"}}"),
    };
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    g_autoptr(GstMessage) end = nullptr;
    while (!(end = gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline), 30 * GST_MSECOND,
                                              GST_MESSAGE_EOS | GST_MESSAGE_ERROR))) {
        /* A change at every frame would leave slow builds no time to finish anything. */
        static int last;
        int frames = g_atomic_int_get(&frames_out);
        GstElement *element = changed[g_test_rand_int_range(0, G_N_ELEMENTS(changed))];
        (frames != last ? meddle_with : read_every_property)(element);
        last = frames;
    }
    g_autoptr(GError) error = nullptr;
    if (GST_MESSAGE_TYPE(end) == GST_MESSAGE_ERROR)
        gst_message_parse_error(end, &error, nullptr);
    g_assert_no_error(error);
    gst_element_set_state(pipeline, GST_STATE_NULL);
    g_assert_cmpint(frames_out, ==, FRAMES * G_N_ELEMENTS(changed));
    for (guint i = 0; i < G_N_ELEMENTS(changed); i++)
        gst_object_unref(changed[i]);
}

int main(int argc, char **argv)
{
    init_tests(&argc, &argv);
    g_test_add_func("/threads/properties-change-under-several-instances",
                    test_properties_change_under_several_instances);
    return run_tests();
}
