/* The running jobs against a sorted array, with enough ends for its rings to turn. */
#include "engine/planner/running-jobs.h"

#include <criterion/criterion.h>

static void add_to_both(RunningJobs *running, GArray *sorted, PlannedEnd planned)
{
    guint place = 0;
    while (place < sorted->len && g_array_index(sorted, PlannedEnd, place).until <= planned.until)
        place++;
    g_array_insert_val(sorted, place, planned);
    running_jobs_insert(running, &planned);
}

static gboolean agree(RunningJobs *running, const GArray *sorted, gint64 time)
{
    guint by_then = 0;
    for (guint i = 0; i < sorted->len; i++) {
        if (running_jobs_at(running, i)->entry != g_array_index(sorted, PlannedEnd, i).entry)
            return FALSE;
        by_then += g_array_index(sorted, PlannedEnd, i).until <= time;
    }
    return running->count == sorted->len && running_jobs_count_by(running, time) == by_then;
}

Test(running_jobs, keeps_jobs_in_order_as_it_grows_and_shrinks)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(PlannedEnd));
    RunningJobs *running = g_new0(RunningJobs, 1);
    guint32 step = 0;
    for (; step < 4000; step++) {
        if (sorted->len == 0 || g_rand_double(random) < (step < 2000 ? 0.65 : 0.35)) {
            add_to_both(running, sorted,
                        (PlannedEnd){.until = g_rand_int_range(random, 0, 300), .entry = step});
        } else {
            guint place = g_rand_int(random) % sorted->len;
            const PlannedEnd *planned = &g_array_index(sorted, PlannedEnd, place);
            running_jobs_delete(running, planned->until, planned->entry);
            g_array_remove_index(sorted, place);
        }
        if (!agree(running, sorted, g_rand_int_range(random, 0, 300)))
            break;
    }
    cr_expect_eq(step, 4000, "they differ after step %u", step);
    cr_expect_gt(running->blocks, 3);
    running_jobs_free(running);
}
