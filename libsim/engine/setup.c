#include "engine/setup.h"

#include "base/quantity.h"
#include "base/sized.h"
#include "base/words.h"

#include <math.h>

enum {
    MAX_JOBS_PER_GPU = 64
};

const GpusimOption gpusim_option_order = {
    .size = sizeof(GpusimOption),
    .name = "order",
    .help = "queue order within a partition tier: as configured, by submit time, by the trace's priority "
            "column, or "
            "by shortest time limit",
    .fallback = "configured",
    .choices = "configured|submit|trace|shortest",
};

static const GpusimOption *find_option(const GpusimPolicyClass *kind, const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (const GpusimOption *const *option = kind->options; option != NULL && *option != NULL; option++) {
        if (same_word((*option)->name, name))
            return *option;
        g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", (*option)->name);
    }
    set_input_error(error, "policy %s has no option \"%s\"; it has %s", kind->name, name,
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

GpusimPolicy *gpusim_policy_new(const GpusimPolicyClass *kind, const char *options, GError **error)
{
    g_autoptr(GpusimPolicy) policy = g_new0(GpusimPolicy, 1);
    policy->kind.size = sizeof policy->kind;
    sized_copy(&policy->kind, kind);
    policy->values = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    policy->spec = g_strjoin(":", kind->name, options != NULL && *options != '\0' ? options : NULL, NULL);

    g_auto(GStrv) items = g_strsplit(options != NULL ? options : "", ":", -1);
    for (char **item = items; *item != NULL; item++) {
        g_auto(GStrv) parts = g_strsplit(*item, "=", 2);
        const GpusimOption *option =
            find_option(&policy->kind, parts[0] != NULL ? g_strstrip(parts[0]) : "", error);
        const char *value = option != NULL && parts[1] != NULL ? g_strstrip(parts[1]) : "";
        if (option == NULL || !check_value(kind, option, value, error))
            return NULL;
        g_hash_table_insert(policy->values, (gpointer)option, g_ascii_strdown(value, -1));
    }
    return g_steal_pointer(&policy);
}

void gpusim_policy_free(GpusimPolicy *policy)
{
    if (policy == NULL)
        return;
    g_hash_table_unref(policy->values);
    g_free(policy->spec);
    g_free(policy);
}

const char *gpusim_policy_get_spec(const GpusimPolicy *policy)
{
    return policy->spec;
}

void setup_begin(GpusimSetup *setup, gpointer state)
{
    const GpusimPolicy *policy = setup->policy;
    setup->jobs_per_gpu = 1;
    setup->timers_start = GPUSIM_NO_TIME;
    setup->order = (Order)word_index(gpusim_option_order.choices, '|',
                                     gpusim_setup_get_choice(setup, &gpusim_option_order));
    if (policy->kind.begin != NULL)
        policy->kind.begin(setup, state);
}

const char *gpusim_setup_get_choice(const GpusimSetup *setup, const GpusimOption *option)
{
    const char *given = g_hash_table_lookup(setup->policy->values, option);
    return given != NULL ? given : option->fallback;
}

double gpusim_setup_get_number(const GpusimSetup *setup, const GpusimOption *option)
{
    const char *text = gpusim_setup_get_choice(setup, option);
    double number = 0;
    return text != NULL && parse_number(text, &number) ? number : NAN;
}

void gpusim_setup_share_gpus(GpusimSetup *setup, guint jobs_per_gpu, double busy, gboolean stretch_limits)
{
    setup->jobs_per_gpu = CLAMP(jobs_per_gpu, 1, MAX_JOBS_PER_GPU);
    setup->busy = CLAMP(busy, 0, 1);
    setup->stretch_limits = stretch_limits;
}

void gpusim_setup_resume_passes(GpusimSetup *setup)
{
    setup->resumes = TRUE;
}

void gpusim_setup_follow_record(GpusimSetup *setup)
{
    setup->follow_record = TRUE;
}

void gpusim_setup_note(GpusimSetup *setup, const char *sentence)
{
    warn(setup->notes, "%s", sentence);
}

const char *gpusim_setup_get_setting(const GpusimSetup *setup, const char *key)
{
    const char *text = g_hash_table_lookup(setup->cluster->settings, key);
    return text != NULL ? text : "";
}

guint32 gpusim_setup_get_seed(const GpusimSetup *setup)
{
    return setup->seed;
}

gint64 gpusim_setup_get_first_submit(const GpusimSetup *setup)
{
    return setup->first_submit;
}

void gpusim_setup_use_timers(GpusimSetup *setup, gint64 start)
{
    setup->timers_start = start;
}

void gpusim_setup_allow_preemption(GpusimSetup *setup)
{
    setup->preempts = setup->cluster->preemption.type != PREEMPT_NOBODY;
}
