#include "console/output.h"

#include "console/guard.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <gpusim/core.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_DRAFTS = 16
};

/* The paths of the drafts in progress, for the signal handler. */
static gpointer unfinished[MAX_DRAFTS];

static gboolean replace_unfinished(gpointer old_path, gpointer new_path)
{
    for (gsize i = 0; i < MAX_DRAFTS; i++)
        if (g_atomic_pointer_compare_and_exchange(&unfinished[i], old_path, new_path))
            return TRUE;
    return FALSE;
}

void output_remove_drafts(void)
{
    for (gsize i = 0; i < MAX_DRAFTS; i++)
        if (unfinished[i] != NULL)
            unlink(unfinished[i]);
}

static gboolean cannot_write(const Output *output, GError **error)
{
    g_set_error(error, GPUSIM_ERROR, GPUSIM_ERROR_IO, "cannot write %s: %s",
                output->path != NULL ? output->path : "standard output", g_strerror(errno));
    return FALSE;
}

/* Its name begins with a dot, so that it is not taken for a trace if its folder is read. */
static FILE *open_draft(Output *output, int mode)
{
    g_autofree char *folder = g_path_get_dirname(output->path);
    output->draft_path = g_build_filename(folder, ".gpusim-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(output->draft_path, O_WRONLY, mode);
    if (descriptor < 0) {
        g_clear_pointer(&output->draft_path, g_free);
        return NULL;
    }
    replace_unfinished(NULL, output->draft_path);
    return fdopen(descriptor, "w");
}

static void forget_draft(Output *output)
{
    replace_unfinished(output->draft_path, NULL);
    g_clear_pointer(&output->draft_path, g_free);
}

gboolean is_standard_output(const char *path)
{
    return path == NULL || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

gboolean output_open(Output *output, const char *path, GError **error)
{
    *output = (Output){.stream = is_standard_output(path) ? stdout : NULL};
    if (output->stream == stdout)
        return TRUE;
    if (!guard_may_replace(path, error))
        return FALSE;

    GStatBuf status;
    gboolean exists = g_stat(path, &status) == 0;
    char *target = exists && S_ISREG(status.st_mode) ? realpath(path, NULL) : NULL; /* keeps a link a link */
    output->path = g_strdup(target != NULL ? target : path);
    free(target);
    output->stream = exists && !S_ISREG(status.st_mode)
                         ? fopen(path, "w")
                         : open_draft(output, exists ? (int)status.st_mode & 0777 : 0666);
    return output->stream != NULL || cannot_write(output, error);
}

void output_write(Output *output, const char *text, gsize length)
{
    (void)fwrite(text, 1, length, output->stream);
}

gboolean output_finish(Output *output, GError **error)
{
    if (fflush(output->stream) != 0 || ferror(output->stream) ||
        (output->draft_path != NULL && fsync(fileno(output->stream)) != 0) ||
        (output->stream != stdout && fclose(g_steal_pointer(&output->stream)) != 0))
        return cannot_write(output, error);
    if (output->draft_path == NULL)
        return TRUE;
    if (!guard_may_replace(output->path, error))
        return FALSE;
    if (g_rename(output->draft_path, output->path) != 0)
        return cannot_write(output, error);
    forget_draft(output);
    return TRUE;
}

void output_clear(Output *output)
{
    if (output->stream != NULL && output->stream != stdout)
        (void)fclose(output->stream);
    if (output->draft_path != NULL)
        g_unlink(output->draft_path);
    forget_draft(output);
    g_free(output->path);
}
