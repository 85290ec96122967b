/* Making a policy: a kind, the built-in one that it builds on, and the values of their options. */
#include "base/quantity.h"
#include "base/sized.h"
#include "base/words.h"
#include "engine/policy/setup.h"

#include <math.h>

static const char base_option[] = "base";

static const GpusimOption *find_option(const GpusimPolicy *policy, const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(policy->base != NULL ? base_option : NULL);
    const GpusimOption *const *lists[] = {policy->kind.options,
                                          policy->base != NULL ? policy->base->options : NULL};
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const GpusimOption *const *option = lists[i]; option != NULL && *option != NULL; option++) {
            if (same_word((*option)->name, name))
                return *option;
            g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", (*option)->name);
        }
    set_input_error(error, "policy %s has no option \"%s\"; it has %s", policy->kind.name, name,
                    names->len > 0 ? names->str : "none");
    return NULL;
}

static gboolean check_value(const GpusimPolicyClass *kind, const GpusimOption *option, const char *value,
                            GError **error)
{
    double number = 0;
    if (option->choices != NULL)
        return is_one_of(value, option->choices) || fail(error, "%s:%s: cannot read \"%s\" (expected %s)",
                                                         kind->name, option->name, value, option->choices);
    if (parse_number(value, &number) && number >= option->min && number <= option->max &&
        (!option->whole || number == floor(number)))
        return TRUE;
    return fail(error, "%s:%s: cannot read \"%s\" (expected a %snumber from %.10g to %.10g)", kind->name,
                option->name, value, option->whole ? "whole " : "", option->min, option->max);
}

static gboolean check_kind(const GpusimPolicyClass *kind, gsize given_size, GError **error)
{
    if (given_size > sizeof *kind)
        return fail(error,
                    "policy %s was built for a later release of gpusim than this one, %s; build it again",
                    kind->name, gpusim_version());
    if (kind->name == NULL)
        return fail(error, "the policy has no name; set `name` and `size` in its GpusimPolicyClass");
    if (kind->schedule != NULL && kind->base != NULL)
        return fail(error, "policy %s has both a schedule callback and a base; leave one out", kind->name);
    for (const GpusimOption *const *option = kind->options; option != NULL && *option != NULL; option++)
        if ((*option)->name == NULL || (*option)->fallback == NULL)
            return fail(error, "each option of policy %s needs a name and a fallback", kind->name);
    return TRUE;
}

static gboolean choose_base(GpusimPolicy *policy, const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (const GpusimPolicyClass *const *kind = gpusim_builtin_policies(); *kind != NULL; kind++) {
        if ((*kind)->schedule == NULL)
            continue;
        if (same_word((*kind)->name, name)) {
            policy->base = *kind;
            return TRUE;
        }
        g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", (*kind)->name);
    }
    return fail(error, "policy %s cannot have \"%s\" as its base; choose one of %s", policy->kind.name, name,
                names->str);
}

/* Takes either `base=`, which settles what other options there are, or those others. */
static gboolean read_options(GpusimPolicy *policy, const char *options, gboolean of_base, GError **error)
{
    g_auto(GStrv) items = g_strsplit(options, ":", -1);
    for (char **item = items; *item != NULL; item++) {
        g_auto(GStrv) parts = g_strsplit(*item, "=", 2);
        const char *name = parts[0] != NULL ? g_strstrip(parts[0]) : "";
        const char *value = parts[0] != NULL && parts[1] != NULL ? g_strstrip(parts[1]) : "";
        gboolean is_base = policy->base != NULL && same_word(name, base_option);
        if (is_base && of_base && !choose_base(policy, value, error))
            return FALSE;
        if (is_base || of_base)
            continue;
        const GpusimOption *option = find_option(policy, name, error);
        if (option == NULL || !check_value(&policy->kind, option, value, error))
            return FALSE;
        g_hash_table_insert(policy->values, (gpointer)option, g_ascii_strdown(value, -1));
    }
    return TRUE;
}

GpusimPolicy *gpusim_policy_new(const GpusimPolicyClass *kind, const char *options, GError **error)
{
    g_autoptr(GpusimPolicy) policy = g_new0(GpusimPolicy, 1);
    policy->kind.size = sizeof policy->kind;
    sized_copy(&policy->kind, kind);
    policy->values = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    options = options != NULL ? options : "";
    if (!check_kind(&policy->kind, kind->size, error) ||
        (policy->kind.base != NULL && !choose_base(policy, policy->kind.base, error)) ||
        !read_options(policy, options, TRUE, error) || !read_options(policy, options, FALSE, error))
        return NULL;
    policy->spec = g_strjoin(":", kind->name, *options != '\0' ? options : NULL, NULL);
    return g_steal_pointer(&policy);
}

GpusimPolicy *gpusim_policy_with_release(const GpusimPolicy *policy, const char *name, GError **error)
{
    g_autofree char *option = g_strconcat(gpusim_option_release.name, "=", name, NULL);
    g_autoptr(GpusimPolicy) copy = g_new(GpusimPolicy, 1);
    *copy = *policy;
    copy->plugin = NULL;
    copy->spec = g_strjoin(":", policy->spec, option, NULL);
    copy->values = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    GHashTableIter values;
    g_hash_table_iter_init(&values, policy->values);
    for (gpointer key, value; g_hash_table_iter_next(&values, &key, &value);)
        g_hash_table_insert(copy->values, key, g_strdup(value));
    return read_options(copy, option, FALSE, error) ? g_steal_pointer(&copy) : NULL;
}

void gpusim_policy_free(GpusimPolicy *policy)
{
    if (policy == NULL)
        return;
    g_hash_table_unref(policy->values);
    g_free(policy->spec);
    if (policy->plugin != NULL)
        g_module_close(policy->plugin);
    g_free(policy);
}

const char *gpusim_policy_get_spec(const GpusimPolicy *policy)
{
    return policy->spec;
}
