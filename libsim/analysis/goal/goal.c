#include "analysis/goal/goal.h"

#include "base/diagnostics.h"

#include <string.h>

gboolean goal_bounds(const GpusimGoal *goal, const char *metric)
{
    for (guint i = FIRST_RULE; i < goal->terms->len; i++) {
        const GpusimRequirement *rule = goal_term(goal, i);
        if (rule->key == NULL && !rule->allows_more && strcmp(rule->metric, metric) == 0)
            return TRUE;
    }
    return FALSE;
}

static gboolean check_costs(const GpusimGoal *goal, gboolean has_costs, GError **error)
{
    for (guint i = 0; i < goal->terms->len; i++)
        if (goal_term(goal, i)->metric == COST && !has_costs)
            return fail(
                error,
                "%s '%.80s': no scenario has a cost; in a --study file, give each one that is not free a "
                "line such as cost: $nodes * 40000",
                i == AIM ? "--minimize" : "--require", goal_term(goal, i)->text);
    return goal_term(goal, AIM)->metric != COST || goal->terms->len > FIRST_RULE ||
           fail(error, "--minimize cost needs a goal to reach, such as --require 'wait.p90 <= 3h'");
}

GpusimGoal *gpusim_goal_new(const char *const *rules, const char *minimize, gboolean has_costs,
                            GError **error)
{
    g_autoptr(GpusimGoal) goal = g_new(GpusimGoal, 1);
    goal->terms = g_ptr_array_new_with_free_func((GDestroyNotify)gpusim_requirement_free);
    g_ptr_array_set_size(goal->terms, FIRST_RULE);
    for (; *rules != NULL; rules++) {
        GpusimRequirement *rule = requirement_parse(*rules, TRUE, error);
        if (rule == NULL)
            return NULL;
        g_ptr_array_add(goal->terms, rule);
    }
    if (minimize == NULL)
        minimize =
            has_costs && goal->terms->len > FIRST_RULE && !goal_bounds(goal, COST) ? COST : "wait.mean";
    goal->terms->pdata[AIM] = requirement_parse_aim(minimize, error);
    return goal_term(goal, AIM) != NULL && check_costs(goal, has_costs, error) ? g_steal_pointer(&goal)
                                                                               : NULL;
}

void gpusim_goal_free(GpusimGoal *goal)
{
    if (goal != NULL)
        g_ptr_array_unref(goal->terms);
    g_free(goal);
}
