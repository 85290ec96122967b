/* From a word of the command line to a policy: a built-in one, or a plug-in. */
#include "engine/policy/setup.h"

#include <string.h>

#define REBUILD \
    "build it against this gpusim, with cc -shared -fPIC FILE.c $(pkg-config --cflags --libs gpusim)"

static GpusimPolicy *load_builtin(const char *name, const char *options, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (const GpusimPolicyClass *const *kind = gpusim_builtin_policies(); *kind != NULL; kind++) {
        if (g_ascii_strcasecmp((*kind)->name, name) == 0)
            return gpusim_policy_new(*kind, options, error);
        g_string_append_printf(names, "%s, ", (*kind)->name);
    }
    set_input_error(error, "there is no policy \"%s\"; choose one of %sor name a plug-in, as in ./mine.so",
                    name, names->str);
    return NULL;
}

static const GpusimPolicyClass *find_kind(GModule *module, const char *path, GError **error)
{
    gpointer symbol = NULL;
    const GpusimPlugin *plugin = g_module_symbol(module, "gpusim_plugin", &symbol) ? symbol : NULL;
    if (plugin == NULL)
        set_input_error(error, "%s: not a gpusim plug-in; its source must end with GPUSIM_PLUGIN(its_class);",
                        path);
    else if (plugin->version != GPUSIM_PLUGIN_VERSION)
        set_input_error(
            error,
            "%s: built for version %u of the plug-in interface, but gpusim %s has version %d; " REBUILD, path,
            plugin->version, gpusim_version(), GPUSIM_PLUGIN_VERSION);
    else
        return plugin->kind;
    return NULL;
}

static GpusimPolicy *load_plugin(const char *path, const char *options, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_set_error(error, GPUSIM_ERROR, GPUSIM_ERROR_IO, "%s: there is no such plug-in file", path);
        return NULL;
    }
    /* A bare name would be looked for among the system's libraries. Binding at once finds a missing function
     * now and not in the middle of a replay. */
    g_autofree char *file = g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(".", path, NULL);
    GModule *module = g_module_open(file, G_MODULE_BIND_LOCAL);
    if (module == NULL) {
        set_input_error(error, "%s: cannot be loaded as a plug-in (%s); " REBUILD, path, g_module_error());
        return NULL;
    }
    const GpusimPolicyClass *kind = find_kind(module, path, error);
    GpusimPolicy *policy = kind != NULL ? gpusim_policy_new(kind, options, error) : NULL;
    if (policy == NULL) {
        g_module_close(module);
        return NULL;
    }
    policy->plugin = module;
    g_free(policy->spec);
    policy->spec = g_strjoin(":", path, *options != '\0' ? options : NULL, NULL);
    return policy;
}

GpusimPolicy *gpusim_policy_load(const char *spec, GError **error)
{
    /* A folder's name may hold a colon. */
    const char *suffix = g_str_has_suffix(spec, ".so") ? g_strrstr(spec, ".so") : strstr(spec, ".so:");
    gsize length = suffix != NULL ? (gsize)(suffix - spec) + strlen(".so") : strcspn(spec, ":");
    g_autofree char *name = g_strndup(spec, length);
    const char *options = spec[length] == ':' ? spec + length + 1 : "";
    return (suffix != NULL || strchr(name, '/') != NULL ? load_plugin : load_builtin)(name, options, error);
}
