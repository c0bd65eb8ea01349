/* Oasis: a picture in, a description out. docs/c-api.md has a walk-through. */
#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

#define OASIS_API __attribute__((visibility("default")))

/* Errors. A cancelled call fails with G_IO_ERROR_CANCELLED, a file that cannot be written with
 * G_IO_ERROR or G_FILE_ERROR. */

#define OASIS_ERROR (oasis_error_quark())
OASIS_API GQuark oasis_error_quark(void);

typedef enum {
    OASIS_ERROR_OPTIONS,       /* "invalid options: ..." */
    OASIS_ERROR_IMAGE,         /* "invalid image: ..." */
    OASIS_ERROR_MODEL,         /* "invalid model: ..." */
    OASIS_ERROR_MODEL_MISSING, /* "invalid model: ...", with the command that fetches it */
    OASIS_ERROR_RESOURCES,     /* no memory, or no thread */
    OASIS_ERROR_FORM,          /* "invalid form: ..." */
} OasisError;

/* Pictures. */

#define OASIS_MAX_SIDE 32768
#define OASIS_MAX_PIXELS (1 << 28)

typedef enum {
    OASIS_FORMAT_RGB,
    OASIS_FORMAT_BGR,
    OASIS_FORMAT_RGBX, /* X is padding or alpha, and is not read */
    OASIS_FORMAT_BGRX,
    OASIS_FORMAT_XRGB,
    OASIS_FORMAT_XBGR,
    OASIS_FORMAT_GRAY8,
    OASIS_FORMAT_I420, /* for YV12, swap planes 1 and 2 */
    OASIS_FORMAT_Y42B,
    OASIS_FORMAT_Y444,
    OASIS_FORMAT_NV12,
    OASIS_FORMAT_NV21,
    OASIS_FORMAT_YUY2,
    OASIS_FORMAT_UYVY,
} OasisFormat;

typedef enum {
    OASIS_MATRIX_BT601,
    OASIS_MATRIX_BT709,
    OASIS_MATRIX_BT2020,
} OasisMatrix;

/* What turns the pixels upright. Turns are clockwise. */
typedef enum {
    OASIS_ORIENTATION_UPRIGHT,
    OASIS_ORIENTATION_TURN_90,
    OASIS_ORIENTATION_TURN_180,
    OASIS_ORIENTATION_TURN_270,
    OASIS_ORIENTATION_MIRROR,     /* swap left and right */
    OASIS_ORIENTATION_FLIP,       /* swap top and bottom */
    OASIS_ORIENTATION_TRANSPOSE,  /* reflect in the diagonal through the top left corner */
    OASIS_ORIENTATION_TRANSVERSE, /* reflect in the other diagonal */
} OasisOrientation;

typedef struct {
    int x, y, width, height;
} OasisRect;

/* Borrowed pixels. Zero is the usual value of every member after `strides`. Results are on the
 * axes of the crop as it is stored, whatever the orientation. */
typedef struct {
    OasisFormat format;
    int width, height;
    const guint8 *planes[3];
    int strides[3];      /* bytes from one row to the next; negative for bottom-up rows */
    OasisMatrix matrix;  /* YUV only */
    gboolean full_range; /* YUV only: 0 to 255, not 16 to 235 */
    gboolean interlaced; /* rows alternate between two fields, of which the top one is read */
    double pixel_aspect; /* a pixel's width over its height; 0 means square */
    OasisOrientation orientation;
    OasisRect crop; /* the part that is the picture; all of it when the width is 0 */
} OasisPicture;

/* Options. Not locked: do not change a set while another thread uses it. */

typedef struct OasisOptions OasisOptions;

typedef enum {
    OASIS_OPTION_BOOLEAN,
    OASIS_OPTION_INTEGER,
    OASIS_OPTION_NUMBER,
    OASIS_OPTION_STRING,
    OASIS_OPTION_LIST, /* comma-separated as text */
} OasisOptionKind;

