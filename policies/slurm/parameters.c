#include "parameters.h"

#include <string.h>

#define NUMBER(name, fallback, min, max)                          \
    {                                                             \
#name "=", offsetof(Parameters, name), fallback, min, max \
    }

static const struct {
    const char *prefix;
    gsize offset;
    gint64 fallback, min, max;
} numbers[] = {
    NUMBER(batch_sched_delay, 3, 0, G_MAXINT32),
    NUMBER(sched_interval, 60, -1, G_MAXINT32),
    NUMBER(default_queue_depth, 100, 1, G_MAXINT32),
    NUMBER(partition_job_depth, 0, 0, G_MAXINT32),
    NUMBER(sched_max_job_start, 0, 0, G_MAXINT32),
    NUMBER(bf_interval, 30, -1, 10800),
    NUMBER(bf_resolution, 60, 1, 3600),
    NUMBER(bf_window, 1440, 1, 43200),
    NUMBER(bf_max_job_test, 500, 1, 1000000),
    NUMBER(bf_node_space_size, 0, 2, 2000000),
    NUMBER(bf_max_job_start, 0, 0, G_MAXINT32),
    NUMBER(bf_max_job_user, 0, 0, G_MAXINT32),
    NUMBER(bf_max_job_part, 0, 0, G_MAXINT32),
    NUMBER(bf_max_job_user_part, 0, 0, G_MAXINT32),
    NUMBER(bf_max_job_assoc, 0, 0, G_MAXINT32),
    NUMBER(bf_job_part_count_reserve, 0, 0, G_MAXINT32),
    NUMBER(bf_max_job_array_resv, 20, 0, 1000),
    NUMBER(bf_min_age_reserve, 0, 0, G_MAXINT32),
    NUMBER(bf_min_prio_reserve, 0, 0, G_MAXUINT32),
};

/* As in Slurm, the first mention of an option wins, and a number out of range falls back to the default. */
void parameters_read(Parameters *parameters, const GpusimSetup *setup)
{
    g_autofree char *text = g_ascii_strdown(gpusim_setup_get_setting(setup, "SchedulerParameters"), -1);
    g_autofree char *prolog_flags = g_ascii_strdown(gpusim_setup_get_setting(setup, "PrologFlags"), -1);
    g_auto(GStrv) words = g_strsplit(text, ",", -1);
    for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++) {
        const char *found = strstr(text, numbers[i].prefix);
        gint64 value =
            found != NULL ? g_ascii_strtoll(found + strlen(numbers[i].prefix), NULL, 10) : G_MININT64;
        G_STRUCT_MEMBER(gint64, parameters, numbers[i].offset) =
            value >= numbers[i].min && value <= numbers[i].max ? value : numbers[i].fallback;
    }
    if (parameters->bf_interval == 0)
        parameters->bf_interval = 30;
    if (parameters->bf_node_space_size == 0)
        parameters->bf_node_space_size = parameters->bf_max_job_test;
    if (parameters->bf_max_job_assoc > 0)
        parameters->bf_max_job_user = 0;
    parameters->defer = g_strv_contains((const char *const *)words, "defer");
    parameters->bf_one_resv_per_job = strstr(text, "bf_one_resv_per_job") != NULL;
    parameters->plan_rules = (GpusimPlanRules){
        .size = sizeof(GpusimPlanRules),
        .resolution_s = parameters->bf_resolution,
        .window_s = 60 * parameters->bf_window,
        .most_slices = parameters->bf_node_space_size,
        .rounds_end_up = gpusim_setup_has_behaviour(setup, GPUSIM_BEHAVIOUR_PLAN_ENDS_ROUNDED_UP),
        .estimates_from_trial = gpusim_setup_has_behaviour(setup, GPUSIM_BEHAVIOUR_ESTIMATE_FROM_TRIAL),
        .estimates_on_chosen_nodes =
            gpusim_setup_has_behaviour(setup, GPUSIM_BEHAVIOUR_ESTIMATE_ON_CHOSEN_NODES),
    };
    parameters->backfills =
        parameters->bf_interval > 0 &&
        g_ascii_strcasecmp(gpusim_setup_get_setting(setup, "SchedulerType"), "sched/builtin") != 0;
    parameters->has_clean_up = *gpusim_setup_get_setting(setup, "Epilog") != '\0' ||
                               strstr(prolog_flags, "contain") != NULL || strstr(prolog_flags, "x11") != NULL;
}
