#include "collect/pieces.h"

#include "collect/slurm.h"
#include "command.h"
#include "console/output.h"
#include "console/terminal.h"

#include <string.h>

enum {
    SHORTEST_PIECE_S = 3600
};

static char *piece_command(const char *sacct, gint64 from, gint64 to)
{
    g_autofree char *start = slurm_time(from);
    g_autofree char *end = slurm_time(to);
    return g_strdup_printf("%s -S %s -E %s", sacct, start, end);
}

void pieces_print(const Order *order)
{
    printf("pieces() { at=$1; to=$2; shift 2; while [ \"$at\" -lt \"$to\" ]; do\n"
           "end=$((at + %" G_GINT64_FORMAT " < to ? at + %" G_GINT64_FORMAT " : to))\n"
           "ask \"$@\" -S \"$(date -d \"@$at\" +%%FT%%T)\" -E \"$(date -d \"@$end\" +%%FT%%T)\"; at=$end; "
           "done; }\n",
           order->piece_s, order->piece_s);
}

static char *piece_name(const Query *query, gint64 from, gint64 to)
{
    return g_strdup_printf("%s-%" G_GINT64_FORMAT "-%" G_GINT64_FORMAT, query->file, from, to);
}

/* The end of the staged piece that begins at `from`, or 0. */
static gint64 staged_end(const Folder *folder, const Query *query, gint64 from)
{
    g_autofree char *prefix = g_strdup_printf("%s-%" G_GINT64_FORMAT "-", query->file, from);
    g_autoptr(GDir) listing = g_dir_open(folder->staging, 0, NULL);
    gint64 end = 0;
    for (const char *name = NULL; listing != NULL && (name = g_dir_read_name(listing)) != NULL;)
        if (g_str_has_prefix(name, prefix) &&
            g_ascii_string_to_signed(name + strlen(prefix), 10, from + 1, query->to, &end, NULL))
            break;
    return end;
}

/* Stages the piece that begins at `from`, and returns its end, or 0. After a failure it asks for half as
 * much, since a database may cap the range of a query or the size of its answer. */
static gint64 fetch_piece(const Folder *folder, const Query *query, gint64 from, gint64 *piece_s,
                          GError **error)
{
    for (;;) {
        gint64 to = MIN(from + *piece_s, query->to);
        g_autofree char *command = piece_command(query->sacct, from, to);
        g_autofree char *name = piece_name(query, from, to);
        g_autoptr(GError) cause = NULL;
        g_autofree char *text = slurm_run(command, folder->order.timeout_s, &cause);
        if (text != NULL)
            return folder_write(folder, name, text, error) ? to : 0;
        if (to - from <= SHORTEST_PIECE_S) {
            g_autofree char *start = slurm_time(from);
            usage_error(error, "cannot get the jobs from %sZ on: %s; the same command resumes there", start,
                        cause->message);
            return 0;
        }
        *piece_s = MAX(SHORTEST_PIECE_S, (to - from) / 2);
    }
}

gboolean is_job_row(const char *row)
{
    return g_ascii_isdigit(*row) && row[strcspn(row, ".|")] == '|';
}

/* Whether the line begins a row, as opposed to going on with a value that has a line break in it. */
static gboolean begins_row(const char *line)
{
    const char *after_id = line + strcspn(line, "| \t\n");
    return g_ascii_isdigit(*line) && *after_id == '|' && after_id[1 + strcspn(after_id + 1, "|\n")] == '|';
}

/* The header and then the rows, each on one line. The caller frees them. */
static char **rows_of(char *text)
{
    g_strstrip(g_strdelimit(text, "\r", ' '));
    char *header_end = strchr(text, '\n');
    for (char *at = header_end; at != NULL && (at = strchr(at + 1, '\n')) != NULL;)
        if (!begins_row(at + 1))
            *at = ' ';
    GPtrArray *rows = g_ptr_array_new();
    for (gsize length = 0; *text != '\0'; text += length + (text[length] != '\0'))
        g_ptr_array_add(rows, g_strndup(text, length = strcspn(text, "\n")));
    g_ptr_array_add(rows, NULL);
    return (char **)g_ptr_array_free(rows, FALSE);
}

