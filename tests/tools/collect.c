/* gpusim collect, against commands that play back a real Slurm's output. */
#include "tests/engine/timetable.h"
#include "tests/tools/shell.h"

#include <errno.h>
#include <unistd.h>

#define COLLECT "gpusim collect site --from 2025-03-01 --to 2025-03-04 "
#define SITE " --trace site --cluster site "
#define RECORDED_SITE " --trace $RECORDED/jobs.sacct --cluster $RECORDED "

/* Runs a command line on a login node. The stand-ins list their calls in the file "calls". */
static Outcome on_site(const char *line)
{
    const char *bin = keep(g_path_get_dirname(temp_file("bin/.keep", "")), g_free);
    for (const char *const *name = LIST("sacct", "sacctmgr", "scontrol", "sshare"); *name != NULL; name++)
        cr_assert(symlink(source_path("tests/tools/stand-in"), text_of("%s/%s", bin, *name)) == 0 ||
                  errno == EEXIST);
    return run_shell(text_of("export PATH='%s':$PATH OWN=$PWD RECORDED='%s'; %s", bin,
                             source_path("tests/config/formats"), line));
}

static Outcome done_on_site(const char *line)
{
    Outcome outcome = on_site(line);
    cr_assert_eq(outcome.status, 0, "%s: %s", line, outcome.err);
    return outcome;
}

static void expect_refusal(const char *line, const char *cause)
{
    Outcome outcome = on_site(line);
    cr_expect_eq(outcome.status, 2, "%s", line);
    assert_contains(outcome.err, cause);
}

/* The periods that sacct was asked for, a line each. */
static const char *periods(void)
{
    return run_shell("sed -n 's/^sacct .* -S \\([^ ]*\\) -E \\([^ ]*\\).*/\\1 \\2/p' calls").out;
}

Test(collect, folder_replays_as_the_sites_own_files_do)
{
    assert_contains(done_on_site(COLLECT).out, "18 job records and 5 nodes with 17 GPUs");
    expect_text(file_text(temp_path("site/jobs.sacct")),
                file_text(source_path("tests/config/formats/jobs.sacct")));
    expect_text(done_on_site("gpusim --jobs -" SITE).out,
                done_on_site("gpusim --jobs - --policy slurm:release=22.05" RECORDED_SITE).out);
    expect_text(
        run_shell("LC_ALL=C ls site | xargs").out,
        "assoc.txt caveats.txt collect.ini config.txt events.txt hardware.txt jobs.sacct licenses.txt "
        "nodes.txt partitions.txt past-reservations.txt qos.txt reservations.txt sshare.txt\n");
}

Test(collect, a_new_slurm_conf_takes_the_place_of_the_running_configuration)
{
    done_on_site(COLLECT
                 "&& (sed /PartitionName=cpu/d $RECORDED/slurm.conf; echo PriorityWeightAge=7) >new.conf");
    expect_text(done_on_site("gpusim compare" SITE "--against new.conf --replicates 1 | grep ^Differs").out,
                "Differs   PriorityWeightAge=7 (was PriorityWeightAge=1000)\nDiffers   PartitionName=cpu "
                "(removed)\n");
}

Test(collect, asks_a_day_at_a_time_in_utc_whatever_the_users_settings)
{
    done_on_site("export TZ=EST5 SLURM_TIME_FORMAT=relative SACCT_FORMAT=JobID; gpusim collect site "
                 "--from 2025-03-02 --to 2025-03-03T07:00 --timezone +01:00 --history 1");
    expect_text(periods(),
                "2025-02-28T23:00:00 2025-03-01T23:00:00\n2025-03-01T23:00:00 2025-03-02T23:00:00\n"
                "2025-03-02T23:00:00 2025-03-03T06:00:00\n");
    expect_text(run_shell("grep -v ' TZ=UTC format=%s$' calls").out, "");
    assert_contains(file_text(temp_path("calls")), "start=2025-03-01T23:00:00 end=2025-03-03T06:00:00");
}

Test(collect, asks_only_for_fields_that_sacct_has)
{
    Outcome outcome =
        done_on_site("sed s/SubmitLine// $RECORDED/sacct-helpformat.txt >sacct-helpformat.txt; " COLLECT);
    assert_lacks(file_text(temp_path("calls")), "SubmitLine");
    assert_contains(file_text(temp_path("calls")), "Constraints");
    assert_contains(outcome.err, "has no field SubmitLine, so dependencies");
}

