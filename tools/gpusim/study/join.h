/* Joining a study's results by its plan. */
#pragma once

#include <gpusim/goal.h>
#include <jansson.h>

typedef struct {
    json_t *plan;     /* the first that was met; NULL until then */
    json_t *results;  /* by id, whether the plan has them or not */
    json_t *sources;  /* by id: the file that each came from */
    GpusimGoal *goal; /* may be NULL */
} Joined;

/* `plan` may be NULL. */
Joined joined_new(json_t *plan);
void joined_clear(Joined *joined);

/* Adds what a file holds. One that is damaged gets a warning. */
gboolean joined_read(Joined *joined, const char *path, GError **error);

gboolean joined_has(const Joined *joined, const json_t *entry);

/* `goal` is as from goal_json(), or null. The plan must be there. */
gboolean joined_set_goal(Joined *joined, const json_t *goal, GError **error);

/* The places in the plan, as gsize, of the scenarios that have to be replayed next. The caller frees them. */
GArray *joined_find_wanted(const Joined *joined, gboolean may_bisect, GError **error);

/* Names each result that is not part of the plan, and says why. */
void joined_warn_of_strangers(const Joined *joined);

/* The comparison's document. Fails, naming them, if results are missing. The caller frees it. */
json_t *joined_document(const Joined *joined, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Joined, joined_clear)