typedef struct {
    const char *name; /* with underscores */
    OasisOptionKind kind;
    const char *default_text; /* NULL when the default is "everything" */
    double minimum, maximum;  /* integers and numbers */
    const char *help;
} OasisOptionSpec;

/* The table of options, for interfaces that derive flags or properties. NULL past its end. */
OASIS_API const OasisOptionSpec *oasis_option_spec(guint index);

/* `json` is an object of options, or NULL for the defaults. */
OASIS_API OasisOptions *oasis_options_new(const char *json, GError **error);
OASIS_API OasisOptions *oasis_options_copy(const OasisOptions *options);
OASIS_API void oasis_options_free(OasisOptions *options);

/* Sets one option from text, as a flag gives it; NULL restores its default. `name` may have
 * hyphens for underscores. On failure the options are unchanged. */
OASIS_API gboolean oasis_options_set(OasisOptions *options, const char *name, const char *text,
                                     GError **error);

/* Records. Immutable and reference-counted; their strings are UTF-8, and live as they do. */

typedef struct OasisRecord OasisRecord;

typedef struct {
    float left, top, right, bottom; /* 0 to 1 on each axis */
} OasisBox;

typedef struct {
    float x, y; /* 0 to 1 on each axis */
} OasisPoint;

/* Starts at its top, runs anticlockwise as it is seen, and never crosses itself. */
typedef struct {
    const OasisPoint *points;
    guint n_points;
} OasisOutline;

typedef struct {
    int id;
    const char *name; /* from the detector's closed list, or one of the keywords */
    OasisBox box;
    float score;
    const char *position;

    /* The rest is zero unless the options ask for a mask, a point or a description. */
    const OasisOutline *outlines; /* one for each part, biggest first, whatever `mask_format` is */
    guint n_outlines;
    OasisPoint point;
    const char *color, *size, *shape;                  /* each NULL where it cannot be told */
    const char *material, *state, *clothing, *posture; /* likewise */

    int track; /* on video, the same from frame to frame; otherwise 0 */
} OasisObject;

typedef struct {
    const char *key, *value;
} OasisSceneEntry;

typedef struct {
    int id; /* after the objects' */
    const char *name;
    const char *position; /* NULL for a keyword */
} OasisRegion;

typedef struct {
    int subject; /* ids, of objects or regions */
    const char *predicate;
    int object;
} OasisRelation;

typedef struct {
    int actor; /* 0 once the object of a track event has gone */
    const char *action;
    int target; /* or 0 */

    /* The rest is zero unless it is a track event, which only video has. */
    guint64 seq; /* from 1 */
    int track;
    const char *name;
    const char *zone;      /* for "enters", "exits" and "crosses" */
    const char *direction; /* for "crosses": "left" or "right" */
} OasisEvent;

typedef struct {
    const char *string;
    OasisBox box;
    float score;
    int object; /* the id of the object that it is written on, or 0 */
} OasisText;

/* A section that was not asked for has no entries, and reasoning is then NULL. */
OASIS_API const OasisSceneEntry *oasis_record_scene(const OasisRecord *record, guint *count);
OASIS_API const OasisObject *oasis_record_objects(const OasisRecord *record, guint *count);
OASIS_API const OasisRegion *oasis_record_regions(const OasisRecord *record, guint *count);
OASIS_API const OasisText *oasis_record_text(const OasisRecord *record, guint *count);
OASIS_API const OasisRelation *oasis_record_relations(const OasisRecord *record, guint *count);
OASIS_API const OasisEvent *oasis_record_events(const OasisRecord *record, guint *count);
OASIS_API const char *oasis_record_reasoning(const OasisRecord *record);
OASIS_API const char *oasis_record_json(const OasisRecord *record);
OASIS_API OasisRecord *oasis_record_ref(OasisRecord *record);
OASIS_API void oasis_record_unref(OasisRecord *record);

/* The context owns the weights and the threads. Any thread may call it at any time; calls run in
 * the order in which they came. */

