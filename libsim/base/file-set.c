#include "base/file-set.h"

#include "base/lines.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#define SITE_FILE                                                                             \
    "^(jobs\\.(sacct|csv)(\\.\\w+)?|cluster\\.yaml|collect\\.ini|maui\\.cfg|nodes|.*\\.conf|" \
    "topology\\.yaml|(assoc|caveats|config|events|hardware|licenses|nodes|partitions|qos|"    \
    "(past-)?reservations|scripts|sinfo|sshare|topology|usage)\\.txt)$"

/* A file's key is its device and inode, which all its links share. A pipe's is a digest of its text. */
struct GpusimFileSet {
    GHashTable *names; /* by key */
    gboolean has_pipes;
};

GpusimFileSet *gpusim_file_set_new(void)
{
    GpusimFileSet *files = g_new0(GpusimFileSet, 1);
    files->names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return files;
}

void gpusim_file_set_free(GpusimFileSet *files)
{
    if (files == NULL)
        return;
    g_hash_table_unref(files->names);
    g_free(files);
}

/* NULL unless it is a plain file. */
static char *key_of_file(const char *path)
{
    GStatBuf file;
    if ((strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &file) : g_stat(path, &file)) != 0 ||
        !S_ISREG(file.st_mode))
        return NULL;
    return g_strdup_printf("%" G_GUINT64_FORMAT ":%" G_GUINT64_FORMAT, (guint64)file.st_dev,
                           (guint64)file.st_ino);
}

static char *key_of_text(const char *text, gsize length)
{
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)text, MIN(length, TELLING_BYTES));
}

static gboolean add(GpusimFileSet *files, const char *key, const char *path)
{
    return key != NULL && !g_hash_table_contains(files->names, key) &&
           g_hash_table_insert(files->names, g_strdup(key),
                               g_strdup(strcmp(path, "-") == 0 ? "standard input" : path));
}

static gboolean add_file(GpusimFileSet *files, const char *path)
{
    g_autofree char *key = key_of_file(path);
    return add(files, key, path);
}

gboolean gpusim_file_set_add(GpusimFileSet *files, const char *path)
{
    gboolean grew = add_file(files, path);
    g_autoptr(GDir) folder = g_file_test(path, G_FILE_TEST_IS_DIR) ? g_dir_open(path, 0, NULL) : NULL;
    for (const char *name = NULL; folder != NULL && (name = g_dir_read_name(folder)) != NULL;) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        grew |= g_regex_match_simple(SITE_FILE, name, G_REGEX_RAW, 0) && add_file(files, file);
    }
    return grew;
}

void file_set_add_read(GpusimFileSet *files, const char *path, const char *text, gsize length)
{
    g_autofree char *key = key_of_file(path);
    if (key == NULL && length > 0) {
        key = key_of_text(text, length);
        files->has_pipes = TRUE;
    }
    add(files, key, path);
}

gboolean gpusim_file_set_merge(GpusimFileSet *files, const GpusimFileSet *more)
{
    gboolean grew = FALSE;
    GHashTableIter each;
    gpointer key = NULL;
    gpointer name = NULL;
    for (g_hash_table_iter_init(&each, more->names); g_hash_table_iter_next(&each, &key, &name);)
        grew |= add(files, key, name);
    files->has_pipes |= more->has_pipes;
    return grew;
}

static const char *find_pipe(const GpusimFileSet *files, const char *path)
{
    g_autoptr(Lines) lines = lines_open(path, NULL, NULL);
    gsize length = 0;
    const char *text = lines != NULL ? lines_peek(lines, TELLING_BYTES, &length, NULL) : NULL;
    g_autofree char *key = text != NULL ? key_of_text(text, length) : NULL;
    return key != NULL ? g_hash_table_lookup(files->names, key) : NULL;
}

const char *gpusim_file_set_find(const GpusimFileSet *files, const char *path)
{
    g_autofree char *key = key_of_file(path);
    const char *name = key != NULL ? g_hash_table_lookup(files->names, key) : NULL;
    return name == NULL && key != NULL && files->has_pipes ? find_pipe(files, path) : name;
}
