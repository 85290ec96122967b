/* What goes to standard error: warnings, errors and progress. */
#pragma once

#include <glib.h>
#include <stdio.h>

gboolean is_terminal(FILE *stream);

/* Whether the stream is a terminal on which colour is welcome. */
gboolean wants_colour(FILE *stream);

/* A copy in which nothing can steer a terminal or break a line, with aliases under --anonymize. The caller
 * frees it. */
char *printable(const char *text);

/* A word of a command for the reader to copy. Bytes that cannot be shown go in the shell's $'...' form. The
 * caller frees it. */
char *quote_for_shell(const char *word);

void say_error(const char *message);
void say_warning(const char *message);
void say_warnings(const GPtrArray *warnings);

/* A line that begins with a word such as "warning" or "resuming". */
void say_that(const char *kind, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A bar that appears on a terminal once work has taken a while. Zeroed but for its label, it is ready. */
typedef struct {
    const char *label;
    gboolean logs; /* whether it also writes a line now and then where there is no terminal */
    gint64 next_draw;
    gboolean shown;
} ProgressBar;

/* A GpusimProgressFunc whose data is a ProgressBar. */
void progress_bar_update(double done, gpointer bar);
void progress_bar_clear(ProgressBar *bar);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProgressBar, progress_bar_clear)
