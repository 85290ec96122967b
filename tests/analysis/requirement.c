/* Service levels, on jobs that wait 0 (ann), 1 hour and 3 hours (bob). */
#include "tests/support/replay.h"

static const GpusimSchedule *schedule(void)
{
    return replay("job_id,submit,runtime,time_limit,cpus,user\n1,0,3600,9000,1,ann\n2,0,7200,9000,1,bob\n3,0,"
                  "60,9000,1,bob\n",
                  "NodeName=n1 CPUs=1\n", "priority");
}

Test(requirement, holds_or_not_however_it_is_spelled)
{
    static const struct {
        const char *text;
        gboolean holds;
        const char *group;
    } cases[] = {
        {"wait.max <= 3h", TRUE, ""},
        {"wait.max<3h", FALSE, ""},
        {" WAIT.P50 == 01:00:00 ", TRUE, ""},
        {"wait.mean > 4799.5", TRUE, ""},
        {"wait.mean <= 1h 19m", FALSE, ""},
        {"utilization.cpu >= 100 %", TRUE, ""},
        {"utilization.cpu < 0.9", FALSE, ""},
        {"jobs.rejected = 0", TRUE, ""},
        {"user=ann: wait.max <= 0", TRUE, "ann"},
        {"User=bob wait.mean < 2h", FALSE, "bob"},
        {"wait.mean[user=bob] <= 2h", TRUE, "bob"},
        {"wait.mean <= 1m for user=ann", TRUE, "ann"},
        {"user=*: wait.mean <= 90m", FALSE, "bob"},
        {"user=*: jobs.ran >= 2", FALSE, "ann"},
        {"size=1 CPU: jobs.ran >= 3", TRUE, "1 CPU"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GpusimRequirement) requirement = gpusim_requirement_parse(cases[i].text, NULL);
        GpusimFinding finding = {.size = sizeof finding};
        cr_assert(requirement != NULL && gpusim_requirement_test(requirement, schedule(), &finding, NULL),
                  "%s", cases[i].text);
        cr_assert_eq(finding.holds, cases[i].holds, "%s", cases[i].text);
        cr_assert_str_eq(keep(finding.group, g_free), cases[i].group);
    }
}

Test(requirement, a_slip_names_the_way_out)
{
    static const char *const cases[][2] = {
        {"wait.p90", "expected a form such as"},
        {"wait.p90 =< 2h", "expected a form such as"},
        {"wiat.p90 <= 2h", "did you mean wait.p90?"},
        {"wait.p90 <= soon", "expected a time such as 2h"},
        {"utilization.gpu >= 70", "expected a share such as 70%"},
        {"usr=ann: wait.p90 <= 2h", "cannot group jobs by"},
        {"user=bobb: wait.p90 <= 2h", "did you mean bob?"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(GpusimRequirement) requirement = gpusim_requirement_parse(cases[i][0], &error);
        GpusimFinding finding = {.size = sizeof finding};
        cr_assert(requirement == NULL || !gpusim_requirement_test(requirement, schedule(), &finding, &error),
                  "%s", cases[i][0]);
        assert_contains(error->message, cases[i][1]);
    }
}
