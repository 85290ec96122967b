#include "collect/directives.h"

#include "collect/pieces.h"
#include "collect/slurm.h"
#include "console/terminal.h"

#include <stdlib.h>
#include <string.h>

#define STORES_SCRIPTS "^AccountingStoreFlags *=.*job_script"
/* With a line of dashes below it. A script may lack its last line break, so this may begin within a line. */
#define TITLE "Batch Script for "

/* sacct prints the script once for each task of an array, so a call is measured in rows. */
enum {
    ROWS_PER_CALL = 500
};

void directives_print(const char *jobs_file)
{
    printf(
        "if has '" STORES_SCRIPTS "'; then\n"
        "awk '/^[0-9][^.|]*[|].*sbatch/ { sub(/[^0-9].*/, \"\"); if (!seen[$0]++) ids = ids (ids ? \",\" : "
        "\"\") $0\n"
        "if (++rows >= %d && ids) { print ids; ids = \"\"; rows = 0 } } END { if (ids) print ids }' %s |\n"
        "while read -r ids; do ask sacct -a -B -j \"$ids\"; echo; done |\n"
        "awk 'function take(line) { if (state == 1 && line ~ /^#!/ && !seen[id]++) { print id; state = 2 }\n"
        "else if (state == 2 && line ~ /^#SBATCH/) print id, line\n"
        "else if (line != \"\" && (state == 1 || line !~ /^[ \\t]*(#|$)/)) state = 0 }\n"
        "/^-+$/ && match(last, /" TITLE "[0-9][^ ]*$/) { take(substr(last, 1, RSTART - 1))\n"
        "id = substr(last, RSTART + %zu); sub(/[^0-9].*/, \"\", id); state = 1; last = \"\"; next }\n"
        "{ take(last); last = $0 } END { take(last) }' > " DIRECTIVES_FILE "; fi\n",
        ROWS_PER_CALL, jobs_file, strlen(TITLE));
}

/* Lists of the numbers of batch jobs, one for each call. The caller frees the array. */
static GPtrArray *plan_calls(const Folder *folder, guint *jobs)
{
    g_autofree char *path = g_build_filename(folder->staging, JOBS_FILE, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) ids = g_string_new(NULL);
    GPtrArray *calls = g_ptr_array_new_with_free_func(g_free);
    FILE *file = fopen(path, "r");
    char *row = NULL;
    size_t size = 0;
    for (guint rows = 0; file != NULL && getline(&row, &size, file) > 0;) {
        if (!is_job_row(row) || strstr(row, "sbatch") == NULL)
            continue;
        row[strspn(row, "0123456789")] = '\0';
        if (g_hash_table_add(seen, g_strdup(row)))
            g_string_append_printf(ids, "%s%s", ids->len > 0 ? "," : "", row);
        if (++rows >= ROWS_PER_CALL && ids->len > 0) {
            g_ptr_array_add(calls, g_strdup(ids->str));
            g_string_truncate(ids, 0);
            rows = 0;
        }
    }
    if (ids->len > 0)
        g_ptr_array_add(calls, g_strdup(ids->str));
    free(row);
    if (file != NULL)
        (void)fclose(file);
    *jobs = g_hash_table_size(seen);
    return calls;
}

/* A line with the job's number alone shows that it has a script. sbatch stops at the first command. */
static void append_directives(GString *kept, const char *job, const char *script)
{
    g_string_append_printf(kept, "%s\n", job);
    for (gsize length = 0; *script != '\0'; script += length + (script[length] != '\0')) {
        length = strcspn(script, "\n");
        if (g_str_has_prefix(script, "#SBATCH"))
            g_string_append_printf(kept, "%s %.*s\n", job, (int)length, script);
        else if (strchr("#\n", script[strspn(script, " \t")]) == NULL)
            break;
    }
}

/* The caller frees the result. */
static char *directives_in(const char *output)
{
    g_auto(GStrv) parts = g_regex_split_simple(TITLE "(\\d+)\\S*\\n-+\\n", output, G_REGEX_RAW, 0);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GString *kept = g_string_new(NULL);
    for (guint i = 1, count = g_strv_length(parts); i + 1 < count; i += 2)
        if (g_str_has_prefix(parts[i + 1], "#!") && g_hash_table_add(seen, parts[i]))
            append_directives(kept, parts[i], parts[i + 1]);
    return g_string_free(kept, FALSE);
}

/* NULL if it failed. The caller frees it. */
static char *fetch(const Order *order, const char *ids)
{
    g_autofree char *command = g_strconcat("sacct -a -B -j ", ids, NULL);
    g_autoptr(GError) cause = NULL;
    g_autofree char *output = slurm_run(command, order->timeout_s, &cause);
    if (output == NULL)
        say_going_on_without("scripts", cause);
    return output != NULL ? directives_in(output) : NULL;
}

static guint count_scripts(const char *directives)
{
    guint count = 0;
    for (const char *line = directives; *line != '\0'; line += strcspn(line, "\n"), line += *line != '\0')
        count += line[strspn(line, "0123456789")] == '\n';
    return count;
}

gboolean directives_fetch(const Folder *folder, const char *config, GPtrArray *caveats, GError **error)
{
    if (folder->order.no_scripts || !has_line(config, STORES_SCRIPTS))
        return TRUE;
    guint jobs = 0;
    g_autoptr(GPtrArray) calls = plan_calls(folder, &jobs);
    g_autoptr(GString) all = g_string_new(NULL);
    g_auto(ProgressBar) bar = {.label = "Collecting #SBATCH lines", .logs = TRUE};
    for (guint i = 0; i < calls->len; i++) {
        progress_bar_update((double)i / calls->len, &bar);
        g_autofree char *name = g_strdup_printf("directives-%u", i);
        g_autofree char *text = folder_read(folder, name);
        if (text == NULL && (text = fetch(&folder->order, calls->pdata[i])) != NULL &&
            !folder_write(folder, name, text, error))
            return FALSE;
        if (text == NULL)
            break;
        g_string_append(all, text);
    }
    guint found = count_scripts(all->str);
    if (found < jobs)
        g_ptr_array_add(
            caveats,
            g_strdup_printf("The scripts of %u of %u batch jobs could not be collected, so their #SBATCH "
                            "lines are missing. Only an operator is shown those of other users.",
                            jobs - found, jobs));
    return folder_write(folder, DIRECTIVES_FILE, all->str, error);
}