typedef struct OasisContext OasisContext;

typedef struct {
    const char *model_dir;
    const char *cpu_path; /* as OASIS_CPU names it, such as "avx2" */
    int threads;
} OasisContextInfo;

/* `model_dir` NULL: OASIS_MODEL_DIR, or else "oasis" in the user's cache folder.
 * `threads` 0: OMP_NUM_THREADS, or else what the affinity mask and the cgroup quota allow. */
OASIS_API OasisContext *oasis_context_new(const char *model_dir, int threads, GError **error);
OASIS_API OasisContext *oasis_context_ref(OasisContext *context);
OASIS_API void oasis_context_unref(OasisContext *context);
OASIS_API const OasisContextInfo *oasis_context_info(const OasisContext *context);

/* Loads the models that `options` need and checks the options against them, which
 * oasis_describe() otherwise does on first use. NULL options are the defaults. */
OASIS_API gboolean oasis_context_load(OasisContext *context, const OasisOptions *options,
                                      GError **error);

/* Blocks until the record is ready. The pixels are not touched after it returns. */
OASIS_API OasisRecord *oasis_describe(OasisContext *context, const OasisPicture *picture,
                                      const OasisOptions *options, GCancellable *cancellable,
                                      GError **error);

/* Forms, which docs/forms.md describes. A form and its answers are immutable and
 * reference-counted. */

typedef struct OasisForm OasisForm;
typedef struct OasisAnswers OasisAnswers;

typedef enum {
    OASIS_ANSWER_CHOICE,
    OASIS_ANSWER_BOOLEAN,
    OASIS_ANSWER_COUNT,
    OASIS_ANSWER_TEXT,
    OASIS_ANSWER_BOX,
} OasisAnswerKind;

typedef struct {
    const char *label; /* "-" for none */
    float probability;
} OasisOutcome;

typedef struct {
    const char *name;
    OasisAnswerKind kind;
    const char *value; /* as text, such as "true" or "2"; for a box, what is in it; NULL for none */
    float probability;
    const OasisOutcome *outcomes; /* of a choice, a boolean or a count */
    guint n_outcomes;
    gboolean at_least; /* of a count */
    OasisBox box;      /* of a box that has a value */
    OasisBox zone;     /* the field's x-zone, or all zero */
} OasisAnswer;

/* Checks and plans a form. `length` is -1 if `json` ends with a NUL. Of the options, which may be
 * NULL, only `language` counts here. */
OASIS_API OasisForm *oasis_form_new(const char *json, gssize length, const OasisOptions *options,
                                    GError **error);
OASIS_API OasisForm *oasis_form_read(const char *path, const OasisOptions *options, GError **error);
OASIS_API OasisForm *oasis_form_ref(OasisForm *form);
OASIS_API void oasis_form_unref(OasisForm *form);

/* How each field will be answered, as lines for people to read; for g_free(). */
OASIS_API char *oasis_form_explain(const OasisForm *form);

/* Loads the models that `form` needs, which oasis_form_fill() otherwise does on first use. */
OASIS_API gboolean oasis_form_load(OasisContext *context, OasisForm *form,
                                   const OasisOptions *options, GError **error);

/* Blocks until the answers are ready. `earlier` may be NULL. If it is a record of the same picture,
 * the work that went into it is not done again. */
OASIS_API OasisAnswers *oasis_form_fill(OasisContext *context, OasisForm *form,
                                        const OasisPicture *picture, const OasisOptions *options,
                                        const OasisRecord *earlier, GCancellable *cancellable,
                                        GError **error);

/* In the form's order. */
OASIS_API const OasisAnswer *oasis_answers_list(const OasisAnswers *answers, guint *count);
OASIS_API const char *oasis_answers_json(const OasisAnswers *answers);
OASIS_API OasisAnswers *oasis_answers_ref(OasisAnswers *answers);
OASIS_API void oasis_answers_unref(OasisAnswers *answers);

