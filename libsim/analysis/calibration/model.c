#include "analysis/calibration/model.h"

#include "analysis/calibration/settings.h"
#include "analysis/causes/cause.h"
#include "base/duration.h"

enum {
    BY_NAME = ABSENCE_OPTIONS - 1
};

/* By option: see find_absences(). */
static const double coarsenesses[BY_NAME] = {0, 2, 1, 5};
static const double leads[LEAD_OPTIONS] = {1, 0.4, 0, 2};

static const ClockReach clock_options[CLOCK_OPTIONS] = {{0, FALSE},   {1, TRUE},     {0.9, TRUE},
                                                        {0.9, FALSE}, {0.75, FALSE}, {0.75, TRUE}};

/* A limit with less of the waiting is left out. */
#define LEAST_SHARE_OF_LIMIT 0.002
/* One under which a replay has so many times the recorded waiting is too harsh. */
#define HARSH 2

static gboolean states_priority(const GpusimCluster *cluster)
{
    return *cluster_setting(cluster, "PriorityType") != '\0' || cluster->priority.multifactor ||
           cluster->maui != NULL;
}

/* What was collected from Slurm is complete, so a setting that it lacks has its default. */
static gboolean states_backfill(const GpusimCluster *cluster)
{
    return *cluster_setting(cluster, "SchedulerParameters") != '\0' || cluster->release != RELEASE_UNKNOWN ||
           strstr(cluster_setting(cluster, "SchedulerType"), "builtin") != NULL;
}

static double find_wait_days(const History *history)
{
    double jobs = 0;
    for (const Stay *stay = history->stays; stay < history->stays + history->count; stay++)
        jobs += stay->start - stay->eligible > 2 * history->lag_s;
    return history->waited_s / MAX(1, jobs) / DAY_S;
}

static guint count_limits(const Inquiry *inquiry)
{
    guint count = 0;
    while (count < MIN(inquiry->limits->len, MOST_LIMITS) &&
           ((GpusimCause *)inquiry->limits->pdata[count])->share >= LEAST_SHARE_OF_LIMIT)
        count++;
    return count;
}

static GPtrArray *list_absences(const Inquiry *inquiry, guint option, guint lead)
{
    GPtrArray *causes = causes_new();
    if (option == BY_NAME && inquiry->record->is_whole)
        find_idle_nodes(inquiry, causes);
    else if (option != 0 && option != BY_NAME)
        find_absences(inquiry, coarsenesses[option], leads[lead], causes);
    return causes;
}

static void offer_absences(Choices *choices)
{
    const Inquiry *inquiry = choices->inquiry;
    for (guint option = 0; option < ABSENCE_OPTIONS; option++) {
        GPtrArray **by_lead = choices->absences[option];
        by_lead[0] = list_absences(inquiry, option, 0);
        gboolean lead_matters = option != BY_NAME && by_lead[0]->len > 0;
        for (guint lead = 1; lead < LEAD_OPTIONS; lead++)
            by_lead[lead] = lead_matters ? list_absences(inquiry, option, lead) : g_ptr_array_ref(by_lead[0]);
    }
    choices->option_counts[CHOICE_ABSENCES] = ABSENCE_OPTIONS;
    choices->option_counts[CHOICE_LEAD] = LEAD_OPTIONS;
    choices->first_guess.options[CHOICE_ABSENCES] = inquiry->record->is_whole ? BY_NAME : 1;
}

static void offer_switch(Choices *choices, Choice choice, gboolean is_offered)
{
    choices->option_counts[choice] += is_offered;
    choices->first_guess.options[choice] = (guint8)is_offered;
}

Choices *choices_new(const Inquiry *inquiry, gboolean is_slurm)
{
    const GpusimCluster *cluster = inquiry->schedule->cluster;
    Choices *choices = g_new(Choices, 1);
    *choices = (Choices){
        .inquiry = inquiry,
        .fits_priority = !states_priority(cluster),
        .fits_backfill = is_slurm && !states_backfill(cluster),
        .wait_days = find_wait_days(inquiry->real),
        .former_nodes = causes_new(),
        .turnaround = causes_new(),
    };
    memset(choices->option_counts, 1, sizeof choices->option_counts);
    if (choices->fits_priority)
        choices->weights = estimate_weights(inquiry);
    if (choices->fits_priority && !choices->weights.is_by_age)
        choices->weights_with_users = estimate_weights_with_users(inquiry, &choices->weights);
    find_turnaround(inquiry, choices->turnaround);
    offer_absences(choices);
    offer_switch(choices, CHOICE_CLOCK, inquiry->boundaries->len > 0);
    if (inquiry->boundaries->len > 0)
        choices->option_counts[CHOICE_CLOCK] = CLOCK_OPTIONS;
    find_former_nodes(inquiry, choices->former_nodes);
    offer_switch(choices, CHOICE_FORMER_NODES, choices->former_nodes->len > 0);
    for (guint i = 0; i < MOST_LIMITS; i++)
        offer_switch(choices, CHOICE_FIRST_LIMIT + i, i < count_limits(inquiry));
    settings_offer(choices);
    return choices;
}

