/* Lines that select jobs and change them, the load, or the nodes. */
#include "tests/whatif/what-ifs.h"

#include <string.h>

#define ROOMY                                                                                   \
    "NodeName=n[1-4] CPUs=64 RealMemory=500G Gres=gpu:a100:8; PartitionName=DEFAULT Nodes=ALL;" \
    "PartitionName=gpu Default=YES; PartitionName=long; PartitionName=picked;"

static const char varied[] = "job_id,name,user,account,qos,partition,submit,runtime,time_limit,nodes,cpus,"
                             "mem,gpus,gpu_type,gpu_util,gpu_mem\n"
                             "a,train,ann,lab1,high,gpu,0,3000,3600,1,8,32G,4,a100,95,70G\n"
                             "b,test-1,bob,lab1,,gpu,0,60,1800,1,2,4G,1,,10,2G\n"
                             "c,test-2,Bob,lab2,low,\"long,gpu\",0,900,7200,2,16,8G,0,,,\n"
                             "d,plot,cat,lab2,,,0,30,600,1,1,1G,1,,,\n";

static const char *picked_in(const GpusimSchedule *schedule)
{
    GString *ids = g_string_new(NULL);
    for (gsize i = 0; i < gpusim_schedule_count_runs(schedule); i++) {
        GpusimRun run = {.size = sizeof run};
        gpusim_schedule_get_run(schedule, i, &run);
        g_string_append(ids, strcmp(run.partition, "picked") == 0 ? run.job_id : "");
    }
    return keep(g_string_free(ids, FALSE), g_free);
}

static const GpusimSchedule *with_rule(const char *rule)
{
    return replay_set(varied, text_of(ROOMY "%s", rule), "backfill");
}

