#include "model/source.h"

static void append(GPtrArray *strings, char *string)
{
    g_ptr_array_insert(strings, (gint)strings->len - 1, string);
}

static void append_copies(GPtrArray *strings, const char *const *others)
{
    for (; others != NULL && *others != NULL; others++)
        append(strings, g_strdup(*others));
}

static GPtrArray *strings_new(void)
{
    GPtrArray *strings = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(strings, NULL);
    return strings;
}

ClusterSource *cluster_source_new(const char *const *paths)
{
    ClusterSource *source = g_new(ClusterSource, 1);
    *source = (ClusterSource){strings_new(), strings_new(), strings_new(), NULL, gpusim_file_set_new()};
    append_copies(source->paths, paths);
    return source;
}

void cluster_source_free(ClusterSource *source)
{
    g_ptr_array_unref(source->paths);
    g_ptr_array_unref(source->lines);
    g_ptr_array_unref(source->places);
    gpusim_file_set_free(source->files);
    g_free(source);
}

void cluster_source_add_lines(ClusterSource *source, const char *const *lines, const char *option)
{
    append_copies(source->lines, lines);
    for (; lines != NULL && *lines != NULL; lines++)
        append(source->places, option != NULL ? g_strdup_printf("%s '%.80s'", option, *lines)
                                              : g_strdup_printf("'%.80s'", *lines));
}

void cluster_source_copy_lines(ClusterSource *source, const ClusterSource *from)
{
    append_copies(source->lines, (const char *const *)from->lines->pdata);
    append_copies(source->places, (const char *const *)from->places->pdata);
}
