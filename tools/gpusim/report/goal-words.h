/* The terms of a goal, and a scenario's figures for them, in plain words. */
#pragma once

#include "report/page.h"

#include <jansson.h>

/* Of a comparison, its terms; of a scenario, its figures for them. Place 0 is what is minimized, and then
 * come the rules. NULL past the last. */
const json_t *term_at(const json_t *owner, gsize place);

gboolean is_cost(const json_t *term);

/* Whether any rule is not on the cost, and so may hold in some replays only. */
gboolean has_rule_on_jobs(const json_t *document);

/* Whether any of the comparison's scenarios has a cost. One that states none is then free. */
gboolean has_costs(const json_t *scenarios);
double cost_of(const json_t *scenario);

/* The jobs that break one of its rules on waits by being refused or never starting. */
double count_shut_out(const json_t *scenario);

/* The place of the term that the cost is set against: the first that is not the cost. */
gsize find_chief_term(const json_t *document);

/* "p90 wait", and "p90 wait for partition gpu". */
const char *page_noun(Page *page, const json_t *term);
const char *page_measure(Page *page, const json_t *term);

/* A value in the unit of the term, or with NULL a cost: "3h", "2h 41m", "200,000". */
const char *page_figure(Page *page, const json_t *term, double value);

/* All the rules: "a p90 wait of at most 3h and a cost under 200,000". */
const char *page_rules(Page *page, const json_t *document);

/* A scenario's figures for all the terms: "a cost of 160,000 and a p90 wait of 3h 17m". */
const char *page_readings(Page *page, const json_t *document, const json_t *scenario);

/* Its name, with a purchase spelled out: "5 more nodes like g1 (buy nodes=5)". */
const char *page_proposal(Page *page, const json_t *document, const json_t *scenario);

/* Why it is passed over, as a clause and any further sentences. */
const char *page_objection(Page *page, const json_t *scenario);
