/* Choosing, among scorecards that are written by hand. */
#include "tests/support/load.h"

#include <math.h>

typedef struct {
    double cost;
    const char *waits; /* the mean wait in each replicate; NULL if it has not been replayed */
    const char *more;  /* further members of that figure */
    const char *flaws; /* further members of the scorecard */
} Entry;

static const GpusimChoice *choose(const char *rule, const char *minimize, const Entry *entries, gsize count)
{
    const GpusimGoal *goal =
        keep(gpusim_goal_new(LIST(rule), minimize, TRUE, NULL), (GDestroyNotify)gpusim_goal_free);
    g_autofree GpusimCandidate *candidates = g_new(GpusimCandidate, count);
    g_autofree const GpusimCandidate **list = g_new0(const GpusimCandidate *, count + 1);
    for (gsize i = 0; i < count; i++) {
        const Entry *entry = &entries[i];
        const char *scorecard =
            entry->waits == NULL
                ? NULL
                : text_of("{\"figures\": {\"wait.mean\": {\"\": {\"values\": [%s]%s}}}%s}", entry->waits,
                          entry->more != NULL ? entry->more : "", entry->flaws != NULL ? entry->flaws : "");
        candidates[i] = (GpusimCandidate){sizeof(GpusimCandidate), scorecard, entry->cost, i > 0};
        list[i] = &candidates[i];
    }
    return keep(gpusim_choose(goal, list, NULL), (GDestroyNotify)gpusim_choice_free);
}

#define CHOOSE(rule, minimize, ...) \
    choose(rule, minimize, (Entry[]){__VA_ARGS__}, sizeof((Entry[]){__VA_ARGS__}) / sizeof(Entry))
#define CHEAPEST(...) CHOOSE("wait.mean <= 100", "cost", __VA_ARGS__)
#define ENTRY(cost, ...)           \
    {                              \
        cost, .waits = __VA_ARGS__ \
    }

static const char *status_of(const GpusimChoice *choice, guint index)
{
    return ((const GpusimStanding *)choice->standings->pdata[index])->status;
}

Test(goal, the_cheapest_that_keeps_the_rules_wins)
{
    const GpusimChoice *choice =
        CHEAPEST(ENTRY(0, "300, 300"), ENTRY(30, "10, 10", .more = ", \"low\": 5, \"high\": 40"),
                 ENTRY(20, "100, 90", .more = ", \"low\": 50, \"high\": 150"), ENTRY(10, "101, 90"));
    cr_assert_eq(choice->chosen->index, 2);
    cr_assert_eq(choice->runner_up->index, 1);
    cr_assert_eq(choice->safe->index, 1);
    cr_assert_eq(choice->nearest_miss->index, 3);
    cr_assert_str_eq(choice->confidence, "medium");
}

Test(goal, the_baseline_wins_a_tie)
{
    cr_assert_eq(CHEAPEST(ENTRY(0, "90"), ENTRY(0, "10"))->chosen->index, 0);
    cr_assert_eq(CHEAPEST(ENTRY(0, "900"), ENTRY(5, "90"), ENTRY(5, "10"))->chosen->index, 2);
    cr_assert_eq(CHOOSE(NULL, "wait.mean", ENTRY(0, "9"), ENTRY(7, "0"), ENTRY(5, "0"))->chosen->index, 2);
}

Test(goal, a_lucky_replay_gives_way_to_the_next_and_no_further)
{
    const GpusimChoice *choice =
        CHEAPEST(ENTRY(0, "300, 300, 300"), ENTRY(1, "99, 110, 120"), ENTRY(2, "90, 90, 110"));
    cr_assert_eq(choice->chosen->index, 2);
    cr_assert_str_eq(status_of(choice, 1), "by-chance");
    choice = CHEAPEST(ENTRY(0, "300, 300, 300"), ENTRY(1, "99, 110, 120"), ENTRY(2, "98, 110, 110"),
                      ENTRY(3, "1, 1, 1"));
    cr_assert_eq(choice->chosen->index, 1);
    cr_assert_str_eq(choice->confidence, "low");
}

