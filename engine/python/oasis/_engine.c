/* The C API for Python: bytes and JSON in, JSON out. _engine.pyi has the signatures. */
#define Py_LIMITED_API 0x030b0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <oasis/oasis.h>
#include <unistd.h>

#define CONTEXT_CAPSULE "oasis.context"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PyObject, Py_DecRef)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Py_buffer, PyBuffer_Release)

/* Others run while the rest of the block does. */
#define WITHOUT_GIL g_autoptr(PyThreadState) released = PyEval_SaveThread()
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PyThreadState, PyEval_RestoreThread)

static const char *exception_name(const GError *error)
{
    switch (error->domain == OASIS_ERROR ? error->code : -1) {
    case OASIS_ERROR_OPTIONS:
        return "OptionsError";
    case OASIS_ERROR_IMAGE:
        return "ImageError";
    case OASIS_ERROR_FORM:
        return "FormError";
    case OASIS_ERROR_MODEL:
    case OASIS_ERROR_MODEL_MISSING:
        return "ModelError";
    default:
        return "OasisError";
    }
}

static PyObject *raise_error(const GError *error)
{
    g_autoptr(GString) message = g_string_new(error->message);
    g_string_replace(message, "`oasis fetch`", "`python -m oasis fetch`", 0);
    g_autoptr(PyObject) errors = PyImport_ImportModule("oasis.errors");
    g_autoptr(PyObject) type =
        errors ? PyObject_GetAttrString(errors, exception_name(error)) : nullptr;
    return type ? PyErr_Format(type, "%s", message->str) : nullptr;
}

typedef struct {
    OasisContext *context;
    pid_t process;
} Owner;

static void free_owner(PyObject *capsule)
{
    g_autofree Owner *owner = PyCapsule_GetPointer(capsule, CONTEXT_CAPSULE);
    if (owner->process == getpid()) /* after fork(), there are no threads to wait for */
        oasis_context_unref(owner->context);
}

static int to_context(PyObject *capsule, OasisContext **context)
{
    const Owner *owner = PyCapsule_GetPointer(capsule, CONTEXT_CAPSULE);
    *context = owner ? owner->context : nullptr;
    return owner != nullptr;
}

static int to_source(PyObject *index, const OasisModelSource **source)
{
    *source = oasis_model_source(PyLong_AsLong(index));
    if (!*source)
        PyErr_SetString(PyExc_IndexError, "no such model");
    return *source != nullptr;
}

static gboolean borrow_pixels(OasisPicture *picture, const Py_buffer *pixels, GError **error)
{
    gint64 area = (gint64)picture->width * picture->height;
    gint64 depth = area > 0 ? pixels->len / area : 1;
    if (depth != 1 && depth != 3 && depth != 4) {
        g_set_error(error, OASIS_ERROR, OASIS_ERROR_IMAGE,
                    "invalid image: %zd bytes are not %dx%d pixels", pixels->len, picture->width,
                    picture->height);
        return FALSE;
    }
    picture->format = depth == 1   ? OASIS_FORMAT_GRAY8
                      : depth == 3 ? OASIS_FORMAT_RGB
                                   : OASIS_FORMAT_RGBX;
    picture->planes[0] = pixels->buf;
    picture->strides[0] = (int)depth * CLAMP(picture->width, 0, OASIS_MAX_SIDE);
    return TRUE;
}

static char *record_json(OasisContext *context, const OasisPicture *picture,
                         const OasisOptions *options, GError **error)
{
    WITHOUT_GIL;
    g_autoptr(OasisRecord) record = oasis_describe(context, picture, options, nullptr, error);
    return record ? g_strdup(oasis_record_json(record)) : nullptr;
}

static char *answers_json(OasisContext *context, const OasisPicture *picture,
                          const OasisOptions *options, const char *form_json, GError **error)
{
    WITHOUT_GIL;
    g_autoptr(OasisForm) form = oasis_form_new(form_json, -1, options, error);
    g_autoptr(OasisAnswers) answers =
        form ? oasis_form_fill(context, form, picture, options, nullptr, nullptr, error) : nullptr;
    return answers ? g_strdup(oasis_answers_json(answers)) : nullptr;
}

