#include "base/collected.h"

#include "base/diagnostics.h"

enum {
    COLLECTED_VERSION = 2 /* which only adds files to version 1 */
};

gboolean check_collected(const char *folder, GpusimFileSet *read, gint64 *from, gint64 *to, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "collect.ini", NULL);
    g_autoptr(GKeyFile) state = g_key_file_new();
    *from = GPUSIM_NO_TIME;
    *to = G_MAXINT64;
    gpusim_file_set_add(read, folder);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return TRUE;
    gint version = g_key_file_load_from_file(state, path, G_KEY_FILE_NONE, NULL)
                       ? g_key_file_get_integer(state, "collect", "version", NULL)
                       : 0;
    if (version > COLLECTED_VERSION)
        return fail(error, "%s: the folder is of version %d, which needs a newer gpusim", path, version);
    gint64 start = g_key_file_get_int64(state, "collect", "from", NULL);
    if (version < 1 || start <= 0)
        return fail(error, "%s: not as gpusim collect wrote it; remove the file, and give --from", path);
    if (!g_key_file_get_boolean(state, "collect", "finished", NULL))
        return fail(error, "%s: the collection is unfinished; run the same gpusim collect again to resume",
                    folder);
    gint64 end = g_key_file_get_int64(state, "collect", "to", NULL);
    *from = start;
    *to = end > start ? end : G_MAXINT64;
    return TRUE;
}
