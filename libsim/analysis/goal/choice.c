/* Ranking the candidates, choosing one, and how sure that is. */
#include "analysis/goal/bisection.h"
#include "analysis/goal/scorecard.h"
#include "base/diagnostics.h"
#include "base/sized.h"
#include "base/words.h"

#include <math.h>

/* The part of the replicates that must agree for the confidence to be more than low. */
static const double clear_majority = 0.9;

/* Replicates share the accidents of their trace, so they may agree on a gain of this part of a figure by
 * chance. */
static const double least_gain = 0.02;

static GpusimTerm *describe_term(const GpusimRequirement *term, gboolean is_rule)
{
    GpusimTerm *described = g_new(GpusimTerm, 1);
    *described = (GpusimTerm){.text = term->text,
                              .metric = term->metric,
                              .key = term->key != NULL ? term->key : "",
                              .group = term->key != NULL ? term->group : "",
                              .sign = !is_rule            ? ""
                                      : term->allows_less ? (term->allows_equal ? "<=" : "<")
                                      : term->allows_more ? (term->allows_equal ? ">=" : ">")
                                                          : "==",
                              .bound = is_rule ? term->bound : NAN};
    return described;
}

/* A group may exist in some scenarios only, as does a new partition. */
static gboolean check_group(const GpusimRequirement *term, const char *option,
                            const GpusimCandidate *const *candidates, GError **error)
{
    if (term->key == NULL || strcmp(term->group, "*") == 0)
        return TRUE;
    g_autoptr(GStringChunk) names = g_string_chunk_new(1024);
    Suggestion suggestion = {.typed = term->group};
    for (; *candidates != NULL; candidates++) {
        const char *text = (*candidates)->scorecard;
        json_auto_t *scorecard = text != NULL ? json_loads(text, 0, NULL) : NULL;
        json_t *groups = scorecard_find(scorecard, term);
        if (json_object_get(groups, term->group) != NULL)
            return TRUE;
        for (void *each = json_object_iter(groups); each != NULL; each = json_object_iter_next(groups, each))
            suggestion_consider(&suggestion, g_string_chunk_insert_const(names, json_object_iter_key(each)));
    }
    return refuse_unknown_group(term, option, suggestion.best, error);
}

static double aim_of(const Entrant *entrant)
{
    double value = entrant_reading(entrant, AIM)->value;
    return isnan(value) ? INFINITY : value;
}

static gboolean check_terms(const GpusimGoal *goal, const GPtrArray *ranked,
                            const GpusimCandidate *const *candidates, GError **error)
{
    for (guint i = 0; i < goal->terms->len; i++)
        if (!check_group(goal_term(goal, i), i == AIM ? "--minimize" : "--require", candidates, error))
            return FALSE;
    const GpusimRequirement *aim = goal_term(goal, AIM);
    return (ranked->len > 0 && aim_of(ranked->pdata[0]) < INFINITY) ||
           fail(error, "--minimize '%.80s': no scenario has that figure, since %s", aim->text,
                strcmp(aim->metric, "shares.distance") == 0 ? "the jobs are all of one user and account"
                                                            : "no such job runs");
}

static int compare_ranks(gconstpointer a, gconstpointer b)
{
    const Entrant *x = *(const Entrant *const *)a;
    const Entrant *y = *(const Entrant *const *)b;
    if (aim_of(x) != aim_of(y))
        return COMPARE(aim_of(x), aim_of(y));
    if (x->cost != y->cost)
        return COMPARE(x->cost, y->cost);
    if (x->standing.index == 0 || y->standing.index == 0 || x->gap == y->gap)
        return COMPARE(x->standing.index, y->standing.index);
    return COMPARE(x->gap, y->gap);
}

/* The best that meets the goal, after so many others; or NULL. */
static Entrant *find_meeting(const GPtrArray *ranked, guint others)
{
    for (guint i = 0; i < ranked->len; i++)
        if (((Entrant *)ranked->pdata[i])->standing.status == MEETS && others-- == 0)
            return ranked->pdata[i];
    return NULL;
}

static gboolean mostly_holds(const Entrant *entrant)
{
    return 2 * entrant->standing.held >= entrant->standing.replays;
}

/* Looks at those that rank before the choice. */
static void find_also_rans(GpusimChoice *choice, const GPtrArray *ranked)
{
    const Entrant *nearest = NULL;
    for (guint i = 0; i < ranked->len && ranked->pdata[i] != choice->chosen; i++) {
        const Entrant *entrant = ranked->pdata[i];
        if (!entrant->standing.holds && (nearest == NULL || entrant->gap < nearest->gap))
            nearest = entrant;
        if (entrant->standing.status != MISSES)
            g_ptr_array_add(choice->passed_over, (gpointer)entrant);
    }
    choice->nearest_miss = (const GpusimStanding *)nearest;
}

