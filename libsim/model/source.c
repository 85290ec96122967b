#include "model/source.h"

ClusterSource *cluster_source_new(const char *const *paths)
{
    ClusterSource *source = g_new0(ClusterSource, 1);
    source->paths = g_ptr_array_new_with_free_func(g_free);
    for (; paths != NULL && *paths != NULL; paths++)
        g_ptr_array_add(source->paths, g_strdup(*paths));
    g_ptr_array_add(source->paths, NULL);
    line_list_init(&source->changes);
    source->files = gpusim_file_set_new();
    source->overruled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    source->stop_start = GPUSIM_NO_TIME;
    return source;
}

void cluster_source_free(ClusterSource *source)
{
    g_ptr_array_unref(source->paths);
    line_list_clear(&source->changes);
    gpusim_file_set_free(source->files);
    fitted_free(source->fitted);
    g_hash_table_unref(source->overruled);
    g_free(source);
}

void line_list_add_given(LineList *list, const char *const *lines, const char *option)
{
    for (; lines != NULL && *lines != NULL; lines++) {
        g_autofree char *place = option != NULL ? g_strdup_printf("%s '%.80s'", option, *lines)
                                                : g_strdup_printf("'%.80s'", *lines);
        line_list_add(list, *lines, place);
    }
}

void cluster_source_fit_like(ClusterSource *source, const ClusterSource *model)
{
    source->skips_fitted_file = model->skips_fitted_file;
    source->is_refitted = model->is_refitted;
    source->fitted = model->is_refitted ? fitted_copy(model->fitted) : NULL;
}