Test(collect, fetches_steps_only_where_they_tell_the_use_of_gpus)
{
    done_on_site(COLLECT);
    assert_contains(file_text(temp_path("calls")), "sacct -a -X ");
    done_on_site("rm -r site calls; export EDIT='/^AccountingStorageTRES/s,$,\\,gres/gpuutil,'; " COLLECT);
    assert_lacks(file_text(temp_path("calls")), " -X ");
    assert_contains(file_text(temp_path("calls")), "TRESUsageInAve");
    done_on_site("rm -r site calls; export EDIT='/^AccountingStorageTRES/s,$,\\,gres/gpuutil,'; " COLLECT
                 "--no-steps");
    assert_contains(file_text(temp_path("calls")), "sacct -a -X ");
    assert_lacks(file_text(temp_path("calls")), "TRESUsageInAve");
}

Test(collect, goes_on_without_what_is_refused_and_every_replay_says_the_cost)
{
    static const char *const cases[][2] = {
        {"sacctmgr*", "their limits and priorities are missing"},
        {"sshare*", "equal shares"},
        {"*show?config", "the scheduler are not the site's"},
        {"*show?node", "guessed from the jobs"},
        {"*show?partition", "time limits, defaults and priorities are missing"},
        {"sacctmgr*reservation*", "maintenance windows that have ended are missing"},
        {"*event=cluster*", "the nodes are those of the day of collection"},
        {"scontrol*", "guessed from the jobs"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        Outcome outcome = done_on_site(text_of("rm -rf site; export REFUSE='%s'; " COLLECT "%s", cases[i][0],
                                               i % 2 ? "--anonymize" : ""));
        assert_contains(outcome.err, "permission denied");
        assert_contains(outcome.err, cases[i][1]);
        assert_contains(done_on_site("gpusim" SITE).err, cases[i][1]);
        assert_lacks(run_shell("cat site/*").out, "dbhost");
    }
}

Test(collect, warns_where_slurm_hides_jobs_or_their_gpus_in_silence)
{
    const char *const cases[][2] = {
        {"/^PrivateData/s/none/jobs,usage/", "PrivateData hides jobs"},
        {"/^AccountingStorageTRES/s/,gres.*//", "lacks gres/gpu"},
        {text_of("/sbatch/s/|\\(alice\\|bob\\|carol\\)|/|%s|/", g_get_user_name()), "those of the user who"},
    };
    const char *usual = done_on_site(COLLECT).err;
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_lacks(usual, cases[i][1]);
        assert_contains(done_on_site(text_of("rm -r site; export EDIT='%s'; " COLLECT, cases[i][0])).err,
                        cases[i][1]);
    }
}

Test(collect, write_that_fails_is_an_error_and_leaves_nothing_half_written)
{
    expect_refusal("trap '' XFSZ; ulimit -f 4; " COLLECT, "File too large");
    expect_refusal("gpusim --trace site", "unfinished");
    done_on_site(COLLECT "&& mv site resumed; " COLLECT "&& diff -r site resumed");
    expect_refusal(COLLECT "--print >/dev/full", "No space left on device");
}

Test(collect, resumes_after_a_kill_and_is_not_replayed_before)
{
    cr_expect_neq(on_site("export INTERRUPT='*-S?2025-03-03*'; " COLLECT).status, 0);
    expect_refusal("gpusim --trace site", "unfinished");
    expect_refusal("gpusim inspect --cluster site", "unfinished");
    expect_refusal(COLLECT "--anonymize", "was collected with --from 2025-03-01 --to 2025-03-04;");

    done_on_site("rm calls; " COLLECT);
    expect_text(periods(), "2025-03-03T00:00:00 2025-03-04T00:00:00\n");
    assert_lacks(file_text(temp_path("calls")), "scontrol");
    done_on_site("mv site resumed; " COLLECT "&& diff -r site resumed");
    assert_contains(done_on_site("rm calls; " COLLECT).err, "finished before");
    expect_text(periods(), "");
}

Test(collect, halves_a_piece_that_fails_even_with_status_0)
{
    done_on_site("export STATUS=0 REFUSE='*-S?2025-03-03T00*-E?2025-03-04*'; " COLLECT);
    assert_contains(periods(),
                    "2025-03-03T00:00:00 2025-03-03T12:00:00\n2025-03-03T12:00:00 2025-03-04T00:00:00\n");
    expect_refusal("rm -r site; export REFUSE='*-S?2025-03-02*'; " COLLECT,
                   "jobs from 2025-03-02T00:00:00Z on");
}

