/* Every line of a piece of advice must earn its place: each is dropped in turn, and stays out unless that
 * costs something. */
#include "analysis/advice/search.h"

#include <math.h>

/* Without a line, the aim must be higher by this share. Less is what any change does by chance. */
#define LEAST_LOSS 0.02

/* If one replay shows that a line brings this share of the gain, no replicates are spent on it. */
#define OBVIOUS_SHARE 0.3

static const char gains_less[] = "it gains less";
static const char untested[] = "the budget ran out before the line was tested";

/* Why the trial is to be kept in place of `rest`, which lacks one of its lines; NULL if it is not. */
static const char *object_to_rest(Search *search, const Trial *trial, Trial *rest)
{
    const Aim *aim = &search->aim;
    GpusimChange own = aim_measure(aim, trial->at[STAGE_WHOLE].comparison);
    if (rest->parent == NULL)
        return gains_less;
    if (!search_replay(search, STAGE_GLANCE, rest))
        return rest->failure != NULL ? "the other lines are not valid" : untested;
    if (rest->at[STAGE_GLANCE].harm != NULL)
        return rest->at[STAGE_GLANCE].harm;
    double plain_loss = aim_measure(aim, rest->at[STAGE_GLANCE].comparison).delta - own.delta;
    if (plain_loss >= -OBVIOUS_SHARE * own.delta)
        return gains_less;
    if (!search_replay(search, STAGE_WHOLE, rest))
        return untested;
    GpusimChange other = aim_measure(aim, rest->at[STAGE_WHOLE].comparison);
    if (plain_loss > 0 && other.mean_after > (1 + LEAST_LOSS) * own.mean_after)
        return gains_less;
    return object_to(search, rest).reason;
}

Trial *drop_idle_lines(Search *search, Trial *trial)
{
    for (guint i = trial->lines->len - 1; i-- > 0;) {
        const char *line = trial->lines->pdata[i];
        Trial *rest = is_prerequisite(line) ? NULL : trials_without(&search->trials, trial, line);
        if (rest != NULL && object_to_rest(search, trial, rest) == NULL) {
            trial = rest;
            i = trial->lines->len - 1;
        }
    }
    return trial;
}

char *justify_line(Search *search, Trial *trial, const char *line)
{
    if (is_prerequisite(line))
        return g_strdup("Slurm needs it for the other lines");
    Trial *rest = trials_without(&search->trials, trial, line);
    const char *objection = object_to_rest(search, trial, rest);
    if (objection == untested)
        return g_strdup(untested);
    if (objection != gains_less)
        return g_strconcat("without it, ", objection, NULL);
    double change = rest->parent != NULL ? aim_change(&search->aim, rest->at[STAGE_GLANCE].comparison) : 0;
    long percent = lround(-100 * change);
    return percent > 0 ? g_strdup_printf("without it, the gain is %ld%%", percent)
                       : g_strdup("without it, there is no gain");
}
