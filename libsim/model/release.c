#include "model/release.h"

#include "base/sized.h"
#include "model/schedule.h"

#include <gpusim/release.h>

/* A release stands for its latest patch. */
static const Behaviour behaviours[] = {
    [GPUSIM_BEHAVIOUR_ACCOUNT_SUBTREES] = {RELEASE_23_02, OF_CONFIGURATION,
                                           "AllowAccounts and DenyAccounts cover sub-accounts"},
    [GPUSIM_BEHAVIOUR_SHARED_NODES_BY_DEFAULT] = {RELEASE_23_11, OF_CONFIGURATION,
                                                  "SelectType is select/cons_tres by default"},
    [GPUSIM_BEHAVIOUR_MULTIFACTOR_BY_DEFAULT] = {RELEASE_23_11, OF_CONFIGURATION,
                                                 "PriorityType is priority/multifactor by default"},
    [GPUSIM_BEHAVIOUR_PLAN_ENDS_ROUNDED_UP] = {RELEASE_24_11, OF_SCHEDULERS,
                                               "backfill rounds the end of a plan up to bf_resolution"},
    [GPUSIM_BEHAVIOUR_ESTIMATE_FROM_TRIAL] =
        {RELEASE_24_11, OF_SCHEDULERS,
         "backfill chooses a plan's nodes as they will be at the time it tries"},
    [GPUSIM_BEHAVIOUR_ESTIMATE_ON_CHOSEN_NODES] = {RELEASE_25_05, OF_SCHEDULERS,
                                                   "backfill plans a job for the last end on its own nodes"},
    /* Seen in recordings of 25.11 and not in those of 22.05. */
    [GPUSIM_BEHAVIOUR_TIMED_PASS_BEFORE_ENDS] = {RELEASE_25_11, OF_SCHEDULERS,
                                                 "a timed pass comes before the ends of its own second"},
    [GPUSIM_BEHAVIOUR_FIRST_FIT_ON_ONE_NODE] = {RELEASE_26_05, OF_SCHEDULERS,
                                                "a one-node job takes the first node that fits"},
    [GPUSIM_BEHAVIOUR_EXCLUSIVE_IN_LISTINGS] = {RELEASE_26_05, OF_LISTINGS,
                                                "OverSubscribe=NO in a listing does not mean --exclusive"},
};

const Behaviour *behaviour_at(guint behaviour)
{
    return behaviour < G_N_ELEMENTS(behaviours) ? &behaviours[behaviour] : NULL;
}

gboolean release_has(Release release, guint behaviour)
{
    return behaviour < G_N_ELEMENTS(behaviours) && release >= behaviours[behaviour].since;
}

gboolean release_choice_has(ReleaseChoice choice, guint behaviour)
{
    return release_has(choice.release, behaviour) &&
           (choice.schedules || behaviours[behaviour].kind != OF_SCHEDULERS);
}

const char *release_name(Release release)
{
    static const char *const names[] = {"",      "22.05", "23.02", "23.11", "24.05",
                                        "24.11", "25.05", "25.11", "26.05"};
    G_STATIC_ASSERT(G_N_ELEMENTS(names) == RELEASE_NEWEST + 1);
    return names[release];
}

Release release_of_version(const char *version)
{
    if (version == NULL || !g_regex_match_simple("^\\d\\d\\.\\d\\d(\\D|$)", version, G_REGEX_RAW, 0))
        return RELEASE_UNKNOWN;
    Release release = RELEASE_NEWEST;
    while (release > RELEASE_22_05 && strcmp(version, release_name(release)) < 0)
        release--;
    return release;
}

gboolean gpusim_schedule_get_release(const GpusimSchedule *schedule, GpusimRelease *release)
{
    static const char *const sources[] = {"default", "trace", "cluster", "option"};
    GpusimRelease whole = {sizeof whole, release_name(schedule->release.release),
                           sources[schedule->release.source]};
    sized_copy(release, &whole);
    return schedule->release.schedules;
}
