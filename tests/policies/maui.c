/* The policy maui, and the engine's services as maui.cfg sets them up. */
#include "engine/accounts/maui-priority.h"
#include "tests/support/replay.h"

#define HEADER "job_id,submit,runtime,time_limit,cpus,user,account,queue\n"

static const GpusimSchedule *under(const char *nodes, const char *cfg, const char *jobs)
{
    const GpusimTrace *trace = trace_from_text(text_of(HEADER "%s", jobs));
    return replay_loaded(
        trace, cluster_from(LIST(temp_file("nodes", nodes), temp_file("maui.cfg", cfg)), NULL, trace),
        "maui");
}

static const char *starts(const GpusimSchedule *schedule)
{
    GString *text = g_string_new(NULL);
    for (gsize i = 0; i < gpusim_schedule_count_runs(schedule); i++) {
        gint64 start = run_of(schedule, text_of("%zu", i + 1)).start;
        g_string_append_printf(text, "%s%" G_GINT64_FORMAT, i > 0 ? " " : "",
                               start != GPUSIM_NO_TIME ? start : -1);
    }
    return keep(g_string_free(text, FALSE), g_free);
}

#define assert_starts(nodes, cfg, jobs, expected) cr_assert_str_eq(starts(under(nodes, cfg, jobs)), expected)

/* By hand. Usage is 1000 + 2000/2 + 4000/4 for a and 3000 + 8000/2 + 8000/4 for b, so 25% and 75%.
 * a: 30 + 3 x 1.5 + 10 x (5 x 25 + 2 x 0) = 1284.5. b: 120 + 3 x 3 + 10 x (5 x -25 + 2 x -15) = -1421. */
Test(maui, priority_follows_the_formula)
{
    const char *cfg = temp_file(
        "maui.cfg", "FSPOLICY DEDICATEDPS\nFSINTERVAL 10000\nFSDEPTH 3\nFSDECAY 0.5\nFSWEIGHT 10\n"
                    "FSUSERWEIGHT 5\nFSGROUPWEIGHT 2\nXFACTORWEIGHT 3\nUSERCFG[DEFAULT] FSTARGET=50\n"
                    "GROUPCFG[g] FSTARGET=20+\nGROUPCFG[h] FSTARGET=60-\n");
    const GpusimTrace *trace = trace_from_text(HEADER "1,0,1,1,1,a,g,q\n2,0,1,1,1,b,h,q\n");
    const gint64 used[2][4] = {{1000, 2000, 4000, 9000}, {3000, 8000, 8000, 0}};
    for (int negative = FALSE; negative <= TRUE; negative++) {
        Clients clients;
        clients_init(
            &clients,
            cluster_from(LIST(cfg), LIST("NodeName=n", negative ? "ENABLENEGJOBPRIORITY TRUE" : NULL), trace),
            trace, FALSE);
        MauiPriority *maui = maui_priority_new(&clients);
        for (guint user = 0; user < 2; user++)
            for (gint64 age = 0; age < 4; age++)
                maui_priority_add_past(maui, clients_find(&clients, trace_job(trace, user), 0),
                                       &(JobSize){.cpus = 1}, (3 - age) * 10000,
                                       (3 - age) * 10000 + used[user][age]);
        cr_assert_eq(maui_priority_of(maui, 0, 1800, 3600, 39000), 1284);
        cr_assert_eq(maui_priority_of(maui, 1, 7200, 3600, 39000), negative ? -1421 : 1);
        maui_priority_free(maui);
        clients_clear(&clients);
    }
}

Test(maui, a_running_job_lowers_its_users_priority)
{
    const char *jobs = "1,0,100,100,1,a,g,q\n2,1,10,10,1,a,g,q\n3,2,10,10,1,b,g,q\n";
    assert_starts("n np=1\n", "", jobs, "0 100 110");
    assert_starts("n np=1\n", "FSPOLICY DEDICATEDPS\nFSUSERWEIGHT 1\nUSERCFG[DEFAULT] FSTARGET=50\n", jobs,
                  "0 110 100");
}

Test(maui, a_class_priority_counts_only_with_its_weight)
{
    const char *jobs = "1,0,100,100,1,a,g,slow\n2,1,10,10,1,a,g,slow\n3,2,10,10,1,a,g,fast\n";
    assert_starts("n np=1\n", "CLASSCFG[fast] PRIORITY=9\n", jobs, "0 100 110");
    assert_starts("n np=1\n", "CLASSCFG[fast] PRIORITY=9\nCLASSWEIGHT 1\n", jobs, "0 110 100");
}

/* Job 1 leaves 2 of 4 cores; 2 needs all, 3 needs three, and 4 and 5 are short. */
#define BLOCKED                                                                                              \
    "1,0,500,500,2,a,g,q\n2,0,100,100,4,a,g,q\n3,0,100,100,3,a,g,q\n4,0,200,200,1,a,g,q\n5,0,200,200,1,a,g," \
    "q\n"

