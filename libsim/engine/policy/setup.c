#include "engine/policy/setup.h"

#include "base/copies.h"
#include "base/quantity.h"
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

const GpusimOption gpusim_option_release = {
    .size = sizeof(GpusimOption),
    .name = "release",
    .help = "the release of Slurm to behave as, with its latest patch",
    .fallback = "the site's, or else the newest",
    .choices = RELEASE_NAMES,
};

static gboolean has_option(const GpusimPolicyClass *kind, const GpusimOption *option)
{
    for (gsize i = 0; kind != NULL && kind->options != NULL && kind->options[i] != NULL; i++)
        if (kind->options[i] == option)
            return TRUE;
    return FALSE;
}

ReleaseChoice choose_release(const GpusimPolicy *policy, const GpusimCluster *cluster,
                             const GpusimTrace *trace)
{
    const Release named[] = {
        [RELEASE_BY_DEFAULT] = RELEASE_NEWEST,
        [RELEASE_BY_TRACE] = trace->release,
        [RELEASE_BY_CLUSTER] = cluster->release,
        [RELEASE_BY_OPTION] = release_of_version(g_hash_table_lookup(policy->values, &gpusim_option_release)),
    };
    ReleaseSource source = RELEASE_BY_OPTION;
    while (named[source] == RELEASE_UNKNOWN)
        source--;
    return (ReleaseChoice){named[source], source,
                           has_option(&policy->kind, &gpusim_option_release) ||
                               has_option(policy->base, &gpusim_option_release)};
}

gboolean gpusim_setup_has_behaviour(const GpusimSetup *setup, GpusimBehaviour behaviour)
{
    return release_choice_has(setup->release, behaviour);
}

static gpointer begin_kind(GpusimSetup *setup, const GpusimPolicyClass *kind)
{
    gpointer state = g_malloc0(MAX(1, kind->state_size));
    if (kind->begin != NULL)
        kind->begin(setup, state);
    return state;
}

static Hook choose_hook(const GpusimSetup *setup, gboolean policy_has_it, gboolean base_has_it)
{
    if (policy_has_it)
        return (Hook){&setup->policy->kind, setup->state};
    return base_has_it ? (Hook){setup->policy->base, setup->base_state} : (Hook){0};
}

#define FIND_HOOK(setup, callback)                             \
    choose_hook(setup, (setup)->policy->kind.callback != NULL, \
                (setup)->policy->base != NULL && (setup)->policy->base->callback != NULL)

static void find_hooks(GpusimSetup *setup)
{
    setup->hooks =
        (Hooks){FIND_HOOK(setup, schedule),  FIND_HOOK(setup, rank_job),  FIND_HOOK(setup, rank_node),
                FIND_HOOK(setup, predict_s), FIND_HOOK(setup, job_ended), FIND_HOOK(setup, rank_placement)};
}

void setup_begin(GpusimSetup *setup)
{
    const GpusimPolicy *policy = setup->policy;
    setup->jobs_per_gpu = 1;
    setup->timers_start = GPUSIM_NO_TIME;
    setup->order = (Order)word_index(gpusim_option_order.choices, '|',
                                     gpusim_setup_get_choice(setup, &gpusim_option_order));
    if (policy->base != NULL)
        setup->base_state = begin_kind(setup, policy->base);
    setup->state = begin_kind(setup, &policy->kind);
    find_hooks(setup);
}

static gboolean can_copy_state(const GpusimPolicyClass *kind)
{
    return kind->has_plain_state || kind->copy != NULL || (kind->state_size == 0 && kind->end == NULL);
}

gboolean setup_can_be_copied(const GpusimSetup *setup)
{
    const GpusimPolicy *policy = setup->policy;
    return can_copy_state(&policy->kind) && (policy->base == NULL || can_copy_state(policy->base));
}

static gpointer copy_state(const GpusimPolicyClass *kind, gconstpointer state)
{
    gpointer copy = copy_of(state, MAX(1, kind->state_size));
    if (kind->copy != NULL)
        kind->copy(copy);
    return copy;
}

void setup_copy(GpusimSetup *copy, const GpusimSetup *setup, Warnings *notes)
{
    *copy = *setup;
    copy->notes = notes;
    if (setup->policy->base != NULL)
        copy->base_state = copy_state(setup->policy->base, setup->base_state);
    copy->state = copy_state(&setup->policy->kind, setup->state);
    find_hooks(copy);
}

static void end_kind(const GpusimPolicyClass *kind, gpointer state)
{
    if (kind->end != NULL)
        kind->end(state);
    g_free(state);
}

void setup_end(GpusimSetup *setup)
{
    end_kind(&setup->policy->kind, setup->state);
    if (setup->policy->base != NULL)
        end_kind(setup->policy->base, setup->base_state);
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
    setup->busy = busy < 1 ? MAX(busy, 0) : 1;
    setup->stretch_limits = stretch_limits;
}

void gpusim_setup_checkpoint_jobs(GpusimSetup *setup, gint64 interval_s, gint64 save_s, gint64 restore_s)
{
    setup->checkpoint = (Checkpoint){
        interval_s > 0 ? CHECKPOINT_PERIODIC : CHECKPOINT_ON_STOP, (guint32)CLAMP(interval_s, 0, G_MAXINT32),
        (guint32)CLAMP(save_s, 0, G_MAXINT32), (guint32)CLAMP(restore_s, 0, G_MAXINT32)};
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
