/* The items of a JSON document's "jobs" list, one at a time, so that the document is never held whole. */
#pragma once

#include "base/lines.h"

enum {
    LARGEST_JSON_JOB = 16 << 20, /* without blanks and steps; and of each step */
    DEEPEST_JSON = 64
};

/* The first two are given an object's text, which began on `line`. A job's steps come first, and are left out
 * of its text. Returning FALSE, with the error set, ends the reading. */
typedef struct {
    gboolean (*step)(gpointer data, const GString *text, guint64 line, GError **error);
    gboolean (*job)(gpointer data, const GString *text, guint64 line, GError **error);
    void (*document)(gpointer data, const GString *text); /* at its end, without its jobs */
} JsonHandlers;

/* Reads documents to the end of the file. A bare list is taken for one of jobs. */
gboolean json_stream_jobs(Lines *lines, const JsonHandlers *handlers, gpointer data, GError **error);
