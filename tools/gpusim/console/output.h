/* A file that appears under its name only once it is whole. */
#pragma once

#include <glib.h>
#include <stdio.h>

typedef struct {
    FILE *stream;
    char *path;
    char *draft_path; /* where it is written meanwhile; NULL for a device or a pipe */
} Output;

/* NULL, "-" and /dev/stdout are. */
gboolean is_standard_output(const char *path);

/* Every file that the program writes is opened here. It fails as guard_may_replace() does. */
gboolean output_open(Output *output, const char *path, GError **error);

/* Errors show at the finish. */
void output_write(Output *output, const char *text, gsize length);

gboolean output_finish(Output *output, GError **error);

/* Throws away an output that was not finished. */
void output_clear(Output *output);

/* Throws away all of them, for a program that ends at once. A signal handler may call it. */
void output_remove_drafts(void);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Output, output_clear)
