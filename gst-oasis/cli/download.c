#include "download.h"

#include "common/files.h"
#include "output.h"

#include <curl/curl.h>
#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define PATIENCE_SECONDS 60L

typedef struct {
    const OasisSourceFile *file;
    FILE *out;
    guint64 have;
    int shown_percent;
    int write_errno;
    gboolean too_long;
} Transfer;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURL, curl_easy_cleanup)

gboolean verify_file(const char *path, const OasisSourceFile *file, GError **error)
{
    g_autoptr(FILE) in = fopen(path, "rbe");
    if (!in)
        return gst_oasis_fail_on_file("read", path, error);

    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 piece[1 << 16];
    for (size_t size; (size = fread(piece, 1, sizeof piece, in));)
        g_checksum_update(checksum, piece, size);
    if (ferror(in))
        return gst_oasis_fail_on_file("read", path, error);

    if (g_str_equal(g_checksum_get_string(checksum), file->sha256))
        return TRUE;
    g_set_error(error, OASIS_ERROR, OASIS_ERROR_MODEL,
                "invalid model: %s is not the published file: its SHA-256 is %s, not %s", path,
                g_checksum_get_string(checksum), file->sha256);
    return FALSE;
}

/* A terminal gets one line that changes, and a log a line for each quarter. */
static void show_progress(Transfer *transfer)
{
    int percent = (int)(100 * transfer->have / transfer->file->size);
    if (percent == transfer->shown_percent)
        return;
    gboolean terminal = isatty(STDERR_FILENO);
    if (terminal || percent / 25 != transfer->shown_percent / 25) {
        g_autofree char *size = g_format_size(transfer->file->size);
        fprintf(stderr, "  %s: %d%% of %s%c", transfer->file->name, percent, size,
                terminal && percent < 100 ? '\r' : '\n');
    }
    transfer->shown_percent = percent;
}

static size_t on_data(char *data, size_t one, size_t size, void *user_data)
{
    Transfer *transfer = user_data;

    transfer->too_long = transfer->have + size > transfer->file->size;
    if (transfer->too_long)
        return 0;
    if (fwrite(data, 1, size, transfer->out) != size || fflush(transfer->out) != 0) {
        transfer->write_errno = errno;
        return 0;
    }
    transfer->have += size;
    show_progress(transfer);
    return size;
}

/* libcurl reads the proxy variables itself. */
static CURLcode perform(const char *url, Transfer *transfer, char detail[CURL_ERROR_SIZE])
{
    g_autoptr(CURL) curl = curl_easy_init();
    if (!curl)
        return CURLE_FAILED_INIT;
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "oasis/" OASIS_VERSION);
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 10L);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, PATIENCE_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, PATIENCE_SECONDS);
    curl_easy_setopt(curl, CURLOPT_RESUME_FROM_LARGE, (curl_off_t)transfer->have);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_data);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail);
    return curl_easy_perform(curl);
}

/* Appends what `path` lacks. G_IO_ERROR_NOT_SUPPORTED: the server cannot resume. */
static gboolean complete(const char *url, const char *path, const OasisSourceFile *file,
                         GError **error)
{
    g_autoptr(FILE) out = fopen(path, "abe");
    if (!out)
        return gst_oasis_fail_on_file("write", path, error);
    Transfer transfer = {file, out, .have = ftello(out)};
    if (transfer.have >= file->size)
        return TRUE;
    if (transfer.have)
        say("resuming %s at byte %" G_GUINT64_FORMAT, file->name, transfer.have);

    char detail[CURL_ERROR_SIZE] = "";
    CURLcode result = perform(url, &transfer, detail);
    if (transfer.write_errno) {
        errno = transfer.write_errno;
        return gst_oasis_fail_on_file("write", path, error);
    }
    if (transfer.too_long) {
        g_set_error(error, OASIS_ERROR, OASIS_ERROR_MODEL,
                    "invalid model: %s is longer than the published file", url);
        return FALSE;
    }
    if (transfer.have == file->size)
        return TRUE;

    if (result == CURLE_OK)
        result = CURLE_PARTIAL_FILE;
    g_set_error(error, G_IO_ERROR,
                result == CURLE_RANGE_ERROR ? G_IO_ERROR_NOT_SUPPORTED : G_IO_ERROR_FAILED,
                "cannot download %s (%s)%s", url, *detail ? detail : curl_easy_strerror(result),
                transfer.have ? "; run `oasis fetch` again to resume" : "");
    return FALSE;
}

gboolean download_file(const char *url, const char *path, const OasisSourceFile *file,
                       GError **error)
{
    gboolean resumes = g_file_test(path, G_FILE_TEST_EXISTS);
    for (;; resumes = FALSE) {
        g_autoptr(GError) failure = NULL;
        if (complete(url, path, file, &failure) && verify_file(path, file, &failure))
            return TRUE;

        gboolean useless = failure->domain == OASIS_ERROR ||
                           g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED);
        if (useless)
            g_remove(path);
        if (!useless || !resumes) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return FALSE;
        }
        say("cannot go on from the earlier part of %s; starting it again", file->name);
    }
}