Test(collect, job_of_several_pieces_is_there_once_in_its_last_state_with_all_its_steps)
{
#define HEADER "JobID|Submit|Elapsed|State\n"
    temp_file("2025-03-01",
              HEADER "1|100|10|RUNNING\n1.0|100|5|COMPLETED\n1.1|105|5|RUNNING\n2|100|9|REQUEUED\n");
    temp_file("2025-03-02", HEADER "1|100|20|RUNNING\n1.1|105|15|COMPLETED\n2|109|9|COMPLETED\n");
    temp_file("2025-03-03", HEADER "1|100|30|COMPLETED\n1.2|120|10|COMPLETED\n");
    done_on_site(COLLECT);
    expect_text(file_text(temp_path("site/jobs.sacct")), HEADER
                "2|100|9|REQUEUED\n2|109|9|COMPLETED\n"
                "1|100|30|COMPLETED\n1.0|100|5|COMPLETED\n1.1|105|15|COMPLETED\n1.2|120|10|COMPLETED\n");
}

Test(collect, replay_begins_with_the_period)
{
    temp_file("jobs.sacct",
              "JobID|Submit|Start|Elapsed|State|SubmitLine\n"
              "1|2025-02-28T23:00:00|2025-02-28T23:00:00|03:00:00|COMPLETED|sbatch --wrap a\nb | c\n"
              "2|2025-03-01T01:00:00|2025-03-01T01:00:00|01:00:00|COMPLETED|sbatch job.sh\n");
    done_on_site(COLLECT);
    json_t *summary = outcome_json(on_site("gpusim --format json" SITE));
    cr_expect_eq(json_number_at(summary, "jobs.read"), 2);
    cr_expect_eq(json_number_at(summary, "jobs.measured"), 1);
}

Test(collect, print_runs_nothing_and_its_script_does_the_same)
{
    done_on_site("gpusim collect \"it's; here\" --from 2025-03-01 --to 2025-03-04 --print >script");
    expect_text(run_shell("ls").out, "bin\nscript\n");
    done_on_site("sh script && " COLLECT);
    expect_text(run_shell("cat it*/calls").out, run_shell("cat calls").out);
    expect_text(done_on_site("gpusim --jobs - --trace it* --cluster it*").out,
                done_on_site("gpusim --jobs -" SITE).out);
}

#define SCRIPT COLLECT "--print >script && sh script"

Test(collect, only_the_owner_can_read_the_files_whatever_was_there)
{
    static const char *const lines[] = {
        COLLECT,
        SCRIPT,
        "mkdir -m 755 site; " COLLECT,
        "mkdir -m 755 site; " COLLECT "--anonymize",
        "mkdir -m 755 site; touch site/jobs.sacct site/qos.txt; " SCRIPT " && rm site/calls",
        "(export INTERRUPT='*-S?2025-03-03*'; " COLLECT "); chmod -R go+rX site; " COLLECT,
    };
    for (gsize i = 0; i < G_N_ELEMENTS(lines); i++) {
        done_on_site(text_of("rm -rf site; umask 022; %s", lines[i]));
        assert_contains(run_shell("ls site").out, "jobs.");
        cr_expect_str_empty(run_shell("find site -type f -perm /077").out, "%s", lines[i]);
    }
}

Test(collect, script_fails_if_any_call_does_and_leaves_no_jobs)
{
    static const char *const calls[] = {"*show?config", "*show?qos*", "sshare*", "*-S?2025-03-01*",
                                        "*-S?2025-03-03*"};
    for (gsize i = 0; i < G_N_ELEMENTS(calls); i++)
        for (int status = 0; status <= 1; status++) {
            Outcome outcome =
                on_site(text_of("rm -rf site; export STATUS=%d REFUSE='%s'; " SCRIPT, status, calls[i]));
            cr_expect_eq(outcome.status, 1, "%s, exiting with %d", calls[i], status);
            assert_contains(outcome.err, "permission denied");
            assert_lacks(run_shell("ls -A site").out, "jobs.sacct");
        }
}