Test(goal, what_loses_jobs_or_cannot_be_judged_does_not_win)
{
    const GpusimChoice *choice = CHEAPEST(ENTRY(0, "300"), ENTRY(1, "10", .flaws = ", \"cannot_tell\": true"),
                                          ENTRY(2, "10", .flaws = ", \"lost\": {\"jobs.timed_out\": 4}"),
                                          ENTRY(3, "10", .more = ", \"shut_out\": 1"), ENTRY(4, "500"));
    cr_assert_null(choice->chosen);
    cr_assert_str_eq(status_of(choice, 1), "cannot-tell");
    cr_assert_str_eq(status_of(choice, 2), "loses-jobs");
    cr_assert_str_eq(status_of(choice, 3), "misses");
    cr_assert_eq(choice->passed_over->len, 2);
    cr_assert_eq(choice->nearest_miss->index, 0);
}

Test(goal, a_budget_bounds_the_search_for_the_lowest_figure)
{
    const GpusimChoice *choice =
        CHOOSE("cost <= 20", NULL, ENTRY(0, "300, 300"), ENTRY(20, "200, 310"), ENTRY(21, "10, 10"));
    cr_assert_eq(choice->chosen->index, 1);
    cr_assert_eq(choice->wins, 1);
    cr_assert_str_eq(choice->confidence, "low");
}

enum {
    POINTS = 100
};

/* Replays what is wanted until nothing is. Point n costs n. Returns the one chosen, or 0. */
static gsize search(double (*wait_at)(double point, double knee), double knee, guint *replayed)
{
    Entry entries[1 + POINTS] = {0};
    for (gsize i = 0; i <= POINTS; i++)
        entries[i].cost = (double)i;
    for (*replayed = 0;;) {
        const GpusimChoice *choice = choose("wait.mean <= 100", "cost", entries, 1 + POINTS);
        if (choice->wanted == 0)
            return choice->chosen != NULL ? choice->chosen->index : 0;
        *replayed += choice->wanted;
        for (guint i = 0; i <= POINTS; i++)
            if (strcmp(status_of(choice, i), "wanted") == 0)
                entries[i].waits = text_of("%g", i > 0 ? wait_at(i, knee) : 1e6);
    }
}

static double falling(double point, double knee)
{
    return 100 * knee / point;
}

static double valley(double point, double knee)
{
    return 100 + 10 * fabs(point - knee);
}

/* Just below the knee it misses by a hair, and below that it holds by one. */
static double ragged(double point, double knee)
{
    return point == knee - 2 ? 99.9 : falling(point, knee);
}

Test(goal, bisection_finds_each_point_of_a_falling_series)
{
    for (guint knee = 1; knee <= POINTS + 1; knee++) {
        guint replayed = 0;
        cr_assert_eq(search(falling, knee, &replayed), knee <= POINTS ? knee : 0, "%u", knee);
        cr_assert_leq(replayed, 14, "%u", knee);
    }
}

Test(goal, bisection_gives_up_where_the_figure_turns_back)
{
    guint replayed = 0;
    cr_assert_eq(search(valley, 37, &replayed), 37);
    cr_assert_eq(replayed, 1 + POINTS);
    cr_assert_eq(search(ragged, 75, &replayed), 73);
}

Test(goal, a_slip_names_the_way_out)
{
    static const struct {
        const char *rule, *minimize, *message;
        gboolean has_costs;
    } cases[] = {
        {"wait.p90 <= 1h", "cost", "no scenario has a cost", FALSE},
        {"cost <= 5", NULL, "no scenario has a cost", FALSE},
        {NULL, "cost", "needs a goal to reach", TRUE},
        {NULL, "cots", "did you mean cost?", TRUE},
        {NULL, "utilization.gpu", "give it a floor", TRUE},
        {NULL, "wait.p90 <= 1h", "expected a form such as cost", TRUE},
        {"user=ann: shares.distance < 5%", NULL, "not of a group", TRUE},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        cr_assert_null(gpusim_goal_new(LIST(cases[i].rule), cases[i].minimize, cases[i].has_costs, &error));
        assert_contains(error->message, cases[i].message);
    }
}
