/* Trees of switches, blocks, and first fit. The expected nodes follow from the rules in docs/policies.md. */
#include "tests/engine/timetable.h"
#include "tests/support/program.h"

#define LEAVES                                                                                     \
    "NodeName=n[1-12] CPUs=4; SwitchName=a Nodes=n[1-3]; SwitchName=b Nodes=n[4-6]; SwitchName=c " \
    "Nodes=n[7-9]; SwitchName=d Nodes=n[10-12];"
#define TREE LEAVES "SwitchName=ab Switches=a,b; SwitchName=cd Switches=c,d; SwitchName=top Switches=ab,cd;"
#define BLOCKS                                                                                  \
    "NodeName=n[1-16] CPUs=4; BlockName=a Nodes=n[1-4]; BlockName=b Nodes=n[5-8]; BlockName=c " \
    "Nodes=n[9-12];"                                                                            \
    "BlockName=d Nodes=n[13-16];"

/* Job 1 holds `busy` for 100 s, and job 2 asks for whole nodes with these options. */
static const char *jobs_beside(const char *busy, const char *options)
{
    return text_of(SBATCH_JOBS "1|0|100|120|sbatch -w %s --exclusive --segment=1\n"
                               "2|0|10|60|sbatch --ntasks-per-node=4 %s\n",
                   busy, options);
}

/* Job 2's start and nodes, which must be the same under both policies. */
static const char *outcome(const char *lines, const char *busy, const char *options)
{
    const char *texts[2];
    for (int i = 0; i < 2; i++) {
        const char *jobs = jobs_beside(busy, options);
        const GpusimSchedule *schedule =
            i == 0 ? replay_set(jobs, lines, "backfill")
                   : replay_slurm(jobs, text_of("SLURM_VERSION=25.05; %s", lines), "");
        GpusimRun run = run_of(schedule, "2");
        texts[i] = run.start == GPUSIM_NO_TIME
                       ? run.state
                       : text_of("%d %s", (int)(run.start - run.submit), node_list_of(schedule, "2"));
    }
    expect_text(texts[1], texts[0]);
    return texts[0];
}

Test(tree, job_takes_the_smallest_leaf_that_holds_it)
{
    expect_text(outcome(TREE, "n[1-2,7]", "-N2"), "0 n[8-9]");
    expect_text(outcome(TREE, "n[1-2,7]", "-N3"), "0 n[4-6]");
    expect_text(outcome(TREE, "n[4,7-8]", "-N1"), "0 n9");
}

Test(tree, wide_job_stays_under_the_smallest_parent_that_holds_it)
{
    expect_text(outcome(TREE, "n7", "-N5"), "0 n[8-12]");
    expect_text(outcome(TREE, "n7", "-N6"), "0 n[1-6]");
}

Test(tree, lighter_nodes_are_taken_whole_and_their_leaf_is_filled)
{
    expect_text(outcome(TREE "NodeName=n12 Weight=0", "n1", "-N2"), "0 n[10,12]");
    expect_text(outcome(TREE, "n1", "-N3 -w n8"), "0 n[7-9]");
}

Test(tree, no_job_spans_two_trees)
{
    const char *jobs = SBATCH_JOBS "1|0|100|120|sbatch -w n1\n2|0|50|120|sbatch -w n3\n3|0|10|60|sbatch -N2\n"
                                   "4|0|10|60|sbatch -N3\n";
    const char *lines = "NodeName=n[1-4] CPUs=1; SwitchName=a Nodes=n[1-2]; SwitchName=b Nodes=n[3-4]";
    expect_under_both(jobs, lines, "0-100 0-50 50-60 rejected");
}

Test(tree, spines_that_share_leaves_make_one_tree)
{
    expect_text(
        outcome(LEAVES "SwitchName=s1 Switches=a,b,c,d; SwitchName=s2 Switches=a,b,c,d", "n1", "-N11"),
        "0 n[2-12]");
}

Test(tree, job_waits_for_its_switches_but_no_longer_than_it_says)
{
    const char *busy = "n[1,4,7,10]";
    expect_text(outcome(TREE, busy, "-N3 --switches=1"), "100 n[1-3]");
    expect_text(outcome(TREE, busy, "-N3 --switches=2"), "0 n[2-3,5]");
    expect_text(outcome(TREE, busy, "-N3 --switches=1@1"), "60 n[2-3,5]");
    expect_text(outcome(TREE, busy, "-N2-3 --switches=1"), "0 n[2-3]");
    expect_text(timetable(replay_set(jobs_beside(busy, "-N3 --switches=1@10"),
                                     TREE "SchedulerParameters=max_switch_wait=20", "backfill")),
                "0-100 20-30");
}

Test(tree, job_that_can_never_have_its_switches_starts_after_the_default_wait)
{
    expect_text(outcome(TREE, "n1", "-N4 --switches=1"), "300 n[1-4]");
}

Test(tree, gives_way_to_other_ways_of_choosing)
{
    expect_text(outcome(TREE "TopologyParam=TopoOptional", "n[1-2,6]", "-N3"), "0 n[3-5]");
    expect_text(outcome(TREE "TopologyParam=TopoOptional", "n[1-2,6]", "-N3 --switches=1"), "0 n[7-9]");
    expect_text(outcome(TREE, "n[1-2,6]", "-N3 --contiguous"), "0 n[3-5]");
}