void choices_free(Choices *choices)
{
    for (guint option = 0; option < ABSENCE_OPTIONS; option++)
        for (guint lead = 0; lead < LEAD_OPTIONS; lead++)
            g_ptr_array_unref(choices->absences[option][lead]);
    g_ptr_array_unref(choices->former_nodes);
    g_ptr_array_unref(choices->turnaround);
    g_free(choices->weights.evidence);
    g_free(choices);
}

static void add_copies(GPtrArray *entries, const GPtrArray *causes)
{
    for (guint i = 0; i < causes->len; i++)
        if (*((GpusimCause *)causes->pdata[i])->change != '\0')
            causes_add_copy(entries, causes->pdata[i]);
}

static void add_limits(const Choices *choices, const Model *model, GPtrArray *entries)
{
    const Inquiry *inquiry = choices->inquiry;
    g_autoptr(GString) lines = g_string_new(NULL);
    for (guint i = 0; i < count_limits(inquiry); i++)
        if (model->options[CHOICE_FIRST_LIMIT + i] > 0)
            g_string_append(lines, causes_add_copy(entries, inquiry->limits->pdata[i])->change);
    g_autofree char *enforcing = lines_to_enforce(inquiry->schedule->cluster, lines->str);
    if (lines->len > 0 && *enforcing != '\0')
        causes_add(entries, "enforcement", g_strdup("Without this, Slurm would ignore the limits above."),
                   g_strndup(enforcing, strlen(enforcing) - strlen("; ")), "");
}

GPtrArray *model_list_entries(const Choices *choices, const Model *model)
{
    const Inquiry *inquiry = choices->inquiry;
    GPtrArray *entries = causes_new();
    add_copies(entries, inquiry->contradictions);
    if (model->options[CHOICE_FORMER_NODES] > 0)
        add_copies(entries, choices->former_nodes);
    add_limits(choices, model, entries);
    settings_add_entries(choices, model, entries);
    if (model->options[CHOICE_CLOCK] > 0)
        list_clock_rules(inquiry, clock_options[model->options[CHOICE_CLOCK]], entries);
    guint first_event = entries->len;
    add_copies(entries, inquiry->stops);
    add_copies(entries, choices->absences[model->options[CHOICE_ABSENCES]][model->options[CHOICE_LEAD]]);
    for (guint event = MIN(entries->len - first_event, DROPPABLE_EVENTS); event-- > 0;)
        if (model->dropped_events >> event & 1)
            g_ptr_array_remove_index(entries, first_event + event);
    return entries;
}

Model model_without_harsh_limits(const Choices *choices, const Model *model, const GpusimSchedule *replay)
{
    const Inquiry *inquiry = choices->inquiry;
    Model milder = *model;
    for (guint limit = 0; limit < count_limits(inquiry); limit++) {
        const GArray *jobs = g_hash_table_lookup(inquiry->limited_jobs, inquiry->limits->pdata[limit]);
        double excess_s = 0;
        for (guint i = 0; i < jobs->len; i++) {
            const Job *job = trace_job(replay->trace, g_array_index(jobs, guint, i));
            const Run *run = &replay->runs[g_array_index(jobs, guint, i)];
            if (run_is_compared(replay->trace, run, job))
                excess_s +=
                    (double)(run->start - run->eligible) - HARSH * (double)MAX(0, job->start - job->eligible);
        }
        milder.options[CHOICE_FIRST_LIMIT + limit] &= excess_s <= 0;
    }
    return milder;
}

/* A setting is only tried, while an event or a limit has evidence of its own. */
double model_complexity(const Model *model, const GPtrArray *entries)
{
    static const Choice tried[] = {CHOICE_FAIR_SHARE, CHOICE_WINDOW, CHOICE_SIZE, CHOICE_DEPTH,
                                   CHOICE_CLASSES};
    double complexity = model->options[CHOICE_USERS] > 0 ? 0.04 : 0;
    for (gsize i = 0; i < G_N_ELEMENTS(tried); i++)
        complexity += model->options[tried[i]] > 0 ? 0.02 : 0;
    for (guint i = 0; i < entries->len; i++)
        complexity += strcmp(((GpusimCause *)entries->pdata[i])->kind, "idle-nodes") == 0 ? 0.002 : 0;
    return complexity;
}
