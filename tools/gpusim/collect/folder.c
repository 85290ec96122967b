#include "collect/folder.h"

#include "collect/slurm.h"
#include "command.h"
#include "console/output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define GROUP "collect"
#define LAST_TIME G_GINT64_CONSTANT(253402300799) /* of the year 9999 */

enum {
    FOLDER_VERSION = 2 /* which only adds files to version 1 */
};

static gboolean cannot(const char *verb, const char *path, GError **error)
{
    return usage_error(error, "cannot %s %s: %s", verb, path, g_strerror(errno));
}

/* The umask is not enough: a folder's default ACL overrides it, and an earlier run may have begun the file.
 */
static gboolean make_private(const char *path, GError **error)
{
    GStatBuf file;
    return (g_stat(path, &file) == 0 && ((file.st_mode & (S_IRWXG | S_IRWXO)) == 0 ||
                                         g_chmod(path, (int)(file.st_mode & S_IRWXU)) == 0)) ||
           cannot("keep others from reading", path, error);
}

static gboolean write_whole(const char *folder, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_auto(Output) output = {0};
    if (!output_open(&output, path, error))
        return FALSE;
    output_write(&output, text, strlen(text));
    return output_finish(&output, error);
}

char *folder_state(const char *asked, const Order *order, gboolean is_finished)
{
    g_autoptr(GKeyFile) state = g_key_file_new();
    g_key_file_set_integer(state, GROUP, "version", FOLDER_VERSION);
    g_key_file_set_string(state, GROUP, "asked", asked);
    g_key_file_set_int64(state, GROUP, "history_from", order->history_from);
    g_key_file_set_int64(state, GROUP, "from", order->from);
    g_key_file_set_int64(state, GROUP, "to", order->to);
    g_key_file_set_boolean(state, GROUP, "finished", is_finished);
    return g_key_file_to_data(state, NULL, NULL);
}

static gboolean save_state(const Folder *folder, GError **error)
{
    g_autofree char *text = folder_state(folder->asked, &folder->order, folder->is_finished);
    g_autofree char *path = g_build_filename(folder->path, STATE_FILE, NULL);
    return write_whole(folder->path, STATE_FILE, text, error) && make_private(path, error);
}

static gboolean load_state(Folder *folder, const char *path, GError **error)
{
    g_autoptr(GKeyFile) state = g_key_file_new();
    g_key_file_load_from_file(state, path, G_KEY_FILE_NONE, NULL);
    g_autofree char *asked = g_key_file_get_string(state, GROUP, "asked", NULL);
    Order *order = &folder->order;
    order->history_from = g_key_file_get_int64(state, GROUP, "history_from", NULL);
    order->from = g_key_file_get_int64(state, GROUP, "from", NULL);
    order->to = g_key_file_get_int64(state, GROUP, "to", NULL);
    folder->is_finished = g_key_file_get_boolean(state, GROUP, "finished", NULL);
    gint version = g_key_file_get_integer(state, GROUP, "version", NULL);
    if (version < 1 || version > FOLDER_VERSION || asked == NULL || order->history_from <= 0 ||
        order->history_from > order->from || order->from >= order->to || order->to > LAST_TIME)
        return usage_error(error, "%s: not written by this version of gpusim; name a new folder", path);
    return strcmp(asked, folder->asked) == 0 ||
           usage_error(error, "%s was collected with %s; give the same to resume, or name a new folder",
                       folder->path, asked);
}

static gboolean is_empty(const char *path)
{
    g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
    return listing != NULL && g_dir_read_name(listing) == NULL;
}

gboolean folder_open(Folder *folder, const char *path, const char *asked, const Order *order, GError **error)
{
    *folder = (Folder){path, g_build_filename(path, "unfinished", NULL), g_strdup(asked), *order, FALSE, 0};
    if (g_mkdir_with_parents(path, 0700) != 0 ||
        (folder->lock = 1 + open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) == 0)
        return cannot("make the folder", path, error);
    if (flock(folder->lock - 1, LOCK_EX | LOCK_NB) != 0 &&
        errno == EWOULDBLOCK) /* some mounts have no locks */
        return usage_error(error, "another gpusim collect is writing %s; wait for it to end", path);

    g_autofree char *state = g_build_filename(path, STATE_FILE, NULL);
    gboolean is_begun = g_file_test(state, G_FILE_TEST_EXISTS);
    if (!is_begun && !is_empty(path))
        return usage_error(error, "%s holds other files; name a new or empty folder", path);
    if (!(is_begun ? load_state(folder, state, error) : save_state(folder, error)))
        return FALSE;
    return folder->is_finished || g_mkdir_with_parents(folder->staging, 0700) == 0 ||
           cannot("make the folder", folder->staging, error);
}

char *folder_read(const Folder *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder->staging, name, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
}

gboolean folder_write(const Folder *folder, const char *name, const char *text, GError **error)
{
    return write_whole(folder->staging, name, text, error);
}

gboolean folder_finish(Folder *folder, const char *pattern, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(folder->staging, 0, error);
    for (const char *name = NULL; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        g_autofree char *staged = g_build_filename(folder->staging, name, NULL);
        g_autofree char *kept = g_build_filename(folder->path, name, NULL);
        gboolean is_kept = has_line(name, pattern);
        if (is_kept && !make_private(staged, error))
            return FALSE;
        if ((is_kept ? g_rename(staged, kept) : g_unlink(staged)) != 0)
            return cannot("move or remove", staged, error);
    }
    folder->is_finished = TRUE;
    return listing != NULL && (g_rmdir(folder->staging) == 0 || cannot("remove", folder->staging, error)) &&
           save_state(folder, error);
}

void folder_clear(Folder *folder)
{
    if (folder->lock > 0)
        close(folder->lock - 1);
    g_free(folder->staging);
    g_free(folder->asked);
}
