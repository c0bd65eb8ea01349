#include "lines/line-log.h"

#include "common/files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static gboolean is_stdout(const char *path)
{
    return strcmp(path, "-") == 0;
}

/* Half a line would spoil the next one that another process appends. */
static void take_back(int fd, size_t length)
{
    int cause = errno;
    struct stat status;
    if (length && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
        status.st_size == lseek(fd, 0, SEEK_CUR))
        (void)!ftruncate(fd, status.st_size - (off_t)length);
    errno = cause;
}

static gboolean write_all(int fd, const char *text)
{
    for (size_t done = 0, length = strlen(text); done < length;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, text + done, length - done));
        if (written < 0) {
            take_back(fd, done);
            return FALSE;
        }
        done += written;
    }
    return TRUE;
}

static gboolean is_file_at(int fd, const char *path)
{
    struct stat opened, named;
    return fstat(fd, &opened) == 0 && stat(path, &named) == 0 && opened.st_dev == named.st_dev &&
           opened.st_ino == named.st_ino;
}

/* A power cut leaves half a line, which must not swallow the next one. */
static gboolean ends_mid_line(const char *path)
{
    g_autoptr(FILE) file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    return file && fseek(file, -1, SEEK_END) == 0 && fgetc(file) != '\n';
}

gboolean gst_oasis_line_log_follow(GstOasisLineLog *log, const char *path, GError **error)
{
    if (is_stdout(path) || (log->is_open && is_file_at(log->fd, path)))
        return TRUE;

    gst_oasis_line_log_close(log);
    log->fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    log->is_open = log->fd >= 0;
    if (log->is_open && (!ends_mid_line(path) || write_all(log->fd, "\n")))
        return TRUE;
    gst_oasis_fail_on_file("write to", path, error);
    return FALSE;
}

gboolean gst_oasis_line_log_append(GstOasisLineLog *log, const char *path, const char *line,
                                   GError **error)
{
    if (!gst_oasis_line_log_follow(log, path, error))
        return FALSE;
    static GMutex stdout_lock; /* a pipe keeps only 4096 bytes of one write together */
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker =
        is_stdout(path) ? g_mutex_locker_new(&stdout_lock) : NULL;
    g_autofree char *text = g_strconcat(line, "\n", NULL);
    return write_all(is_stdout(path) ? STDOUT_FILENO : log->fd, text) ||
           gst_oasis_fail_on_file("write to", is_stdout(path) ? "standard output" : path, error);
}

void gst_oasis_line_log_close(GstOasisLineLog *log)
{
    if (log->is_open)
        close(log->fd);
    *log = (GstOasisLineLog){0};
}