/* Names of people in every place where a site may have one. */
#define NAMED                                                                                         \
    "export EDIT='s/gpu0/curie0/g; s/gpu\\[/curie[/g; s/ampere/curielab/g; s/long/curieq/g; "         \
    "s/course/alice_7/; s/Name=cpu$/Name=curiep/; s/Partitions=cpu/Partitions=curiep/; "              \
    "s/|cpu\\([|,]\\)/|curiep\\1/; s/-p cpu/-p curiep/; s/Users=(null)/Users=-bob/; "                 \
    "s,^\\(Prolog\\|Epilog\\) .*,\\1 = /home/curie/x,; s/^Licenses .*/Licenses = curiesoft@host:2/; " \
    "s/^AccountingStorageTRES.*/&,license\\/curiesoft@host/; s/-J failed/& -L curiesoft@host:2 -x "   \
    "curie01/'; "

Test(collect, anonymized_folder_has_no_name_and_replays_the_same)
{
    done_on_site(NAMED COLLECT "&& mv site plain && " COLLECT "--anonymize");
    expect_text(run_shell("LC_ALL=C ls -A site | xargs").out,
                "caveats.txt cluster.yaml collect.ini jobs.csv\n");
    const char *plain = run_shell("cat plain/*").out;
    const char *hidden = run_shell("cat site/*").out;
    for (const char *const *name =
             LIST("alice", "bob", "carol", "physics", "science", "teaching", "curie0", "curielab", "curieq",
                  "curiep", "curiesoft", "/home", "requeued", "job.sh", "lab", "head");
         *name != NULL; name++) {
        assert_contains(plain, *name);
        assert_lacks(hidden, *name);
    }
    assert_lacks(hidden, "curie");
    assert_contains(hidden, "{name: gpu, ");
    const char *figures = "--jobs - | grep -o ',1[0-9]\\{9\\},[0-9,]*'"; /* from submit to gpus */
    expect_text(done_on_site(text_of("gpusim" SITE "%s", figures)).out,
                done_on_site(text_of("gpusim --trace plain --cluster plain %s", figures)).out);
}

#define STORES_SCRIPTS "/^AccountingStoreFlags/s/=.*/= job_script/; "
#define TITLE(id)          \
    "Batch Script for " id \
    "\n--------------------------------------------------------------------------------\n"

/* Four jobs of an hour on one GPU each, for a site whose requests are all in their scripts. */
static void write_jobs_and_scripts(void)
{
#define ROW(id, options)                                                                  \
    id "|1740790800|alice|physics|gpu|1740790800|01:00:00|02:00:00|COMPLETED|cpu=1,gres/" \
       "gpu:a100=1,gres/gpu=1,node=1|sbatch " options "job.sh\n"
    temp_file("jobs.sacct",
              "JobID|Submit|User|Account|Partition|Start|Elapsed|Timelimit|State|ReqTRES|SubmitLine\n" ROW(
                  "1_0", "") ROW("1_1", "") ROW("2", "--mem-per-cpu=2G -w gpu01 ") ROW("3", "") ROW("4", ""));
    temp_file(
        "batch-scripts.txt",
        TITLE("1_0") "NONE\n\n" TITLE(
            "1_1") "#!/bin/sh\n# zznote\n#SBATCH -J 'my run' --array=0-1%1 # two at most\n\n"
                   "#SBATCH --exclude=gpu01\nexport TOKEN=zzsecret\n#SBATCH --hold zzlate\nrun "
                   "zzprogram" TITLE("2") "#!/bin/sh\n#SBATCH --mem 9G -w gpu02\n#SBATCH -d afterok:1" TITLE(
                       "3") "#!/bin/sh\nrun zzprogram\n");
}

Test(collect, sbatch_lines_act_as_options_and_nothing_else_of_a_script_is_kept)
{
    write_jobs_and_scripts();
    Outcome outcome = done_on_site("export EDIT='" STORES_SCRIPTS "'; " COLLECT);
    assert_contains(outcome.err, "The scripts of 1 of 4 batch jobs could not be collected");
    assert_contains(file_text(temp_path("calls")), "sacct -a -B -j 1,2,3,4 ");
    expect_text(file_text(temp_path("site/scripts.txt")),
                "1\n1 #SBATCH -J 'my run' --array=0-1%1 # two at most\n1 #SBATCH --exclude=gpu01\n"
                "2\n2 #SBATCH --mem 9G -w gpu02\n2 #SBATCH -d afterok:1\n3\n");
    assert_lacks(run_shell("cat site/*").out, "zz");
    /* The tasks run in turn and off gpu01. Job 2 follows them, and its command line overrides its script. */
    expect_text(
        done_on_site("gpusim --policy backfill --jobs -" SITE "| cut -d, -f1,11,19 | sed -n 2,4p").out,
        "1_0,1740790800,gpu02\n1_1,1740794400,gpu02\n2,1740798000,gpu01\n");
    expect_text(done_on_site("gpusim --policy backfill --jobs -" SITE "| cut -d, -f1,17 | sed -n 4p").out,
                "2,2048\n");

    done_on_site("rm -r site calls; export EDIT='" STORES_SCRIPTS "'; " COLLECT "--no-scripts");
    assert_lacks(file_text(temp_path("calls")), " -B ");
}

