/* gpusim explain --submit, on three questions from Slurm's mailing list. */
#include "tests/tools/shell.h"

/* As scontrol show partition prints it. Before Slurm 22.05 there is no line of TRES. */
static const char partition[] =
    "$ scontrol show partition gpus\n"
    "PartitionName=gpus\n"
    "   AllowGroups=ALL AllowAccounts=ALL AllowQos=ALL\n"
    "   AllocNodes=ALL Default=NO QoS=N/A\n"
    "   DefaultTime=01:00:00 DisableRootJobs=NO ExclusiveUser=NO GraceTime=0 Hidden=NO\n"
    "   MaxNodes=4 MaxTime=4-04:00:00 MinNodes=0 LLN=NO MaxCPUsPerNode=UNLIMITED\n"
    "   Nodes=tesla[01-05]\n"
    "   PriorityJobFactor=1 PriorityTier=1 RootOnly=NO ReqResv=NO OverSubscribe=YES:4\n"
    "   State=UP TotalCPUs=160 TotalNodes=5 SelectTypeParameters=NONE\n"
    "   DefMemPerCPU=8192 MaxMemPerNode=368640\n";

static const json_t *job_of(const char *options, gsize index)
{
    const json_t *document = outcome_json(run_shell(text_of("gpusim explain --format json %s", options)));
    return json_array_get(json_object_get(document, "jobs"), index);
}

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

Test(submit, oversubscribe_shares_no_gpus)
{
    temp_file("slurm.conf",
              "SelectType=select/cons_res\nSelectTypeParameters=CR_CPU_Memory\nGresTypes=gpu\n"
              "NodeName=node1 CPUs=4 RealMemory=5000 Gres=gpu:2\n"
              "PartitionName=compute Nodes=node1 OverSubscribe=YES Default=YES DefMemPerCPU=1000\n");
    temp_file("job.sh",
              "#!/bin/bash\n#SBATCH -N 1\n#SBATCH --oversubscribe\n#SBATCH --gres=gpu:2\nsleep 20\n");
    const char *options = "--cluster slurm.conf --submit job.sh --submit job.sh";
    cr_assert_str_eq(text_at(job_of(options, 0), "gpu_index"), "node1:0,1");
    cr_assert_eq(json_number_at(job_of(options, 0), "wait"), 0);
    cr_assert_gt(json_number_at(job_of(options, 1), "wait"), 3600);
    const char *page = run_shell(text_of("gpusim explain %s", options)).out;
    assert_contains(page, "it lacked 2 GPUs\n  Behind job 1");
    assert_contains(page, "OverSubscribe shares CPUs, and no GPUs");
    assert_contains(page, "--gres=shard:1");
    assert_contains(page, "The time of its start is a guess");
    const char *shard = "--submit 'sbatch --gres=shard:1 job.sh'";
    cr_assert(json_is_true(json_object_get(
        job_of(text_of("--cluster slurm.conf --set 'NodeName=node1 Gres=gpu:2,shard:8' %s %s", shard, shard),
               1),
        "starts_now")));
}

Test(submit, gres_counts_the_gpus_of_each_node)
{
    const char *cluster = "--set 'NodeName=n[1-4] CPUs=32 Gres=gpu:4'";
    const char *page =
        run_shell(text_of("gpusim explain %s --submit 'sbatch -N3 --gres=gpu:6'", cluster)).out;
    assert_contains(page, "rejected at submission: asks for 6 GPUs per node");
    assert_contains(page, "With --gpus=6 in place of --gres it starts now");
    assert_contains(page, "18 in all");
    assert_contains(page, "gres/gpu=6");
    const json_t *total = job_of(text_of("%s --submit '-N3 --gpus=6'", cluster), 0);
    cr_assert(json_number_at(total, "gpus") == 6 && json_number_at(total, "nodes") == 3);
}

Test(submit, a_pasted_partition_gives_the_defaults)
{
    const char *const totals[] = {"", "   TRES=cpu=160,mem=1900000M,node=5,billing=160,gres/gpu=20\n",
                                  "   TRES=cpu=160,mem=1900000M,node=5,gres/gpu=9,gres/gpu:v100=9\n"};
    for (gsize i = 0; i < G_N_ELEMENTS(totals); i++) {
        temp_file("paste", text_of("%s%s", partition, totals[i]));
        Outcome outcome =
            run_shell("gpusim explain --cluster paste --submit '--partition=gpus --gres=gpu:V100:3 -c3'");
        assert_contains(outcome.out, "CPUs      3\nMemory    24 GiB (24576 MiB), by DefMemPerCPU=8192\n"
                                     "GPUs      3, on tesla01:0,1,2\n"
                                     "Limit     1h 0m, by the partition's DefaultTime=01:00:00\n");
        assert_contains(outcome.out, "The nodes are guessed");
    }
    temp_file("paste", text_of("%s%s", partition, totals[1]));
    assert_contains(text_at(job_of("--cluster paste --submit --gres=gpu:5", 0), "reason"), "more than 4");
    assert_contains(text_at(job_of("--cluster paste --submit -c33", 0), "reason"), "more than 32");
}

Test(submit, a_script_is_only_read)
{
    temp_file("job.sh", "#!/bin/sh\n#SBATCH -J $(touch${IFS}ran) --comment=\"`touch ran`\"\ntouch ran\n");
    Outcome outcome =
        run_shell("chmod +x job.sh; gpusim explain --set 'NodeName=n1 CPUs=1' --submit job.sh "
                  "--submit 'sbatch --wrap=\"touch ran\"' --submit 'srun touch ran' --submit - <job.sh");
    cr_assert_eq(outcome.status, 0, "%s", outcome.err);
    cr_assert_not(g_file_test(temp_path("ran"), G_FILE_TEST_EXISTS));
}

Test(submit, names_can_be_hidden_in_every_format)
{
    temp_file("paste", partition);
    temp_file("fold.sh",
              "#!/bin/sh\n#SBATCH -p gpus -A biology --uid=ann -w tesla02 -t 1:00:00 --exclusive\n");
    for (const char *const *format = LIST("table", "json", "csv", "markdown"); *format != NULL; format++) {
        const char *shown =
            run_shell(text_of("gpusim explain --cluster paste --submit fold.sh --submit fold.sh --submit "
                              "'-p secret' --anonymize --format %s 2>&1",
                              *format))
                .out;
        assert_contains(shown, "rejected");
        for (const char *const *name = LIST("tesla", "biology", "fold", "secret", "ann,"); *name != NULL;
             name++)
            assert_lacks(shown, *name);
    }
}

Test(submit, a_mistake_in_the_command_names_the_way_out)
{
    assert_contains(run_shell("gpusim explain --submit -N2").err, "add --cluster");
    assert_contains(run_shell("gpusim explain --submit sbatch job.sh").err, "one pair of quotes");
    assert_contains(run_shell("gpusim explain --submit -N1 --set 'NodeName=n1 CPUs=1' --policy recorded").err,
                    "no recorded start");
}
