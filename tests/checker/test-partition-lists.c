/* Jobs that may run in either of two partitions. Each is checked as a job of the one in which it ran, which
 * says nothing of queue order. */
#include "checks.h"
#include "fit.h"

#include <criterion/criterion.h>

/* Returns how many ran in the second. One that did not run goes to the second if the first cannot hold it. */
static int settle_partitions(Model *model, const Outcome *outcome)
{
    int moved = 0;
    for (int index = 0; index < model->job_count; index++) {
        ModelJob *job = &model->jobs[index];
        const Result *result = &outcome->results[index];
        gboolean ran = result->start != NONE;
        if (job->lists_next_partition &&
            (ran ? result->partition != job->partition : !can_ever_run(model, job))) {
            job->partition = next_partition(model, job);
            moved += ran;
        }
    }
    return moved;
}

static void expect_sound(Rules rules)
{
    Evidence seen = {0};
    int moved = 0;
    for (guint32 seed = 1; seed <= 300; seed++) {
        Model model;
        model_draw(&model, seed, WITH_PARTITION_LISTS | WITH_SPLITS | WITH_ODD_LENGTHS);
        g_autoptr(Loaded) loaded = loaded_new(&model);
        Outcome outcome;
        rules.order = (QueueOrder)(seed % 3);
        loaded_replay(loaded, rules, &outcome);
        moved += settle_partitions(&model, &outcome);

        g_autofree char *breach = check_jobs(&outcome, &seen);
        if (breach == NULL)
            breach = check_capacity(&outcome);
        if (breach == NULL)
            breach = check_ends(&outcome, &seen);
        cr_assert_null(breach, "seed %u, %s: %s", seed, rules.spec, breach);
    }
    cr_expect_gt(moved, seen.jobs / 20);
}

Test(partition_lists, jobs_run_once_and_within_capacity)
{
    expect_sound((Rules){.spec = "priority", .jobs_per_gpu = 1});
    expect_sound((Rules){.spec = "backfill", .jobs_per_gpu = 1});
    expect_sound((Rules){.spec = "conservative", .jobs_per_gpu = 1});
    expect_sound((Rules){.spec = "oversubscribe", .jobs_per_gpu = 2, .busy = 1});
}