static guint count_wins(const Entrant *entrant, const Entrant *other)
{
    guint wins = 0;
    for (guint i = 0; i < MIN(entrant->aims->len, other->aims->len); i++)
        wins += g_array_index(entrant->aims, double, i) < g_array_index(other->aims, double, i);
    return wins;
}

static gboolean wins_on_this_trace(const Entrant *entrant, const Entrant *other)
{
    return count_wins(entrant, other) >= clear_majority * entrant->standing.replays &&
           aim_of(entrant) < (1 - least_gain) * aim_of(other);
}

/* Only a change from the baseline has a verdict, which covers other days too. */
static gboolean wins_clearly(const Entrant *entrant, const Entrant *other)
{
    if (entrant->standing.index == 0)
        return strcmp(entrant_reading(other, AIM)->verdict, "worse") == 0;
    return other->standing.index == 0 ? strcmp(entrant_reading(entrant, AIM)->verdict, "better") == 0
                                      : wins_on_this_trace(entrant, other);
}

static const char *confidence_in(const GpusimChoice *choice, const GpusimGoal *goal)
{
    const Entrant *chosen = (const Entrant *)choice->chosen;
    const Entrant *baseline = choice->standings->pdata[0];
    const Entrant *runner_up = (const Entrant *)choice->runner_up;
    if (chosen->standing.replays < 2 || chosen->standing.held < clear_majority * chosen->standing.replays)
        return "low";
    if (goal_term(goal, AIM)->metric == COST)
        return chosen->is_safe ? "high" : "medium";
    if (chosen != baseline && baseline->standing.status == MEETS && !wins_clearly(chosen, baseline))
        return wins_on_this_trace(chosen, baseline) ? "medium" : "low";
    gboolean has_interval = !isnan(entrant_reading(chosen, AIM)->low);
    return chosen->is_safe && has_interval && (runner_up == NULL || wins_clearly(chosen, runner_up))
               ? "high"
               : "medium";
}

static void decide(GpusimChoice *choice, const GpusimGoal *goal, const GPtrArray *ranked)
{
    Entrant *best = find_meeting(ranked, 0);
    const Entrant *next = find_meeting(ranked, 1);
    if (next != NULL && !mostly_holds(best) && mostly_holds(next))
        best->standing.status = BY_CHANCE;
    best = find_meeting(ranked, 0);
    next = find_meeting(ranked, 1);
    choice->chosen = (const GpusimStanding *)best;
    choice->runner_up = (const GpusimStanding *)next;
    for (guint i = 0; i < ranked->len && choice->safe == NULL; i++) {
        const Entrant *entrant = ranked->pdata[i];
        if (entrant->standing.status == MEETS && entrant->is_safe)
            choice->safe = &entrant->standing;
    }
    find_also_rans(choice, ranked);
    choice->wins = next != NULL ? count_wins(best, next) : 0;
    choice->confidence = best != NULL ? confidence_in(choice, goal) : "";
}

GpusimChoice *gpusim_choose(const GpusimGoal *goal, const GpusimCandidate *const *candidates, GError **error)
{
    g_autoptr(GpusimChoice) choice = g_new(GpusimChoice, 1);
    *choice = (GpusimChoice){.terms = g_ptr_array_new_with_free_func(g_free),
                             .standings = g_ptr_array_new_with_free_func((GDestroyNotify)entrant_free),
                             .passed_over = g_ptr_array_new(),
                             .confidence = ""};
    for (guint i = 0; i < goal->terms->len; i++)
        g_ptr_array_add(choice->terms, describe_term(goal_term(goal, i), i != AIM));
    for (gsize i = 0; candidates[i] != NULL; i++) {
        GpusimCandidate candidate = {.size = sizeof candidate};
        sized_copy(&candidate, candidates[i]);
        g_ptr_array_add(choice->standings, entrant_new(goal, &candidate, i));
    }
    want_replays(goal, choice->standings);

    g_autoptr(GPtrArray) ranked = g_ptr_array_new();
    for (guint i = 0; i < choice->standings->len; i++) {
        Entrant *entrant = choice->standings->pdata[i];
        choice->wanted += entrant->standing.status == WANTED;
        if (entrant_is_replayed(entrant))
            g_ptr_array_add(ranked, entrant);
    }
    if (choice->wanted > 0)
        return g_steal_pointer(&choice);
    g_ptr_array_sort(ranked, compare_ranks);
    if (!check_terms(goal, ranked, candidates, error))
        return NULL;
    decide(choice, goal, ranked);
    return g_steal_pointer(&choice);
}

void gpusim_choice_free(GpusimChoice *choice)
{
    if (choice == NULL)
        return;
    g_ptr_array_unref(choice->terms);
    g_ptr_array_unref(choice->standings);
    g_ptr_array_unref(choice->passed_over);
    g_free(choice);
}
