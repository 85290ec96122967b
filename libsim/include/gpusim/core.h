/* What every part of the library shares: errors, time and progress.
 *
 * The library keeps no global state, prints nothing and never exits. A function that can fail takes a
 * GError, which may be NULL, and returns FALSE or NULL.
 *
 * Ownership, unless a function says otherwise: arguments stay the caller's and are not used after the call,
 * and a pointer that is returned or filled in belongs to the object that it came from, and lasts as long.
 * What the caller is to free goes to its type's free function, which takes NULL too: g_free() for text, and
 * g_ptr_array_unref() for a GPtrArray. Apart from those and the GError, an argument may be NULL only where
 * its function says so.
 *
 * Threads, unless a header says otherwise: any function may be called from any thread, and any number of
 * threads may pass one object as `const`. An object that is passed otherwise is for one thread at a time.
 *
 * A struct that the caller provides begins with `size`, which the caller sets to its sizeof, so that it can
 * grow in later releases. That goes for one that the library fills in too: nothing past `size` is read or
 * written. Enums and the names of metrics may grow as well.
 */
#pragma once

#include <glib.h>

#define GPUSIM_API __attribute__((visibility("default")))

G_BEGIN_DECLS

/* Times are seconds since the epoch, or on the trace's own clock if it has no dates. */
#define GPUSIM_NO_TIME G_MININT64

/* The time limit of a job that has none. It is longer than any other. */
#define GPUSIM_UNLIMITED (G_GINT64_CONSTANT(1) << 36)

#define GPUSIM_ERROR (gpusim_error_quark())

typedef enum {
    GPUSIM_ERROR_INPUT,     /* a file, option or value is wrong; the message says where, why and what to do */
    GPUSIM_ERROR_IO,        /* a file cannot be opened, read or written */
    GPUSIM_ERROR_POLICY,    /* a policy, or a caller that stands in for one, did what cannot be done */
    GPUSIM_ERROR_CANCELLED, /* the caller asked for the work to stop */
} GpusimError;

GPUSIM_API GQuark gpusim_error_quark(void);

/* Called now and then during long work, on the working thread. `done` runs from 0 to 1, and is
 * negative where the amount of work is unknown. */
typedef void (*GpusimProgressFunc)(double done, gpointer user_data);

/* Reads a date in any spelling that a trace may have, or seconds. `timezone` is as in GpusimTraceOptions. */
GPUSIM_API gboolean gpusim_parse_time(const char *text, const char *timezone, gint64 *time, GError **error);

/* The length in bytes of the UTF-8 character at `text` if it could steer a terminal, and otherwise 0. These
 * are the control characters, the line and paragraph separators, and those that change the direction of
 * writing. Names from a trace may hold them; errors and warnings never do. */
GPUSIM_API gsize gpusim_control_length(const char *text);

/* The library's version, such as "0.1.0". */
GPUSIM_API const char *gpusim_version(void);

G_END_DECLS
