#include "collect/caveats.h"

#include "collect/pieces.h"
#include "collect/slurm.h"
#include "console/terminal.h"

#include <stdlib.h>
#include <string.h>

#define WAITS_TOO_SHORT "the jobs of other users are missing, and the waits are far too short"

/* slurmdbd has a PrivateData of its own, which an ordinary user cannot look up, and sacct gives no sign of
 * it.
 */
static gboolean are_all_own(const Folder *folder)
{
    g_autofree char *path = g_build_filename(folder->staging, JOBS_FILE, NULL);
    g_autofree char *own = g_strdup_printf("|%s|", g_get_user_name());
    FILE *file = fopen(path, "r");
    char *row = NULL;
    size_t size = 0;
    gboolean all = TRUE;
    guint jobs = 0;
    while (file != NULL && all && getline(&row, &size, file) > 0)
        if (is_job_row(row)) {
            all = strstr(row, own) != NULL;
            jobs++;
        }
    free(row);
    if (file != NULL)
        (void)fclose(file);
    return all && jobs > 0;
}

void add_doubts(const Folder *folder, const char *config, GPtrArray *caveats)
{
    const struct {
        gboolean holds;
        const char *sentence;
    } doubts[] = {
        {are_all_own(folder), "All the jobs are those of the user who collected them. If PrivateData in "
                              "slurmdbd.conf is the cause, " WAITS_TOO_SHORT "."},
        {has_line(config, "^PrivateData *=.*\\bjobs\\b"),
         "PrivateData hides jobs from ordinary users. Unless an operator collected them, " WAITS_TOO_SHORT
         "."},
        {has_line(config, "^GresTypes *=.*\\bgpu\\b") &&
             has_line(config, "^AccountingStorageTRES *=(?!.*gres/gpu)"),
         "AccountingStorageTRES lacks gres/gpu, so Slurm has not recorded the GPUs of jobs, and any that the "
         "submit line does not show may be missing."},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(doubts); i++)
        if (doubts[i].holds)
            g_ptr_array_add(caveats, g_strdup(doubts[i].sentence));
}

gboolean caveats_write(const Folder *folder, const GPtrArray *caveats, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < caveats->len; i++)
        g_string_append_printf(text, "%s\n", (const char *)caveats->pdata[i]);
    say_warnings(caveats);
    return folder_write(folder, CAVEATS_FILE, text->str, error);
}
