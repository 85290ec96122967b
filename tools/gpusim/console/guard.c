#include "console/guard.h"

#include "command.h"
#include "console/output.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static GMutex lock;
static GpusimFileSet *inputs;
static GHashTable *owners; /* by the real path of an output, who writes it */

static GMutexLocker *enter(void)
{
    GMutexLocker *locker = g_mutex_locker_new(&lock);
    if (inputs == NULL) {
        inputs = gpusim_file_set_new();
        owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    }
    return locker;
}

static gboolean spares_inputs(const char *owner, const char *path, GError **error)
{
    const char *input = is_standard_output(path) ? NULL : gpusim_file_set_find(inputs, path);
    return input == NULL ||
           usage_error(error, "%s would overwrite an input, which was read from %s; name another file", owner,
                       input);
}

static gboolean all_spare_inputs(GError **error)
{
    GHashTableIter each;
    gpointer path = NULL;
    gpointer owner = NULL;
    for (g_hash_table_iter_init(&each, owners); g_hash_table_iter_next(&each, &path, &owner);)
        if (!spares_inputs(owner, path, error))
            return FALSE;
    return TRUE;
}

gboolean guard_inputs(const GpusimFileSet *files, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = enter();
    return !gpusim_file_set_merge(inputs, files) || all_spare_inputs(error);
}

gboolean guard_input(const char *path, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = enter();
    return path == NULL || !gpusim_file_set_add(inputs, path) || all_spare_inputs(error);
}

/* Options follow the path after a colon, and a folder's name may hold a colon too. */
gboolean guard_policies(const char *specs, GError **error)
{
    g_auto(GStrv) each = g_strsplit(specs != NULL ? specs : "", ",", -1);
    for (char **spec = each; *spec != NULL; spec++)
        for (char *end = strchr(g_strstrip(*spec), '\0'); end != NULL; end = strrchr(*spec, ':')) {
            *end = '\0';
            if (strpbrk(*spec, "/.") != NULL && !guard_input(*spec, error))
                return FALSE;
        }
    return TRUE;
}

/* The same for every spelling of a path, whether the file exists yet or not. */
static char *real_path(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    char *whole = realpath(path, NULL);
    char *parent = realpath(folder, NULL);
    char *real =
        whole != NULL ? g_strdup(whole) : g_build_filename(parent != NULL ? parent : folder, name, NULL);
    free(whole);
    free(parent);
    return real;
}

gboolean guard_reserve(const char *owner, const char *path, GError **error)
{
    GStatBuf file;
    if (!is_standard_output(path) && g_stat(path, &file) == 0 && !S_ISREG(file.st_mode))
        return TRUE; /* such as /dev/null */
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = enter();
    g_autofree char *real = is_standard_output(path) ? g_strdup("-") : real_path(path);
    const char *other = g_hash_table_lookup(owners, real);
    if (other != NULL && strcmp(other, owner) != 0)
        return usage_error(error, "%s and %s both name %s; give each its own file", other, owner, path);
    g_hash_table_insert(owners, g_steal_pointer(&real), (gpointer)g_intern_string(owner));
    return spares_inputs(owner, path, error);
}

/* Root may write anything, and anyone may replace a file in their own folder, so the file's mode decides. */
static gboolean is_writable(const char *path, GError **error)
{
    GStatBuf file;
    return g_stat(path, &file) != 0 || !S_ISREG(file.st_mode) ||
           ((file.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) != 0 && g_access(path, W_OK) == 0) ||
           usage_error(error, "%s is read-only; name another file, or make it writable", path);
}

static gboolean receives_standard_output(const char *path)
{
    GStatBuf file;
    GStatBuf out;
    return g_stat(path, &file) == 0 && fstat(STDOUT_FILENO, &out) == 0 && S_ISREG(out.st_mode) &&
           file.st_dev == out.st_dev && file.st_ino == out.st_ino;
}

static gboolean is_earlier_calibration(const char *path)
{
    g_autofree char *text = NULL;
    return g_strcmp0(g_get_prgname(), "gpusim calibrate") == 0 &&
           g_file_get_contents(path, &text, NULL, NULL) && gpusim_calibration_is_unedited(text);
}

gboolean guard_output(const char *option, const char *path, GError **error)
{
    if (path == NULL)
        return TRUE;
    if (!guard_reserve(option, path, error))
        return FALSE;
    if (is_standard_output(path))
        return TRUE;
    if (receives_standard_output(path))
        return usage_error(error, "%s %s is where standard output goes; give each its own file", option,
                           path);
    /* Someone wrote it by hand, even if this command does not read it. */
    if (g_regex_match_simple("\\.(conf|cfg|ya?ml)$", path, G_REGEX_RAW, 0) &&
        g_file_test(path, G_FILE_TEST_IS_REGULAR) && !is_earlier_calibration(path))
        return usage_error(
            error, "%s %s would overwrite a configuration file; name another file, or remove it first",
            option, path);
    return is_writable(path, error);
}

gboolean guard_may_replace(const char *path, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = enter();
    return spares_inputs(path, path, error) && is_writable(path, error);
}