Test(job_rules, tests_select_jobs)
{
    const char *const cases[][2] = {
        {"", "abcd"},
        {"User=bob", "bc"},
        {"User!=bob,ann", "d"},
        {"Account=lab2", "cd"},
        {"QOS=normal", "bd"},
        {"Partition=long", "c"},
        {"Partition=gpu", "abcd"},
        {"Name=test-*", "bc"},
        {"JobId=a,d", "ad"},
        {"GPUType=A1?0", "a"},
        {"GPUs=1", "bd"},
        {"GPUs>0 GPUs<4", "bd"},
        {"CPUs>=8", "ac"},
        {"Nodes>1", "c"},
        {"Mem<=4G", "bd"},
        {"TimeLimit<=30", "bd"},
        {"time_limit > 1h", "c"},
        {"RunTime<0:45", "d"},
        {"GPUMem<=10G", "b"},
        {"GPUUtil>50%", "a"},
        {"GPUUtil<0.5", "b"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        cr_expect_str_eq(picked_in(with_rule(text_of("Jobs=ALL %s SetPartition=picked", cases[i][0]))),
                         cases[i][1], "%s", cases[i][0]);
}

Test(job_rules, a_share_is_exact_seeded_and_nested)
{
    g_autoptr(GString) jobs = g_string_new(GPU_JOBS);
    for (int id = 'a'; id < 'a' + 20; id++)
        g_string_append_printf(jobs, "%c,0,10,10,1\n", id);
    const char *few = picked_in(replay_set(jobs->str, ROOMY "Jobs=25% SetPartition=picked", "backfill"));
    const char *more = picked_in(replay_set(jobs->str, ROOMY "Jobs=0.5 SetPartition=picked", "backfill"));
    cr_expect_eq(strlen(few), 5);
    cr_expect_eq(strlen(more), 10);
    cr_expect_eq(strspn(few, more), 5);
    cr_expect_str_neq(
        few, picked_in(replay_set(jobs->str, ROOMY "Jobs=25% Seed=2 SetPartition=picked", "backfill")));
}

Test(job_rules, changes_reach_the_schedule)
{
    GpusimRun run = run_of(
        with_rule("QOS=vip; Jobs=ALL User=ann SetQOS=vip SetAccount=x SetGPUs=50% SetCPUs=3 SetMem=10G "
                  "SetTimeLimit=2h Speed=1.5"),
        "a");
    expect_text(text_of("%s %s", run.qos, run.account), "vip x");
    cr_expect_eq(run.gpus, 2);
    cr_expect_eq(run.cpus, 3);
    cr_expect_eq(run.mem_mb, 10240);
    cr_expect_eq(run.end - run.start, 2000);
    cr_expect_eq(run.limit_s, 7200);
    cr_expect_eq(run_of(with_rule("Jobs=ALL JobId=c SetGres=gpu:a100:3"), "c").gpus, 6);
}

Test(job_rules, a_change_overrides_what_the_job_really_held)
{
    const char *jobs =
        "JobID|Submit|Start|End|Timelimit|State|ReqTRES|AllocTRES\n"
        "1|0|0|100|10|COMPLETED|cpu=4,mem=8G,node=1,gres/gpu=2|cpu=8,mem=16G,node=1,gres/gpu=2\n";
    GpusimRun run =
        run_of(replay_set(jobs, ROOMY "Jobs=ALL SetCPUs=50% SetMem=25% SetGPUs=1", "backfill"), "1");
    cr_expect_eq(run.cpus, 4);
    cr_expect_eq(run.mem_mb, 4096);
    cr_expect_eq(run.gpus, 1);
}

Test(job_rules, each_line_sees_what_the_earlier_ones_did)
{
    expect_text(
        picked_in(with_rule("Jobs=ALL User=cat SetGPUMem=1G; Jobs=ALL GPUMem<5G SetPartition=picked")), "bd");
}

Test(job_rules, honest_limits_let_a_job_pass_and_cut_none_off)
{
    const char *jobs = CPU_JOBS "1,0,600,600,1\n2,0,100,600,2\n3,0,90,6000,1\n";
    const char *node = "NodeName=n1 CPUs=2";
    expect_text(timetable(replay_set(jobs, node, "backfill")), "0-600 600-700 700-790");
    const GpusimSchedule *honest =
        replay_set(jobs, text_of("%s; Jobs=ALL SetTimeLimit=runtime*1.5", node), "backfill");
    expect_text(timetable(honest), "0-600 600-700 0-90");
    cr_expect_eq(run_of(honest, "1").limit_s, 600);
    cr_expect_eq(run_of(honest, "3").limit_s, 180);
}

Test(job_rules, only_a_lowered_limit_cuts_off_a_job_that_overran)
{
    const char *jobs = CPU_JOBS "1,0,650,600,1\n2,0,650,,1\n";
    const char *site = temp_file("slurm.conf", "NodeName=n1 CPUs=2\nPartitionName=p Nodes=n1 DefaultTime=10");
    const char *const cases[][2] = {
        {"Jobs=ALL SetCPUs=1", "0-650 0-650"},
        {"Jobs=ALL Speed=50%", "0-1300 0-1300"},
        {"Jobs=ALL SetTimeLimit=50%", "0-300 0-300"},
        {"PartitionName=p DefaultTime=2", "0-650 0-120"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_text(timetable(replay_loaded(trace_from_text(jobs),
                                            cluster_from(LIST(site), LIST(cases[i][0]), NULL), "backfill")),
                    cases[i][1]);
}

Test(job_rules, a_dependent_job_waits_for_its_slowed_parent)
{
    const char *jobs = SBATCH_JOBS "1|0|100|600|sbatch\n2|0|50|600|sbatch -d afterok:1\n";
    expect_text(timetable(replay_set(jobs, ROOMY "Jobs=ALL JobId=1 Speed=25%", "backfill")), "0-400 400-450");
}

Test(job_rules, faster_gpus_shorten_the_jobs_that_land_on_them)
{
    const char *jobs = GPU_JOBS "1,0,100,100,1\n2,0,100,100,1\n3,200,100,100,2\n";
    const char *lines = "NodeName=n1 CPUs=8 Gres=gpu:v100:1,gpu:a100:1; GPUs=v100 Speed=4; GPUs=a100 Speed=2";
    expect_text(timetable(replay_set(jobs, lines, "backfill")), "0-25 0-50 200-250");
}

Test(job_rules, a_job_that_timed_out_is_not_known_to_finish_sooner)
{
    const char *jobs = "job_id,submit,runtime,time_limit,gpus,state\n1,0,600,600,1,TIMEOUT\n";
    expect_text(timetable(replay_set(jobs, ONE_A100 "GPUs=ALL Speed=2", "backfill")), "0-600");
}

Test(job_rules, nodes_come_and_go_with_their_partitions_and_maintenance)
{
    const char *jobs = GPU_JOBS "1,0,100,100,1\n2,0,100,100,1\n3,0,100,100,1\n";
    const char *site =
        "NodeName=a,z CPUs=8 Gres=gpu:1; PartitionName=p Nodes=z Default=YES; PartitionName=q Nodes=a;";
    const GpusimSchedule *more = replay_set(jobs, text_of("%s AddNodes=2 Like=z Speed=2", site), "backfill");
    expect_text(node_lists(more), "new1 new2 z");
    expect_text(timetable(more), "0-50 0-50 0-100");
    expect_text(
        node_lists(replay_set(jobs, text_of("%s AddNodes=1 Like=z; RemoveNodes=a,z", site), "backfill")),
        "new1 new1 new1");
    const char *maintenance = "ReservationName=m StartTime=50 Duration=1 Nodes=ALL Users=root Flags=MAINT";
    expect_text(
        timetable(replay_set(jobs, text_of("%s %s; AddNodes=2 Like=z", site, maintenance), "backfill")),
        "110-210 110-210 110-210");
}

Test(job_rules, load_moves_arrivals_with_their_other_times)
{
    const char *jobs = "job_id,submit,eligible,start,runtime,time_limit,cpus\n"
                       "1,1000,1000,1000,10,60,1\n2,1400,1430,1450,10,60,1\n";
    const GpusimSchedule *busier = replay_set(jobs, ROOMY "Load=200%", "backfill");
    expect_text(timetable(busier), "0-10 230-240");
    cr_expect_eq(run_of(busier, "2").recorded_start, 1250);
    expect_text(timetable(replay_set(jobs, ROOMY "Load=0.5", "backfill")), "0-10 830-840");
}

Test(job_rules, load_leaves_the_warm_up_alone)
{
    const char *path = temp_file("jobs.csv", "job_id,submit,start,runtime,time_limit,cpus\n"
                                             "1,0,0,1500,2000,1\n2,1400,1500,10,60,1\n");
    const GpusimTrace *trace =
        trace_from_file(path, &(GpusimTraceOptions){sizeof(GpusimTraceOptions), .from = "1000"});
    const GpusimSchedule *schedule =
        replay_loaded(trace, cluster_from(NULL, LIST("NodeName=n1 CPUs=2; Load=4"), NULL), "backfill");
    expect_text(timetable(schedule), "0-1500 1100-1110");
}

Test(job_rules, the_trace_itself_is_left_as_it_was)
{
    const GpusimTrace *trace = trace_from_text(GPU_JOBS "1,0,100,100,1\n");
    const GpusimCluster *slow = cluster_from(NULL, LIST(ONE_A100 "Jobs=ALL Speed=50%"), NULL);
    expect_text(timetable(replay_loaded(trace, slow, "backfill")), "0-200");
    expect_text(timetable(replay_loaded(trace, slow, "backfill")), "0-200");
    expect_text(timetable(replay_loaded(trace, cluster_from(NULL, LIST(ONE_A100), NULL), "backfill")),
                "0-100");
}

Test(job_rules, a_rule_that_selects_no_job_says_why)
{
    const char *const cases[][2] = {
        {"Jobs=ALL User=anne", "selects no job: none has User=anne; did you mean ann?"},
        {"Jobs=ALL User=ann GPUs=1", "none that passes the tests before it has GPUs=1"},
        {"Jobs=ALL GPUFraction<1", "the trace gives no job's GPUFraction"},
        {"Jobs=1%", "its share of 4 rounds to none"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(remarks_on(with_rule(text_of("%s SetCPUs=1", cases[i][0]))), cases[i][1]);
    assert_contains(remarks_on(with_rule("Jobs=ALL GPUs=4 SetGPUs=2")), "1 job with fewer GPUs or CPUs");
}

Test(job_rules, a_slip_is_refused_with_a_way_out)
{
    const char *const cases[][2] = {
        {"Jobs=ALL SetPartiton=gpu", "did you mean SetPartition?"},
        {"Jobs=ALL GPUMen<1G SetCPUs=1", "did you mean GPUMem?"},
        {"Job=ALL SetCPUs=1", "did you mean Jobs?"},
        {"Shards=n1 PerGPU=2", "did you mean Shard?"},
        {"Jobs=ALL SetPartition=lnog", "there is no partition lnog; did you mean long?"},
        {"Jobs=ALL SetQOS=vip", "there is no QOS vip"},
        {"Jobs=ALL SetGPUType=a10", "did you mean a100?"},
        {"Jobs=ALL User=ann", "changes nothing"},
        {"Jobs=30 SetCPUs=1", "expected ALL or a share such as 30%"},
        {"Jobs=ALL Speed=58", "expected a speed such as 80%"},
        {"Jobs=ALL Speed=90%,70%,50%", "a cautious, a typical and a hopeful one"},
        {"Jobs=ALL User>ann SetCPUs=1", "takes = or !="},
        {"Jobs=ALL SetCPUs<2", "takes = alone"},
        {"Jobs=ALL User=a, b SetCPUs=1", "no blanks in a list"},
        {"MIG=n1", "Layout is missing"},
        {"Shard=n5 PerGPU=2", "there is no node, GPU type or partition n5"},
        {"Shard=n1 PerGPU=2; MIG=n1 Layout=3g.40gb", "cannot have MIG too"},
        {"AddNodes=2", "Like is missing"},
        {"RemoveNodes=ALL", "no node would be left"},
        {"Load=120", "from 10% to 1000%"},
        {"Load=2 Load=3", "given twice"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(refusal_of(text_of(ROOMY "%s", cases[i][0])), cases[i][1]);
}

Test(job_rules, files_hold_the_same_lines)
{
    const char *jobs = GPU_JOBS "1,0,100,100,1\n2,0,100,100,1\n";
    const char *const files[] = {
        "NodeName=n1 CPUs=8 Gres=gpu:1\nAddNodes=1 Like=n1 # one more\nJobs=ALL GPUs<=1 Speed=2\n",
        "nodes: [{name: n1, cpus: 8, gpus: 1}]\nwhat_if:\n  - AddNodes=1 Like=n1\n  - Jobs=ALL GPUs<=1 "
        "Speed=2\n",
        "nodes: [{name: n1, cpus: 8, gpus: 1}]\nwhat_if: [{add_nodes: 1, like: n1}, {jobs: all, gpus: <=1, "
        "speed: 2}]\n",
        "nodes: [{name: n1, cpus: 8, gpus: 1}]\nwhat_if: [{like: n1, add_nodes: 1}, {gpus: 1, jobs: all, "
        "speed: 2}]\n",
        "NodeName=n1\u00A0CPUs=8\u00A0Gres=gpu:1\nAddNodes=1\u00A0Like=n1\nJobs=ALL\u00A0Speed=2\n",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(files); i++) {
        expect_text(timetable(replay(jobs, files[i], "backfill")), "0-50 0-50");
        g_autofree char *written = gpusim_cluster_to_yaml(cluster_from_text(files[i]));
        cr_expect_eq(cluster_info(cluster_from_text(written)).nodes, 2);
        expect_text(timetable(replay(jobs, written, "backfill")), "0-50 0-50");
    }
}