#define WITHOUT_DECAY "/^PriorityDecayHalfLife/s/=.*/= 00:00:00/; "
#define COLLECT_NOW "gpusim collect site --from $from --to $((from + 3600)) "

/* The period begins at $from, 30 hours ago. Since then alice has run for 1,000 s at a billing of 10. */
#define RECENT_USAGE                                                                           \
    "from=$(($(date +%s) - 108000)); "                                                         \
    "printf '%s\\n' 'JobID|Submit|User|Account|Partition|Start|Elapsed|State' "                \
    "\"1|$from|alice|physics|gpu|$from|00:16:40|COMPLETED\" >jobs.sacct; "                     \
    "printf '%s\\n' 'JobID|Submit|Account|User|Partition|QOS|Start|End|AllocTRES' "            \
    "\"1|$from|physics|alice|gpu|normal|$from|$((from + 1000))|billing=10,cpu=6\" >runs.txt; " \
    "printf '%s\\n' 'Account|User|Partition|RawUsage|GrpTRESRaw' 'root|||17000|cpu=170' "      \
    "' physics|||17000|cpu=170' '  physics|alice||17000|cpu=170' >counters.txt; "

Test(collect, usage_at_the_start_is_todays_less_that_of_the_jobs_since)
{
    done_on_site(RECENT_USAGE "export EDIT='" WITHOUT_DECAY "'; " COLLECT_NOW "--anonymize");
    assert_contains(file_text(temp_path("site/cluster.yaml")), "RawUsage: 7000");
    assert_lacks(file_text(temp_path("site/caveats.txt")), "--history");

    static const char *const cases[][3] = {
        {"00:00:00", "--no-usage", "the days since it was last reset"},
        {"05:00:00", "", "--history 1 "},
        {"14-00:00:00", "--no-usage", "--history 42 "},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        Outcome outcome = done_on_site(text_of(
            "rm -r site calls; %s export EDIT='/^PriorityDecayHalfLife/s/=.*/= %s/'; " COLLECT_NOW "%s",
            RECENT_USAGE, cases[i][0], cases[i][1]));
        assert_contains(outcome.err, cases[i][2]);
        assert_lacks(file_text(temp_path("calls")), "RawUsage");
    }
}

/* gpu01 is reserved until 03:00 on the first day. gpu02 came at 04:00, when zzold01 went. */
static void write_past(void)
{
    temp_file("past-reservations.txt", "Cluster|Name|NodeName|Flags|TRES|TimeStart|TimeEnd\n"
                                       "lab|zzupgrade|gpu01|MAINT,SPEC_NODES||1740790000|1740794400\n"
                                       "lab|zzupgrade|gpu01|MAINT,SPEC_NODES||1740794400|1740798000\n"
                                       "zzother|zzforeign|gpu01|MAINT||1740790000|1741000000\n");
    temp_file("hardware.txt", "Cluster|TimeStart|TimeEnd|TRES|ClusterNodes\n"
                              "lab|1740000000|1740801600|cpu=64,mem=200G,gres/gpu=8|gpu01,mig01,zzold01\n"
                              "lab|1740801600|1740900000|cpu=64,mem=200G,gres/gpu=8|gpu[01-02],mig01\n"
                              "lab|1740900000|Unknown|cpu=64,mem=200G,gres/gpu=9|gpu[01-02],mig01\n");
    temp_file("licenses.txt", "LicenseName=zzsoft@zzserver Total=3 Used=0 Free=3 Reserved=0 Remote=yes\n");
}

