/* Service levels such as "partition=gpu: wait.p90 <= 2h". */
#pragma once

#include <gpusim/requirement.h>

/* The name of a scenario's cost, which rules and aims may use as a metric. It is compared by address. */
extern const char COST[];

struct GpusimRequirement {
    char *text;
    const char *key; /* NULL for all jobs */
    char *group;     /* "*" for each group of that key */
    const char *metric;
    gboolean takes_cost;
    gboolean allows_less, allows_equal, allows_more;
    double bound;
};

GpusimRequirement *requirement_parse(const char *text, gboolean takes_cost, GError **error);

/* Reads what is to be minimized, such as "partition=gpu: wait.p90", as the rule that it is below 0. */
GpusimRequirement *requirement_parse_aim(const char *text, GError **error);

/* Whether it is an upper bound that involves waits. A job that is refused or never starts waits for ever, so
 * it breaks such a rule. */
gboolean requirement_bounds_waits(const GpusimRequirement *requirement);

/* How far a value is on the wrong side of the bound; below 0 on the right one. */
double requirement_excess(const GpusimRequirement *requirement, double value);
gboolean requirement_allows(const GpusimRequirement *requirement, double excess);

/* Says that no job is in the group that it names, and returns FALSE. `similar` may be NULL. */
gboolean refuse_unknown_group(const GpusimRequirement *requirement, const char *option, const char *similar,
                              GError **error);
