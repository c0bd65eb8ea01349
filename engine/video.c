/* The public entry points for video. */
#include "context.h"
#include "runtime/error.h"
#include "runtime/json-input.h"
#include "stream/stream.h"
#include "json/form-output.h"
#include "json/record-json.h"
#include "json/zones-input.h"

#include <errno.h>

struct OasisStream {
    Stream core;
    OasisContext *context;
    OasisForm *form;
    char *zones_file;
    gboolean has_vlm; /* it has had the language model loaded */
};

OasisStream *oasis_stream_new(OasisContext *context, OasisForm *form, const OasisOptions *options,
                              const OasisStreamSettings *settings, GError **error)
{
    g_return_val_if_fail(context, NULL);
    g_autoptr(OasisStream) stream = g_new0(OasisStream, 1);
    stream->context = oasis_context_ref(context);
    stream->form = form ? oasis_form_ref(form) : NULL;
    Engine engine = context_engine(context);
    stream_init(&stream->core, &engine, form);
    return oasis_stream_configure(stream, options, settings, error) ? g_steal_pointer(&stream)
                                                                    : NULL;
}

void oasis_stream_free(OasisStream *stream)
{
    if (!stream)
        return;
    stream_clear(&stream->core);
    g_free(stream->zones_file);
    oasis_form_unref(stream->form);
    oasis_context_unref(stream->context);
    g_free(stream);
}

/* Unless the language model must be loaded, this need not wait for another stream's run of it. */
static gboolean load(OasisStream *stream, const OasisOptions *options, GError **error)
{
    if (stream->core.options && options_equal(options, stream->core.options))
        return TRUE;
    gboolean needs_vlm = stream->form || needs_of(options).vlm;
    Rank rank = stream->has_vlm || !needs_vlm ? RANK_URGENT : RANK_LONG;
    if (!context_load(stream->context, stream->form, options, rank, error))
        return FALSE;
    stream->has_vlm |= needs_vlm;
    return TRUE;
}

static GArray *read_zones(const OasisStreamSettings *settings, GError **error)
{
    const char *path = settings->zones_file, *given = settings->zones ? settings->zones : "{}";
    if (!path)
        return zones_from_json(given, strlen(given), error);
    gsize length;
    g_autofree char *text = json_input_read(path, MAX_ZONES_SIZE, &length);
    if (!text)
        error_set(error, OASIS_ERROR_OPTIONS, "zones: cannot read %s: %s", path, g_strerror(errno));
    return text ? zones_from_json(text, length, error) : NULL;
}

gboolean oasis_stream_configure(OasisStream *stream, const OasisOptions *options,
                                const OasisStreamSettings *settings, GError **error)
{
    g_return_val_if_fail(stream, FALSE);
    OasisStreamSettings chosen = settings ? *settings : (OasisStreamSettings){};
    if (!(chosen.max_rate >= 0))
        return FAIL(error, OPTIONS, "max-rate is 0, for no limit, or more");
    if (chosen.zones && chosen.zones_file)
        return FAIL(error, OPTIONS, "set either zones or zones-file, not both");

    /* The file may be half written just when some other setting changes. */
    gboolean is_read = chosen.zones_file && !g_strcmp0(chosen.zones_file, stream->zones_file);
    g_autoptr(GArray) zones = is_read ? NULL : read_zones(&chosen, error);
    if (!is_read && !zones)
        return FALSE;
    g_autoptr(OasisOptions) own = oasis_options_copy(options);
    if ((zones ? zones : stream->core.zones)->len &&
        (stream->form || !(options_sections(own) & SECTION_EVENTS)))
        return FAIL(error, OPTIONS, "zones give events, so %s",
                    stream->form ? "they are not for a form; give a field an x-zone"
                                 : "sections must have events");
    if (!load(stream, own, error))
        return FALSE;

    g_free(stream->zones_file);
    stream->zones_file = g_strdup(chosen.zones_file);
    stream_configure(&stream->core, own, &chosen, g_steal_pointer(&zones));
    return TRUE;
}

const OasisReport *oasis_stream_push(OasisStream *stream, const OasisPicture *picture, guint64 pts,
                                     const OasisRecord *earlier, GCancellable *cancellable,
                                     GError **error)
{
    g_return_val_if_fail(stream, NULL);
    if (!picture_check(picture, error) || g_cancellable_set_error_if_cancelled(cancellable, error))
        return NULL;
    gboolean is_of_this_picture =
        earlier && earlier->evidence.fingerprint == evidence_fingerprint(picture);
    if (!stream_push(&stream->core, picture, pts, is_of_this_picture ? &earlier->evidence : NULL,
                     cancellable, error))
        return NULL;
    OasisReport *report = &stream->core.report;
    if (report->record)
        report->record->json = record_to_json(report->record, stream->core.options);
    else if (!report->answers->json)
        report->answers->json = answers_to_json(report->answers);
    return report;
}

void oasis_stream_interrupt(OasisStream *stream)
{
    stream_interrupt(&stream->core);
}

const OasisStreamStats *oasis_stream_stats(const OasisStream *stream)
{
    return &stream->core.stats;
}