static PyObject *analyse(PyObject *module, PyObject *arguments)
{
    OasisContext *context;
    g_auto(Py_buffer) pixels = {};
    OasisPicture picture = {};
    const char *options_json, *form_json;
    if (!PyArg_ParseTuple(arguments, "O&y*iisz", to_context, &context, &pixels, &picture.width,
                          &picture.height, &options_json, &form_json))
        return nullptr;

    g_autoptr(GError) error = nullptr;
    g_autoptr(OasisOptions) options = oasis_options_new(options_json, &error);
    if (!options || !borrow_pixels(&picture, &pixels, &error))
        return raise_error(error);
    g_autofree char *json = form_json ? answers_json(context, &picture, options, form_json, &error)
                                      : record_json(context, &picture, options, &error);
    return json ? PyUnicode_FromString(json) : raise_error(error);
}

static PyObject *new_context(PyObject *module, PyObject *arguments)
{
    const char *model_dir;
    int threads;
    if (!PyArg_ParseTuple(arguments, "yi", &model_dir, &threads))
        return nullptr;

    g_autoptr(GError) error = nullptr;
    Owner owner = {oasis_context_new(model_dir, threads, &error), getpid()};
    if (!owner.context)
        return raise_error(error);
    return Py_BuildValue(
        "Ny", PyCapsule_New(g_memdup2(&owner, sizeof owner), CONTEXT_CAPSULE, free_owner),
        oasis_context_info(owner.context)->model_dir);
}

static PyObject *source_hashes(const OasisModelSource *source)
{
    g_autoptr(PyObject) hashes = PyDict_New();
    for (guint i = 0; hashes && i < source->n_files; i++) {
        g_autoptr(PyObject) hash = PyUnicode_FromString(source->files[i].sha256);
        if (!hash || PyDict_SetItemString(hashes, source->files[i].name, hash) < 0)
            return nullptr;
    }
    return g_steal_pointer(&hashes);
}

static PyObject *model_sources(PyObject *module, PyObject *unused)
{
    g_autoptr(PyObject) sources = PyList_New(0);
    for (guint i = 0; sources && oasis_model_source(i); i++) {
        const OasisModelSource *source = oasis_model_source(i);
        g_autoptr(PyObject) entry = Py_BuildValue("sssN", source->name, source->repository,
                                                  source->revision, source_hashes(source));
        if (!entry || PyList_Append(sources, entry) < 0)
            return nullptr;
    }
    return g_steal_pointer(&sources);
}

static PyObject *is_packed(PyObject *module, PyObject *arguments)
{
    OasisContext *context;
    const OasisModelSource *source;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_context, &context, to_source, &source))
        return nullptr;

    gboolean is_whole;
    g_autoptr(GError) error = nullptr;
    {
        WITHOUT_GIL;
        is_whole = oasis_model_check(context, source, &error);
    }
    if (g_error_matches(error, OASIS_ERROR, OASIS_ERROR_RESOURCES))
        return raise_error(error);
    return PyBool_FromLong(is_whole);
}

static PyObject *pack(PyObject *module, PyObject *arguments)
{
    OasisContext *context;
    const OasisModelSource *source;
    const char *folder;
    if (!PyArg_ParseTuple(arguments, "O&O&y", to_context, &context, to_source, &source, &folder))
        return nullptr;

    g_autoptr(GError) error = nullptr;
    {
        WITHOUT_GIL;
        oasis_model_pack(context, source, folder, &error);
    }
    return error ? raise_error(error) : Py_NewRef(Py_None);
}

PyMODINIT_FUNC PyInit__engine(void)
{
    static PyMethodDef functions[] = {
        {"analyse", analyse, METH_VARARGS},
        {"new_context", new_context, METH_VARARGS},
        {"model_sources", model_sources, METH_NOARGS},
        {"is_packed", is_packed, METH_VARARGS},
        {"pack", pack, METH_VARARGS},
        {},
    };
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_engine", .m_methods = functions};
    return PyModuleDef_Init(&definition);
}
