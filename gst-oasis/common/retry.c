#include "common/retry.h"

#define FIRST_PAUSE (G_TIME_SPAN_SECOND / 4)
#define LONGEST_PAUSE (5 * G_TIME_SPAN_SECOND)

char *gst_oasis_retry_after(GstOasisRetry *retry, const char *cause)
{
    bool is_news = !retry->pause || g_str_hash(cause) != retry->cause;
    retry->cause = g_str_hash(cause);
    retry->pause = CLAMP(2 * retry->pause, FIRST_PAUSE, LONGEST_PAUSE);
    return is_news ? g_strconcat(cause, " (trying again)", nullptr) : nullptr;
}