Test(collect, past_reservations_and_hardware_act_at_their_dates_also_under_other_names)
{
    write_past();
    write_jobs_and_scripts();
    const char *starts = "gpusim --policy backfill --jobs -" SITE "| cut -d, -f1,11 | xargs";
    for (const char *const *option = LIST("", "--anonymize"); *option != NULL; option++) {
        done_on_site(text_of("rm -rf site; export EDIT='" STORES_SCRIPTS "'; " COLLECT "%s", *option));
        Outcome outcome = done_on_site(starts);
        expect_text(outcome.out,
                    "job_id,start 1_0,1740801600 1_1,1740805200 2,1740808800 3,1740798000 4,1740798000\n");
        assert_contains(outcome.err, "the same nodes had 64 CPUs and 8 GPUs, and then 64 and 9");
    }
    assert_contains(file_text(temp_path("site/cluster.yaml")), "Past: ");
    assert_lacks(run_shell("cat site/*").out, "zz");
}

Test(collect, script_makes_the_same_calls_and_files_whatever_the_site_has)
{
    static const char *const sites[] = {
        STORES_SCRIPTS WITHOUT_DECAY "/^SLURM_VERSION/s/=.*/= 25.11.7/; /^TopologyPlugin/s,none,tree,; "
                                     "/^AccountingStorageTRES/s,$,\\,gres/gpuutil,",
        "/^SLURM_VERSION/s/=.*/= 20.02.7/; /^PriorityDecayHalfLife/s/=.*/= 05:00:00/; s/SubmitLine/ReqGRES/",
    };
    static const char *const expected[] = {"topoconf", "ReqGRES"};
    write_past();
    write_jobs_and_scripts();
    for (gsize i = 0; i < G_N_ELEMENTS(sites); i++) {
        done_on_site(text_of("rm -rf site scripted calls; mv jobs.sacct kept; %s mv kept jobs.sacct; "
                             "export EDIT='%s'; " COLLECT_NOW
                             "--print >script && sh script && mv site scripted && " COLLECT_NOW,
                             RECENT_USAGE, sites[i]));
        assert_contains(file_text(temp_path("calls")), expected[i]);
        expect_text(run_shell("sed 's/ -E [^ ]*//' scripted/calls").out,
                    run_shell("sed 's/ -E [^ ]*//' calls").out);
        /* The script repeats a job in each piece, and runs at another moment. */
        expect_text(run_shell("rm site/caveats.txt; for file in $(cd site; find . -type f -size +0); do "
                              "for made in site scripted; do grep -v '^Usage as of' $made/$file | sort -u "
                              ">$made.text; done; "
                              "cmp -s site.text scripted.text || echo $file; done")
                        .out,
                    "");
        cr_expect_str_empty(run_shell("find site scripted -type f -perm /077").out);
    }
}

Test(collect, asks_for_what_the_sites_release_has)
{
    done_on_site(COLLECT);
    const char *calls = file_text(temp_path("calls"));
    assert_contains(calls, "MaxJobsAccruePA,MinPrioThreshold,LimitFactor ");
    assert_lacks(calls, "topo");
    assert_lacks(calls, "SegmentSize");
    done_on_site(
        "rm -r site calls; export EDIT='/^SLURM_VERSION/s/=.*/= 20.11.9/; s/WorkDir/SegmentSize/'; " COLLECT);
    assert_contains(file_text(temp_path("calls")), "MinPrioThreshold ");
    assert_lacks(file_text(temp_path("calls")), "LimitFactor");
    assert_contains(file_text(temp_path("calls")), ",SegmentSize,");
}

Test(collect, gives_up_a_call_that_hangs)
{
    assert_contains(done_on_site("export HANG='sshare*'; " COLLECT "--timeout 1").err,
                    "sshare did not finish in 1 s");
    Outcome outcome = on_site("rm -r site; export HANG='sshare*'; " COLLECT "--timeout 1 --print | sh");
    cr_expect_eq(outcome.status, 1);
    assert_contains(outcome.err, "sshare failed or ran out of time");
}

Test(collect, refuses_with_the_cause)
{
    expect_refusal("gpusim collect", "name the folder");
    expect_refusal("gpusim collect site --from yesterday", "--from: cannot read");
    expect_refusal("gpusim collect site --from now --to now-2days", "earlier than --to");
    expect_refusal("gpusim collect site --from 2025", "ten years");
    expect_refusal("PATH=/nowhere; " COLLECT, "login node");
    expect_refusal("mkdir site; touch site/notes; " COLLECT, "holds other files");
    expect_refusal("rm -r site; export EDIT=/sbatch/d; " COLLECT, "no jobs in that period");
    expect_refusal("rm -r site; " COLLECT "; sed -i s/version=2/version=3/ site/collect.ini; gpusim" SITE,
                   "needs a newer gpusim");
    expect_refusal(COLLECT, "not written by this version");
}
