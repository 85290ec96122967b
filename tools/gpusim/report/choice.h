/* The answer to --require and --minimize, as JSON and for people. */
#pragma once

#include "report/page.h"
#include "scenarios/scenario.h"

#include <jansson.h>

/* The options as they were given. Either may be NULL. */
typedef struct {
    char **rules, *minimize;
} GoalOptions;

/* Their rows in a command's GOptionEntry table. */
#define REQUIRE_OPTION(goal)                                                                             \
    {                                                                                                    \
        "require", 0, 0, TEXTS, &(goal).rules, "A goal to reach, such as 'wait.p90 <= 3h' (repeatable)", \
            "RULE"                                                                                       \
    }
#define MINIMIZE_OPTION(goal)                                                                          \
    {                                                                                                  \
        "minimize", 0, 0, TEXT, &(goal).minimize,                                                      \
            "Choose the scenario with the least of this: cost, wait.p90, shares.distance...", "METRIC" \
    }

/* {"require": [...], "minimize": ...} as a study's plan keeps it, or NULL if neither was given. The caller
 * frees it. */
json_t *goal_json(const GoalOptions *given);

/* `entries` are the scenarios, with a "cost" and a "series" where they have one. The caller frees the result.
 */
GpusimGoal *goal_load(const json_t *goal, const json_t *entries, GError **error);

/* `goal` may be NULL. The caller frees the result. */
json_t *scorecard_json(const GpusimGoal *goal, const Scenario *scenario);

/* `scorecards` has one for each entry, or null. The caller frees the result. */
GpusimChoice *choose_among(const GpusimGoal *goal, const json_t *entries, const json_t *scorecards,
                           gboolean may_bisect, GError **error);

gboolean is_replayed(const GpusimChoice *choice, gsize index);

/* Adds "choice" and "goal" to a comparison whose scenarios are the entries that were replayed. Both are null
 * if `choice` is NULL. */
void add_choice_json(json_t *document, const GpusimChoice *choice, const json_t *entries);

/* A comparison has a goal if its "goal.answer" is not empty. The rest do nothing without one. */

/* The sentence that becomes that answer. */
const char *tell_choice(Page *page, const json_t *document);

/* How sure it is that the chosen scenario is the right one. */
const char *tell_choice_confidence(Page *page, const json_t *document, const json_t *chosen);

/* The runner-up and its figures, or NULL if there is none. */
const char *tell_runner_up(Page *page, const json_t *document);

/* What follows the answer: how sure it is, the runner-up, who gains, and what was passed over. */
void put_choice_facts(Page *page, const json_t *document);

/* A row for each scenario, with its cost and its figures for the goal. Bars are for a page without charts. */
void put_standings(Page *page, const json_t *document, gboolean with_bars);

/* The answer, those facts and that table. */
void put_choice(Page *page, const json_t *document);
