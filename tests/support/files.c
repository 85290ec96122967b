#include "tests/support/files.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    gpointer object;
    GDestroyNotify release;
} Kept;

/* Criterion runs each test in a process of its own, so these belong to one test. */
static GArray *kept;
static const char *temp_folder;

static void release_all(void)
{
    for (guint i = kept->len; i-- > 0;)
        g_array_index(kept, Kept, i).release(g_array_index(kept, Kept, i).object);
    g_array_unref(kept);
}

gpointer keep(gpointer object, GDestroyNotify release)
{
    if (kept == NULL) {
        kept = g_array_new(FALSE, FALSE, sizeof(Kept));
        cr_assert_eq(atexit(release_all), 0);
    }
    Kept entry = {object, release};
    if (object != NULL)
        g_array_append_val(kept, entry);
    return object;
}

const char *text_of(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return keep(text, g_free);
}

/* Takes the path, and frees it. */
/* NOLINTNEXTLINE(misc-no-recursion): one level for each folder */
static void remove_tree(gpointer path)
{
    g_autoptr(GDir) folder = g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open(path, 0, NULL);
    for (const char *name; folder != NULL && (name = g_dir_read_name(folder)) != NULL;)
        remove_tree(g_build_filename(path, name, NULL));
    (void)g_remove(path);
    g_free(path);
}

const char *temp_path(const char *name)
{
    if (temp_folder == NULL)
        temp_folder = keep(g_dir_make_tmp("gpusim-test-XXXXXX", NULL), remove_tree);
    cr_assert_not_null(temp_folder, "cannot make a folder in %s", g_get_tmp_dir());
    return text_of("%s/%s", temp_folder, name);
}

const char *temp_file(const char *name, const char *text)
{
    const char *path = temp_path(name);
    g_autofree char *folder = g_path_get_dirname(path);
    cr_assert(g_mkdir_with_parents(folder, 0700) == 0 && g_file_set_contents(path, text, -1, NULL),
              "cannot write %s", path);
    return path;
}

const char *file_text(const char *path)
{
    char *text = NULL;
    cr_assert(g_file_get_contents(path, &text, NULL, NULL), "cannot read %s", path);
    return keep(text, g_free);
}

const char *source_path(const char *relative)
{
    return text_of("%s/%s", SOURCE_ROOT, relative);
}

const char *reference_path(const char *relative)
{
    const char *root = g_getenv("GPUSIM_REFERENCE_DATA");
    const char *path = text_of("%s/%s", root != NULL ? root : source_path("../shared"), relative);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        cr_skip_test("%s is absent; GPUSIM_REFERENCE_DATA names the folder of reference data", path);
    return path;
}

gboolean contains(const char *text, const char *part)
{
    return strstr(text, part) != NULL;
}

void assert_contains_at(const char *file, int line, const char *text, const char *part)
{
    cr_assert(contains(text, part), "%s:%d: \"%s\" is not in: %s", file, line, part, text);
}
