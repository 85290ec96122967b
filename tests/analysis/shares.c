/* Delivered shares, on jobs that run in the order given and can be added up on paper. */
#include "tests/support/replay.h"

#define HEADER "submit,runtime,gpus,cpus,user,account,partition\n"
#define ONE_NODE "NodeName=n1 CPUs=4 Gres=gpu:4\nPartitionName=p Nodes=n1\n"
#define THREE_TO_ONE "Account=a Fairshare=3\nAccount=b Fairshare=1\n"

/* For two hours a holds 1 GPU and b 3. For the next a holds 4, while b waits. Then b is alone. */
static const char rivals[] = HEADER "0,7200,1,1,ann,a,p\n0,7200,3,3,bob,b,p\n0,3600,4,4,ann,a,p\n"
                                    "0,3600,2,2,bob,b,p\n";

/* "name configured target delivered", each in percent, after the contended hours and the distance. */
static const char *shares_of(const char *trace, const char *cluster)
{
    g_autoptr(GpusimShares) shares = gpusim_shares_new(replay(trace, cluster, "priority"));
    const char *text = text_of("%.10g %s hours by %s, %.10g off", shares->contended_hours, shares->resource,
                               shares->key, 100 * shares->distance);
    for (guint i = 0; i < shares->shares->len; i++) {
        const GpusimShare *share = shares->shares->pdata[i];
        text = text_of("%s; %s %.10g %.10g %.10g", text, share->name, 100 * share->configured,
                       100 * share->target, 100 * share->delivered);
    }
    return text;
}

Test(shares, count_only_the_hours_in_which_accounts_compete)
{
    cr_assert_str_eq(shares_of(rivals, ONE_NODE THREE_TO_ONE),
                     "12 gpu hours by account, 25 off; a 75 75 50; b 25 25 50");
}

Test(shares, are_equal_where_none_are_given)
{
    cr_assert_str_eq(shares_of(rivals, ONE_NODE), "12 gpu hours by account, 0 off; a 50 50 50; b 50 50 50");
}

/* For two hours z waits, while x and then y hold all four GPUs. The account without jobs takes nothing. */
Test(shares, go_down_the_tree)
{
    cr_assert_str_eq(shares_of(HEADER "0,3600,4,1,u,x,p\n0,3600,4,1,v,y,p\n0,3600,4,1,w,z,p\n", ONE_NODE
                               "Account=dept Fairshare=10\nAccount=x Parent=dept\n"
                               "Account=y Parent=dept\nAccount=z Fairshare=10\nAccount=idle Fairshare=80\n"),
                     "8 gpu hours by account, 50 off; x 25 25 50; y 25 25 50; z 50 50 0");
}

/* For an hour x holds 1 GPU, y 3, and z waits for 4. x has all that it asks for, so the rest of its share
 * stays in its department, with y. */
Test(shares, are_capped_by_what_an_account_asks_for)
{
    cr_assert_str_eq(shares_of(HEADER "0,3600,1,1,u,x,p\n0,3600,3,1,v,y,p\n0,3600,4,1,w,z,p\n",
                               ONE_NODE "Account=dept Fairshare=3\nAccount=x Parent=dept Fairshare=4\n"
                                        "Account=y Parent=dept Fairshare=1\nAccount=z Fairshare=1\n"),
                     "4 gpu hours by account, 25 off; x 60 25 25; y 15 50 75; z 25 25 0");
}

Test(shares, are_of_cpus_without_gpus_and_of_users_with_one_account)
{
    cr_assert_str_eq(shares_of("submit,runtime,cpus,user\n0,3600,3,ann\n0,3600,1,bob\n0,3600,1,bob\n",
                               "NodeName=n1 CPUs=4\n"),
                     "4 cpu hours by user, 25 off; ann 50 50 75; bob 50 50 25");
}

Test(shares, accounts_on_separate_nodes_do_not_compete)
{
    const char *jobs = HEADER "0,3600,4,1,ann,a,p\n0,3600,4,1,ann,a,p\n0,3600,4,1,bob,b,q\n";
    const char *nodes = "NodeName=n[1-2] CPUs=4 Gres=gpu:4\nPartitionName=p Nodes=n1\n" THREE_TO_ONE;
    assert_contains(shares_of(jobs, text_of("%sPartitionName=q Nodes=n2\n", nodes)),
                    "0 gpu hours by account, 0 off");
    assert_contains(shares_of(jobs, text_of("%sPartitionName=q Nodes=n[1-2]\n", nodes)),
                    "4 gpu hours by account, 25 off");
}

/* Ann's jobs wait 0 and 2 hours, and Bob's 0 and 3. */
Test(shares, a_rule_may_bound_the_distance_and_the_typical_wait)
{
    const GpusimSchedule *schedule = replay(rivals, ONE_NODE THREE_TO_ONE, "priority");
    for (const char *const *rule = LIST("shares.distance == 25%", "wait.user_median == 75m"); *rule != NULL;
         rule++) {
        g_autoptr(GpusimRequirement) requirement = gpusim_requirement_parse(*rule, NULL);
        GpusimFinding finding = {.size = sizeof finding};
        cr_assert(gpusim_requirement_test(requirement, schedule, &finding, NULL));
        g_free(finding.group);
        cr_assert(finding.holds, "%s: %g", *rule, finding.value);
    }
}