Test(maui, backfill_follows_its_policy_and_depth)
{
    assert_starts("n np=4\n", "", BLOCKED, "0 500 600 0 0");
    assert_starts("n np=4\n", "BACKFILLDEPTH 1\nRMPOLLINTERVAL 00:00:30\n", BLOCKED, "0 500 600 0 30");
    assert_starts("n np=4\n", "BACKFILLPOLICY NONE\n", BLOCKED, "0 500 600 600 700");
    const char *widths =
        "1,0,500,500,2,a,g,q\n2,0,9,9,4,a,g,q\n3,0,9,9,3,a,g,q\n4,0,99,99,1,a,g,q\n5,0,99,99,2,a,g,q\n";
    assert_starts("n np=4\n", "BACKFILLPOLICY FIRSTFIT\n", widths, "0 500 509 0 99");
    assert_starts("n np=4\n", "BACKFILLPOLICY BESTFIT\n", widths, "0 500 509 99 0");
}

Test(maui, reservations_follow_their_policy_and_depth)
{
    const char *jobs = "1,0,100,100,3,a,g,q\n2,0,100,100,3,a,g,q\n3,0,100,100,4,a,g,q\n4,0,900,900,1,a,g,q\n";
    assert_starts("n np=4\n", "", jobs, "0 100 900 0");
    assert_starts("n np=4\n", "RESERVATIONDEPTH 2\n", jobs, "0 100 200 300");
    const char *overtaken = "1,0,100,100,1,a,g,q\n2,1,10,10,1,a,g,q\n3,2,10,10,1,b,g,q\n";
    const char *favours_b = "USERWEIGHT 1\nUSERCFG[b] PRIORITY=99\nRESERVATIONPOLICY ";
    assert_starts("n np=1\n", text_of("%sCURRENTHIGHEST", favours_b), overtaken, "0 110 100");
    assert_starts("n np=1\n", text_of("%sHIGHEST", favours_b), overtaken, "0 100 110");
}

Test(maui, over_a_soft_limit_a_job_only_backfills_and_over_a_hard_one_it_waits)
{
    const char *jobs = "1,0,100,100,1,a,g,q\n2,0,100,100,1,a,g,q\n3,0,100,100,1,a,g,q\n4,0,100,100,1,b,h,q\n";
    assert_starts("n np=2\n", "USERCFG[DEFAULT] MAXJOB=1,2\n", jobs, "0 100 100 0");
    assert_starts("n np=4\n", "USERCFG[DEFAULT] MAXJOB=1,2\n", jobs, "0 0 100 0");
    assert_starts("n np=4\n", "USERCFG[a] MAXJOB=3\nGROUPCFG[g] MAXPROC=1\n", jobs, "0 100 200 0");
    assert_starts("n np=4\n", "CLASSCFG[q] MAXPROC[USER:a]=2\n", jobs, "0 0 100 0");
}

Test(maui, nodes_are_taken_as_the_allocation_policy_says)
{
    const char *cases[][2] = {
        {"LASTAVAILABLE", "n3"}, {"FIRSTAVAILABLE", "n1"}, {"MINRESOURCE", "n2"}, {"CPULOAD", "n3"}};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        cr_assert_str_eq(
            node_list_of(under("n1 np=4\nn2 np=2\nn3 np=8\n", text_of("NODEALLOCATIONPOLICY %s", cases[i][0]),
                               "1,0,9,9,1,a,g,q\n"),
                         "1"),
            cases[i][1]);
}

Test(maui, guests_may_run_outside_a_standing_reservation_and_others_not_inside)
{
    const char *two_for = "SRCFG[r] HOSTLIST=n PERIOD=INFINITY TASKCOUNT=1 RESOURCES=PROCS:2 ";
    const char *jobs =
        "1,0,100,100,6,a,g,batch\n2,0,100,100,1,b,g,long\n3,0,100,100,2,c,h,gpu\n4,500,9,9,8,c,h,gpu\n";
    assert_starts("n np=8\n", text_of("%sCLASSLIST=gpu", two_for), jobs, "0 100 0 500");
    assert_starts("n np=8\n", text_of("%sGROUPLIST=h", two_for), jobs, "0 100 0 500");
    assert_starts("n np=8\n", text_of("%sUSERLIST=b,c", two_for), jobs, "0 0 100 500");
}

Test(maui, a_job_may_not_run_into_a_daily_reservation)
{
    assert_starts("n np=1\n", "SRCFG[day] HOSTLIST=n STARTTIME=1:00:00 ENDTIME=2:00:00 USERLIST=b\n",
                  "1,0,9,4000,1,a,g,q\n2,0,9,4000,1,b,g,q\n3,86400,9,4000,1,a,g,q\n", "7200 0 93600");
}

/* Splitting each node in two is what MaxCPUsPerNode does by other means. */
Test(maui, the_workaround_of_the_example_equals_a_cap_on_each_queue)
{
    const char *site = source_path("traces/examples/torque");
    const GpusimTrace *trace = trace_from_file(text_of("%s/jobs.csv", site), NULL);
    const GpusimCluster *split = cluster_from(LIST(site, text_of("%s/split.cfg", site)), NULL, trace);
    const GpusimCluster *capped = cluster_from(
        LIST(site), LIST("PartitionName=gpu MaxCPUsPerNode=2", "PartitionName=batch MaxCPUsPerNode=6"),
        trace);
    const char *outline = outline_of(replay_loaded(trace, split, "maui"));
    cr_assert(g_str_equal(outline, outline_of(replay_loaded(trace, capped, "maui"))));
    cr_assert_not(g_str_equal(
        outline, outline_of(replay_loaded(trace, cluster_from(LIST(site), NULL, trace), "maui"))));
}
