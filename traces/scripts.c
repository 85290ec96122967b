#include "traces/scripts.h"

#include "base/diagnostics.h"
#include "base/quantity.h"
#include "base/words.h"
#include "traces/records/submit-line.h"

#define MARK " #SBATCH"
/* Any of these on the command line overrides all of them in the script. */
#define MEMORY_OPTION " --mem(-per-cpu|-per-gpu)?[= ]\\S*"

struct Scripts {
    GStringChunk *text;
    GHashTable *options; /* by the number of a job and of its component, such as 12+0 */
    GRegex *memory_option;
    GString *line;
};

/* Appends the words of a directive, each after a blank and with none within. */
static void append_words(GString *options, const char *directive)
{
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(directive, NULL, &words, NULL))
        return;
    for (char **word = words; *word != NULL && !g_str_has_prefix(*word, "--wrap"); word++)
        g_string_append_printf(options, " %s", g_strdelimit(*word, " \t", '_'));
}

static void store(Scripts *scripts, gint64 job, guint component, GString *options)
{
    g_autofree char *key = g_strdup_printf("%" G_GINT64_FORMAT "+%u", job, component);
    if (options->len > 0)
        g_hash_table_insert(scripts->options, g_string_chunk_insert(scripts->text, key),
                            g_string_chunk_insert_const(scripts->text, options->str));
    g_string_truncate(options, 0);
}

static gboolean read_lines(Scripts *scripts, Lines *lines, GError **error)
{
    gint64 job = 0;
    guint component = 0;
    gsize length = 0;
    for (char *line = NULL; (line = lines_next(lines, &length, error)) != NULL;) {
        const char *rest = g_strstrip(line);
        gint64 number = 0;
        if (*rest == '\0')
            continue;
        if (scan_digits(&rest, &number) == 0 || (*rest != '\0' && !g_str_has_prefix(rest, MARK)))
            return fail(error,
                        "%s:%" G_GUINT64_FORMAT
                        ": expected a job's number and an #SBATCH line; remove the line",
                        lines_name(lines), lines_number(lines));
        rest += *rest != '\0' ? strlen(MARK) : 0;
        rest += strspn(rest, " \t");
        if (number != job) {
            store(scripts, job, component, scripts->line);
            job = number;
            component = 0;
        }
        if (starts_with_word(rest, "hetjob") || starts_with_word(rest, "packjob"))
            store(scripts, job, component++, scripts->line);
        else
            append_words(scripts->line, rest);
    }
    store(scripts, job, component, scripts->line);
    return *error == NULL;
}

Scripts *scripts_read(const char *path, GpusimFileSet *files, GError **error)
{
    g_autoptr(Lines) lines = lines_open(path, files, error);
    g_autoptr(Scripts) scripts = g_new(Scripts, 1);
    *scripts = (Scripts){g_string_chunk_new(1 << 16), g_hash_table_new(g_str_hash, g_str_equal),
                         g_regex_new(MEMORY_OPTION, G_REGEX_RAW, 0, NULL), g_string_new(NULL)};
    return lines != NULL && read_lines(scripts, lines, error) ? g_steal_pointer(&scripts) : NULL;
}

void scripts_free(Scripts *scripts)
{
    g_string_chunk_free(scripts->text);
    g_hash_table_unref(scripts->options);
    g_regex_unref(scripts->memory_option);
    g_string_free(scripts->line, TRUE);
    g_free(scripts);
}

const char *scripts_complete(Scripts *scripts, const char *job_id, const char *submit_line)
{
    GString *line = scripts->line;
    g_string_truncate(line, 0);
    g_string_append_len(line, job_id, (gssize)strspn(job_id, "0123456789+"));
    g_string_append(line, strchr(line->str, '+') != NULL ? "" : "+0");
    const char *options = g_hash_table_lookup(scripts->options, line->str);
    if (options == NULL)
        return submit_line;

    gsize command = strcspn(submit_line, " ");
    g_autofree char *without_memory = NULL;
    if (strstr(submit_line, " --mem") != NULL) {
        g_auto(SubmitLine) own = {0};
        submit_line_parse(&own, submit_line, 0);
        if (own.value[SUBMIT_MEM] != NULL || own.value[SUBMIT_MEM_PER_CPU] != NULL ||
            own.value[SUBMIT_MEM_PER_GPU] != NULL)
            without_memory = g_regex_replace_literal(scripts->memory_option, options, -1, 0, "", 0, NULL);
    }
    g_string_printf(line, "sbatch%s%s", without_memory != NULL ? without_memory : options,
                    submit_line + command);
    return line->str;
}