/* Its id and submit time. */
static char *key_of(const char *row)
{
    gsize length = strcspn(row, "|");
    return g_strndup(row, row[length] == '\0' ? length : length + 1 + strcspn(row + length + 1, "|"));
}

typedef struct {
    FILE *stream;
    char *header;        /* the last that was written */
    GHashTable *carried; /* by a job's key, the rows of its steps from earlier pieces */
} Joiner;

static void joiner_clear(Joiner *joiner)
{
    g_free(joiner->header);
    g_hash_table_unref(joiner->carried);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Joiner, joiner_clear)

static void carry(Joiner *joiner, const char *job_key, const char *step)
{
    const char *earlier = g_hash_table_lookup(joiner->carried, job_key);
    g_hash_table_insert(joiner->carried, g_strdup(job_key),
                        g_strconcat(earlier != NULL ? earlier : "", step, "\n", NULL));
}

/* A job that lasts into the next piece is left to that, which has its later state. That lacks the steps that
 * had ended, so they are carried there. */
static void write_piece(Joiner *joiner, char **rows, char **next_rows)
{
    g_autoptr(GHashTable) later = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (; next_rows != NULL && *next_rows != NULL; next_rows++)
        g_hash_table_add(later, key_of(*next_rows));
    if (g_strcmp0(joiner->header, rows[0]) != 0) {
        (void)fprintf(joiner->stream, "%s\n", rows[0]);
        g_free(joiner->header);
        joiner->header = g_strdup(rows[0]);
    }
    g_autofree char *job_key = g_strdup("");
    for (char **row = rows + 1; *row != NULL; row++) {
        g_autofree char *key = key_of(*row);
        if (is_job_row(*row)) {
            g_free(job_key);
            job_key = g_strdup(key);
        }
        const char *steps = g_hash_table_lookup(joiner->carried, key);
        if (!g_hash_table_contains(later, job_key))
            (void)fprintf(joiner->stream, "%s\n%s", *row, steps != NULL ? steps : "");
        else if (!g_hash_table_contains(later, key))
            carry(joiner, job_key, *row);
    }
}

static gboolean join_pieces(const Folder *folder, const Query *query, GError **error)
{
    g_autofree char *path = g_build_filename(folder->staging, query->file, NULL);
    g_auto(GStrv) rows = NULL;
    g_auto(Output) output = {0};
    if (!output_open(&output, path, error))
        return FALSE;
    g_auto(Joiner)
        joiner = {output.stream, NULL, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    for (gint64 at = query->from, end = 0; at < query->to; at = end) {
        g_autofree char *name = piece_name(query, at, end = staged_end(folder, query, at));
        g_autofree char *text = folder_read(folder, name);
        if (text == NULL)
            return usage_error(error, "cannot read %s/%s", folder->staging, name);
        if (*g_strstrip(text) == '\0')
            continue;
        g_auto(GStrv) earlier = rows;
        rows = rows_of(text);
        if (earlier != NULL)
            write_piece(&joiner, earlier, rows);
    }
    if (rows != NULL)
        write_piece(&joiner, rows, NULL);
    return output_finish(&output, error);
}

gboolean pieces_fetch(const Folder *folder, const Query *query, GError **error)
{
    gint64 piece_s = folder->order.piece_s;
    g_auto(ProgressBar) bar = {.label = query->label, .logs = TRUE};
    for (gint64 at = query->from, end = 0; at < query->to; at = end) {
        progress_bar_update((double)(at - query->from) / (double)(query->to - query->from), &bar);
        if ((end = staged_end(folder, query, at)) == 0 &&
            (end = fetch_piece(folder, query, at, &piece_s, error)) == 0)
            return FALSE;
    }
    return join_pieces(folder, query, error);
}