/* Video, which docs/video.md describes. A stream follows one camera or file, and runs each model
 * only when the picture calls for it. One thread at a time may use it. */

typedef struct OasisStream OasisStream;

#define OASIS_NO_TIME G_MAXUINT64

/* Zero is the usual value of each. */
typedef struct {
    gboolean live;          /* never wait for a model: results join a later frame */
    gboolean no_reuse;      /* run every model on every frame, as on a photo */
    double max_rate;        /* the most runs of each model in a second of video */
    const char *zones;      /* JSON */
    const char *zones_file; /* or a file of it */
} OasisStreamSettings;

typedef enum {
    OASIS_STAGE_DETECTOR, /* with the mask head */
    OASIS_STAGE_READER,
    OASIS_STAGE_LANGUAGE, /* for a form, filling in the fields that need it */
    OASIS_STAGE_FORM,     /* filling in the other fields */
    OASIS_N_STAGES
} OasisStage;

typedef struct {
    guint64 frames;
    struct {
        guint64 runs;
        double seconds; /* that they took */
        double age;     /* seconds of video since the frame of the last; -1 before the first */
    } stages[OASIS_N_STAGES];
} OasisStreamStats;

/* What a stream says of one frame. It all lasts until the next frame, unless you take a ref. */
typedef struct {
    OasisRecord *record; /* one of these two is NULL */
    OasisAnswers *answers;
    guint64 analysed_pts; /* of the frame that the objects were last looked for in; or none */
    double time;          /* seconds of video so far, which never run backwards */
    gboolean is_news;     /* more has changed than places and scores */
} OasisReport;

/* It gives records, or answers if `form` is not NULL. NULL options and settings are the defaults.
 * Loads the models that are needed. */
OASIS_API OasisStream *oasis_stream_new(OasisContext *context, OasisForm *form,
                                        const OasisOptions *options,
                                        const OasisStreamSettings *settings, GError **error);
OASIS_API void oasis_stream_free(OasisStream *stream);

/* From the next frame on; tracks go on. On failure the stream is unchanged. */
OASIS_API gboolean oasis_stream_configure(OasisStream *stream, const OasisOptions *options,
                                          const OasisStreamSettings *settings, GError **error);

/* `pts` is in nanoseconds, or OASIS_NO_TIME. `earlier` is as for oasis_form_fill(). The pixels are
 * not touched after it returns. */
OASIS_API const OasisReport *oasis_stream_push(OasisStream *stream, const OasisPicture *picture,
                                               guint64 pts, const OasisRecord *earlier,
                                               GCancellable *cancellable, GError **error);

/* After a seek: cancels the work in hand, and takes the next frame as a cut. */
OASIS_API void oasis_stream_interrupt(OasisStream *stream);

OASIS_API const OasisStreamStats *oasis_stream_stats(const OasisStream *stream);

/* Published models. The caller downloads their files; the engine packs them. */

typedef struct {
    const char *name;
    guint64 size;
    const char *sha256;
} OasisSourceFile;

typedef struct {
    const char *name; /* packed as NAME.oasis in the model folder */
    const char *repository;
    const char *revision;
    const OasisSourceFile *files;
    guint n_files;
} OasisModelSource;

/* NULL past the last model. */
OASIS_API const OasisModelSource *oasis_model_source(guint index);

/* Packs the files in `folder` into the context's model folder, which is made if need be. The
 * packed file appears whole or not at all. */
OASIS_API gboolean oasis_model_pack(OasisContext *context, const OasisModelSource *source,
                                    const char *folder, GError **error);

/* Whether the packed file is there and undamaged. Reads all of it. */
OASIS_API gboolean oasis_model_check(OasisContext *context, const OasisModelSource *source,
                                     GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OasisOptions, oasis_options_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OasisRecord, oasis_record_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OasisForm, oasis_form_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OasisAnswers, oasis_answers_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OasisStream, oasis_stream_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OasisContext, oasis_context_unref)

G_END_DECLS
