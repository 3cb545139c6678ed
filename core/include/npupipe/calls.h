/* libnpupipe's commands for C, and for any language that can call C. The Python package is built on it.
 *
 * A call runs on threads of its own, and never calls back. Start it, wait for it, read its result, and free it.
 * Any thread may use a call, also at the same time, until it is freed. A forked child must not use one that has not
 * ended. This header only ever gains functions, arguments and keys.
 */
#ifndef NPUPIPE_CALLS_H
#define NPUPIPE_CALLS_H

#include <npupipe/plugin.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Of Arrow's C stream interface, which <npupipe/arrow.h> and every Arrow library define. */
struct ArrowArrayStream;

typedef struct npupipe_call npupipe_call;

enum npupipe_call_status {
    NPUPIPE_CALL_RUNNING = 0,
    NPUPIPE_CALL_DONE = 1,
    NPUPIPE_CALL_FAILED = 2,
    NPUPIPE_CALL_BAD_USAGE = 3,
    NPUPIPE_CALL_CANCELLED = 4
};

enum npupipe_table_flag {
    /* Texts have the type utf8_view, which needs no copy. Otherwise they are utf8, which every Arrow library takes. */
    NPUPIPE_TABLE_TEXT_VIEWS = 1 << 0
};

/* Such as "1.2.3". */
NPUPIPE_EXPORT const char* npupipe_version(void);

/* `command` is "load", "export", "analyse", "merge" or "diff". Each argument is "NAME=VALUE", where NAME is a flag of
 * the command without its first two dashes, or "input". All is copied. Returns null only if the system has no memory
 * or no thread left. */
NPUPIPE_EXPORT npupipe_call* npupipe_call_start(const char* command, const char* const* arguments, size_t count);

/* Waits until the call has ended, but no longer than this. Returns an npupipe_call_status. */
NPUPIPE_EXPORT uint32_t npupipe_call_wait(npupipe_call* call, uint32_t milliseconds);

/* The share of the input that has been read, from 0 to 1. */
NPUPIPE_EXPORT double npupipe_call_progress(const npupipe_call* call);

/* Asks the call to stop, and returns at once. Earlier results in its output folder stay as they are. */
NPUPIPE_EXPORT void npupipe_call_cancel(npupipe_call* call);

/* A JSON object, or null while the call runs. It lasts as long as the call. "errors", "warnings" and "notes" are lists
 * of messages. Paths in it have their bytes as they are, which need not be UTF-8. */
NPUPIPE_EXPORT const char* npupipe_call_result(const npupipe_call* call);

/* Opens a table that "load" has read, by its "index" in the result. A table can be opened any number of times. The
 * stream and its arrays may outlive the call. Returns 0, EINVAL if there is no such table, or ENOMEM. */
NPUPIPE_EXPORT int npupipe_call_open_table(const npupipe_call* call, size_t index, uint32_t flags,
                                           struct ArrowArrayStream* stream);

/* Cancels a call that still runs, and waits for it. `call` may be null. */
NPUPIPE_EXPORT void npupipe_call_free(npupipe_call* call);

#ifdef __cplusplus
}
#endif

#endif
