#include "traces/formats/json-stream.h"

#include "base/diagnostics.h"

#include <string.h>

/* Only brackets and strings are followed here; each job's text is checked when it is parsed. */
typedef struct {
    Lines *lines;
    const JsonHandlers *handlers;
    gpointer data;
    guint64 line, job_line;
    int depth;
    int jobs_depth, steps_depth; /* of the items of those lists while within them; else 0 */
    gboolean in_string, escapes, saw_jobs;
    GString *outer, *job, *step;
    GString *out; /* the one of those that the text now belongs to */
} Stream;

static gboolean ends_with(const GString *text, const char *end)
{
    return text->len >= strlen(end) && strcmp(text->str + text->len - strlen(end), end) == 0;
}

static void drop_comma(GString *text)
{
    if (text->len > 0 && text->str[text->len - 1] == ',')
        g_string_truncate(text, text->len - 1);
}

static gboolean open_bracket(Stream *stream, char bracket, GError **error)
{
    int depth = stream->depth++;
    if (depth == DEEPEST_JSON)
        return fail(error, "%s:%" G_GUINT64_FORMAT ": JSON nested more than %d deep",
                    lines_name(stream->lines), stream->line, DEEPEST_JSON);
    if (depth == 0)
        g_string_truncate(stream->outer, 0);
    if (bracket == '[' &&
        (depth == 0 || (depth == 1 && stream->jobs_depth == 0 && ends_with(stream->outer, "\"jobs\":")))) {
        stream->jobs_depth = depth + 1;
        stream->saw_jobs = TRUE;
    } else if (stream->jobs_depth > 0 && depth == stream->jobs_depth) {
        drop_comma(stream->outer);
        stream->out = g_string_truncate(stream->job, 0);
        stream->job_line = stream->line;
    } else if (bracket == '[' && stream->out == stream->job && depth == stream->jobs_depth + 1 &&
               ends_with(stream->job, "\"steps\":")) {
        g_string_append(stream->job, "[]");
        stream->steps_depth = depth + 1;
        stream->out = stream->step;
    } else if (stream->steps_depth > 0 && depth == stream->steps_depth) {
        g_string_truncate(stream->step, 0);
    }
    g_string_append_c(stream->out, bracket);
    return TRUE;
}

static gboolean close_bracket(Stream *stream, char bracket, GError **error)
{
    int depth = --stream->depth;
    drop_comma(stream->out); /* as is left where a last item was deleted by hand */
    g_string_append_c(stream->out, bracket);
    if (stream->steps_depth > 0 && depth == stream->steps_depth)
        return stream->handlers->step(stream->data, stream->step, stream->job_line, error);
    if (stream->steps_depth > 0 && depth < stream->steps_depth) {
        stream->steps_depth = 0;
        stream->out = stream->job;
    } else if (stream->jobs_depth > 0 && depth == stream->jobs_depth) {
        stream->out = stream->outer;
        return stream->handlers->job(stream->data, stream->job, stream->job_line, error);
    } else if (depth < stream->jobs_depth) {
        stream->jobs_depth = 0;
    }
    if (depth == 0)
        stream->handlers->document(stream->data, stream->outer);
    return TRUE;
}

/* Copies as much of a string as the text has, and returns what follows. */
static const char *copy_string(Stream *stream, const char *at, const char *end)
{
    const char *from = at;
    for (; at < end && stream->in_string; at++) {
        stream->in_string = *at != '"' || stream->escapes;
        stream->escapes = *at == '\\' && !stream->escapes;
    }
    g_string_append_len(stream->out, from, at - from);
    return at;
}

static gboolean scan(Stream *stream, const char *at, const char *end, GError **error)
{
    gboolean ok = TRUE;
    while (ok && at < end) {
        if (stream->in_string) {
            at = copy_string(stream, at, end);
            continue;
        }
        char next = *at++;
        stream->line += next == '\n';
        if (next == '[' && stream->depth == 0 && at < end && g_ascii_isalpha(*at))
            continue; /* a prompt such as [ann@login ~]$ */
        if (next == '{' || next == '[') {
            ok = open_bracket(stream, next, error);
        } else if (next == ' ') {
            at += strspn(at, " ");
        } else if (stream->depth == 0 || g_ascii_isspace(next)) {
            continue; /* sacct's own warnings may stand round a document */
        } else if (next == '}' || next == ']') {
            ok = close_bracket(stream, next, error);
        } else {
            stream->in_string = next == '"';
            g_string_append_c(stream->out, next);
        }
    }
    return ok;
}

gboolean json_stream_jobs(Lines *lines, const JsonHandlers *handlers, gpointer data, GError **error)
{
    g_autoptr(GString) outer = g_string_new(NULL);
    g_autoptr(GString) job = g_string_new(NULL);
    g_autoptr(GString) step = g_string_new(NULL);
    Stream stream = {lines,          handlers,   data,         .line = 1,
                     .outer = outer, .job = job, .step = step, .out = outer};
    gsize length = 0;
    for (const char *text = NULL; (text = lines_peek(lines, 1, &length, error)) != NULL && length > 0;) {
        if (!scan(&stream, text, text + length, error))
            return FALSE;
        if (stream.out->len > LARGEST_JSON_JOB)
            return fail(error,
                        "%s:%" G_GUINT64_FORMAT
                        ": a JSON value is larger than 16 MiB; is this the output of sacct --json?",
                        lines_name(lines), stream.line);
        lines_skip(lines, length);
    }
    if (*error == NULL && stream.depth > 0)
        return fail(error, "%s:%" G_GUINT64_FORMAT ": the JSON is cut off; copy or export it again",
                    lines_name(lines), stream.line);
    if (*error == NULL && !stream.saw_jobs)
        return fail(error,
                    "%s: the JSON has no list of \"jobs\"; give the output of sacct --json or squeue --json",
                    lines_name(lines));
    return *error == NULL;
}
