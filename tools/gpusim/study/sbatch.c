#include "study/sbatch.h"

#include "console/guard.h"
#include "console/output.h"
#include "scenarios/inputs.h"
#include "study/plan.h"

#include <glib/gstdio.h>
#include <string.h>

enum {
    USUAL_TASKS = 32,
    MOST_TASKS = 1000, /* what Slurm's default MaxArraySize allows */
};

static gboolean is_lasting(const char *path, GError **error)
{
    GStatBuf file;
    if (strcmp(path, "-") != 0 && !g_str_has_prefix(path, "/dev/fd/") && strcmp(path, "/dev/stdin") != 0 &&
        !(g_stat(path, &file) == 0 && S_ISFIFO(file.st_mode)))
        return TRUE;
    return usage_error(error, "--sbatch: the tasks cannot read %s, which is a pipe; save it to a file first",
                       path);
}

gboolean can_be_sent(const Options *options, const StudyOptions *study, GError **error)
{
    for (char **path = options->traces; *path != NULL; path++)
        if (!is_lasting(*path, error))
            return FALSE;
    return is_lasting(study->file, error) && guard_output("--sbatch", study->script, error);
}

static void append_word(GString *script, const char *word)
{
    g_autofree char *quoted = g_shell_quote(word);
    gboolean is_plain =
        *word != '\0' && word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=:,./")] == '\0';
    g_string_append_printf(script, " %s", is_plain ? word : quoted);
}

/* Nothing of the user's goes into a comment or an #SBATCH line, where quotes would not keep it text. */
static void append_script(GString *script, const Options *options, const char *folder, guint32 tasks)
{
    g_autofree char *here = g_get_current_dir();
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autoptr(GPtrArray) words = defining_arguments(options);
    g_string_append_printf(
        script,
        "#!/bin/sh\n"
        "#SBATCH --job-name=gpusim-study\n"
        "#SBATCH --array=1-%u\n"
        "#SBATCH --cpus-per-task=%u\n"
        "#SBATCH --output=gpusim-study-%%A_%%a.log\n"
        "# Give sbatch your partition, account, time limit and memory. A task that is run again\n"
        "# resumes. When all are done, gpusim merge joins the folder that follows --results.\n"
        "cd",
        tasks, MAX(1, options->threads));
    append_word(script, here);
    g_string_append(script, " || exit\nexec");
    append_word(script, program != NULL ? program : "gpusim");
    g_string_append(script, " compare");
    for (guint i = 0; i < words->len; i++)
        append_word(script, words->pdata[i]);
    g_string_append(script, " \\\n    --results");
    append_word(script, folder);
    g_string_append_printf(
        script, " --shard \"$SLURM_ARRAY_TASK_ID/%u\" --threads \"${SLURM_CPUS_PER_TASK:-1}\"\n", tasks);
}

gboolean write_job_array(const Options *options, const StudyOptions *study, const char *folder,
                         gsize scenarios, GError **error)
{
    guint32 tasks = USUAL_TASKS;
    g_auto(Output) output = {0};
    if (!check_number("--tasks", study->tasks, 1, MOST_TASKS, &tasks, error) ||
        !output_open(&output, study->script, error))
        return FALSE;
    g_autoptr(GString) script = g_string_new(NULL);
    append_script(script, options, folder, (guint32)MIN(tasks, scenarios));
    output_write(&output, script->str, script->len);
    if (!output_finish(&output, error))
        return FALSE;
    g_autoptr(GString) merge = g_string_new("gpusim merge");
    append_word(merge, folder);
    say_that("next", "give the script to sbatch, and when its tasks are done run: %s", merge->str);
    return TRUE;
}