Test(blocks, job_takes_the_fullest_block_that_holds_it_and_then_the_last)
{
    expect_text(outcome(BLOCKS, "n[1,5-6]", "-N2"), "0 n[7-8]");
    expect_text(outcome(BLOCKS, "n[1,5-6]", "-N4"), "0 n[13-16]");
    expect_text(outcome(BLOCKS, "n[1,5]", "-N1"), "0 n6");
}

Test(blocks, job_waits_for_one_block)
{
    expect_text(outcome(BLOCKS, "n[1,5,9,13]", "-N4"), "100 n[13-16]");
    expect_text(outcome(BLOCKS, "n[1,13]", "-N8"), "100 n[9-16]");
    expect_text(outcome(BLOCKS "BlockSizes=4,16", "n[1,13]", "-N8"), "0 n[5-12]");
    expect_text(outcome(BLOCKS "BlockSizes=4,16", "n[1,5,13]", "-N8"), "100 n[9-16]");
}

Test(blocks, segments_are_placed_one_by_one)
{
    const char *busy = "n[1,5,9,13]";
    expect_text(outcome(BLOCKS, busy, "-N4 --segment=2"), "0 n[10-11,14-15]");
    expect_text(outcome(BLOCKS, busy, "-N10 --segment=2"), "100 n[5-6,9-16]");
    expect_text(outcome(BLOCKS, busy, "-N3 --segment=2"), "rejected");
    expect_text(outcome(BLOCKS, busy, "-N2 --segment=4"), "0 n[14-15]");
}

Test(blocks, segments_may_be_spread_or_consolidated)
{
    expect_text(outcome(BLOCKS, "n[1-4]", "-N4 --segment=2"), "0 n[13-16]");
    expect_text(outcome(BLOCKS, "n[1-4]", "-N4 --segment=2 --spread-segments"), "0 n[9-10,13-14]");
    expect_text(outcome(BLOCKS, "n[1-2,5-6,9-10]", "-N4 --segment=2"), "0 n[7-8,11-12]");
    expect_text(outcome(BLOCKS, "n[1-2,5-6,9-10]", "-N4 --segment=2 --consolidate-segments"), "0 n[13-16]");
}

#define ONE_BLOCK "NodeName=n[1-3] CPUs=1; BlockName=a Nodes=n[1-3];"

Test(blocks, exclusive_job_has_its_block_to_itself)
{
    expect_under_both(SBATCH_JOBS "1|0|50|60|sbatch -N1\n2|0|50|60|sbatch -N1 --exclusive=topo\n"
                                  "3|0|10|120|sbatch -N1\n",
                      ONE_BLOCK, "0-50 50-100 100-110");
    expect_under_both(SBATCH_JOBS "1|0|50|60|sbatch -N1\n2|0|50|60|sbatch -N1\n",
                      ONE_BLOCK "PartitionName=p Nodes=ALL ExclusiveTopo=YES", "0-50 50-100");
}

Test(blocks, nodes_outside_them_are_a_flat_network)
{
    expect_text(outcome(BLOCKS "NodeName=x[1-5] CPUs=4", "n[1,5,9,13]", "-N4"), "0 x[1-4]");
}

Test(blocks, added_nodes_make_new_ones)
{
    expect_text(outcome(BLOCKS "AddNodes=4 Like=n1", "n[1,5,9,13]", "-N4"), "0 new[1-4]");
    expect_text(outcome(BLOCKS "AddNodes=2 Like=n1", "n[1,5,9,13]", "-N4"), "100 n[13-16]");
}

Test(blocks, explain_names_them)
{
    const char *path = temp_file("jobs.txt", jobs_beside("n[1,5,9,13]", "-N4"));
    const char *cluster = BLOCKS;
    assert_contains(run_gpusim("explain", "2", "--trace", path, "--set", cluster).out,
                    "needed 4 in one block");
}

Test(first_fit, replaces_best_fit_topology_and_lln_for_one_node_from_26_05)
{
    const char *jobs = SBATCH_JOBS "1|0|100|120|sbatch -w n6\n2|0|10|60|sbatch -N1\n3|0|10|60|sbatch -N1\n";
    const char *flat = "NodeName=n[1-16] CPUs=4;";
    expect_text(node_lists(replay_set(jobs, flat, "slurm:release=25.11")), "n6 n6 n6");
    expect_text(node_lists(replay_set(jobs, flat, "slurm:release=26.05")), "n6 n1 n1");
    expect_text(node_lists(replay_set(jobs, BLOCKS "NodeName=n3 Weight=0", "slurm:release=26.05")),
                "n6 n3 n3");
    expect_text(node_lists(replay_set(jobs, BLOCKS, "slurm:release=26.05")), "n6 n1 n1");
    expect_text(node_lists(replay_set(jobs, text_of("%s PartitionName=p Nodes=ALL LLN=YES", flat),
                                      "slurm:release=26.05")),
                "n6 n1 n1");
}
