/* One set of jobs on a real Slurm, in every form in which it prints them. jobs.sacct has them all. */
#include "tests/support/replay.h"
#include "tests/traces/loaded.h"

static const char *recorded(const char *name)
{
    return source_path(text_of("tests/traces/formats/%s", name));
}

static const char *describe(const GpusimTrace *trace, const Job *job, gint64 shift_s)
{
    Totals held = request_held(trace_request(trace, job));
    return text_of("%s fate %d/%d at %" G_GINT64_FORMAT "+%" G_GINT64_FORMAT " for %" G_GINT64_FORMAT
                   " of %" G_GINT64_FORMAT ": %d nodes %d cpus %" G_GINT64_FORMAT " %s gpus on %s\n",
                   trace_text(trace, job->user), job->fate, job->failed, job->submit + shift_s,
                   job->start - job->submit, job->run_s, job->limit_s, held.nodes, held.cpus,
                   count_gpus(held.gpus), trace_text(trace, held.gpus[0].type),
                   trace_text(trace, job->node_list));
}

/* Each job that ended is as in the full dump. Returns how many there are. */
static int compare_ended(const GpusimTrace *trace, const GArray *jobs, const char *name)
{
    const GpusimTrace *full = trace_from_file(recorded("jobs.sacct"), NULL);
    int count = 0;
    for (const Job *job = (const Job *)jobs->data; jobs->len > 0 && job < (const Job *)jobs->data + jobs->len;
         job++) {
        if (!job_ended(job))
            continue;
        gboolean is_first_run = strcmp(job->id, "5") == 0 && job->run_s == 9;
        cr_assert_str_eq(describe(trace, job, contains(name, "other-zone") ? 5L * 3600 : 0),
                         describe(full, is_first_run ? job_at(full, 4) : job_called(full, job->id), 0),
                         "%s: job %s is %s", name, job->id, describe(trace, job, 0));
        count++;
    }
    return count;
}

Test(trace_formats, every_listing_that_holds_enough_gives_the_same_jobs)
{
    static const struct {
        const char *name;
        int ended; /* 12 with the first run of the requeued job */
    } listings[] = {
        {"sacct-all-fields.txt", 12},  {"sacct-comma.txt", 11},         {"sacct-comma-X.txt", 11},
        {"sacct-epoch.txt", 11},       {"sacct-fixed-widths.txt", 11},  {"sacct-noconvert.txt", 11},
        {"sacct-other-zone.txt", 11},  {"sacct-parsable.txt", 11},      {"sacct-parsable2.txt", 11},
        {"sacct-parsable2-D.txt", 12}, {"sacct-parsable2-X.txt", 11},   {"sacct-parsable2-X-D.txt", 12},
        {"sacct-units-G.txt", 11},     {"sacct.json.gz", 12},           {"jobcomp.txt", 12},
        {"scontrol-show-job.txt", 11}, {"scontrol-show-job-d.txt", 11}, {"scontrol-show-job-o.txt", 11},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(listings); i++) {
        const char *name = listings[i].name;
        const GpusimTrace *trace = trace_from_file(recorded(name), NULL);
        cr_assert_eq(compare_ended(trace, trace->jobs, name) + compare_ended(trace, trace->history, name),
                     listings[i].ended, "%s", name);
        cr_assert_eq(trace_info(trace).ended, listings[i].ended, "%s", name);
        cr_assert(trace_info(trace).has_dates, "%s", name);
    }
}

Test(trace_formats, raw_fields_and_a_dump_without_its_header_give_the_same_work)
{
    const GpusimTrace *traces[] = {
        trace_from_file(recorded("sacct-raw-fields.txt"), NULL),
        trace_with_columns(
            recorded("sacct-parsable2-n.txt"),
            "JobID,JobName,User,Account,Partition,QOS,Submit,Eligible,Start,End,Elapsed,Timelimit,State,"
            "ExitCode,NNodes,AllocCPUS,ReqMem,ReqTRES,AllocTRES,NodeList")};
    for (gsize i = 0; i < G_N_ELEMENTS(traces); i++) {
        GpusimTraceInfo info = trace_info(traces[i]);
        cr_assert(info.records == 16 && info.ended == 11);
        cr_assert_eq(info.gpu_seconds, 4 * 10 + 3 * 12 + 14 + 10 + 20);
    }
}

Test(trace_formats, the_others_are_refused_with_the_cause)
{
    static const char *const cases[][2] = {
        {"sacct-allocgres.txt", "AllocGRES has been removed"},
        {"sacct-brief.txt", "no Submit column"},
        {"sacct-default.txt", "no Submit column"},
        {"sacct-default-X.txt", "no Submit column"},
        {"sacct-default-p.txt", "no Submit column"},
        {"sacct-long.txt", "no Submit column"},
        {"sacct-long-P.txt", "no Submit column"},
        {"sacct-helpformat.txt", "no Submit column"},
        {"sacct-fixed.txt", "AllocTRES is truncated"},
        {"sacct-fixed-X.txt", "AllocTRES is truncated"},
        {"sacct-fixed-n.txt", "header is missing"},
        {"sacct-parsable2-n.txt", "header is missing"},
        {"sacct-relative.txt", "SLURM_TIME_FORMAT"},
        {"sacct-truncated.txt", "without -T"},
        {"squeue.txt", "what jobs ask for"},
        {"squeue-l.txt", "what jobs ask for"},
        {"squeue-start.txt", "what jobs ask for"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(refusal_of(recorded(cases[i][0]), NULL), cases[i][1]);
    assert_contains(refusal_of(recorded("sacct-default.txt"), NULL), "export with: sacct -a -X -D -P");
}

Test(trace_formats, waiting_tasks_and_parts_have_the_ids_that_sacct_prints)
{
    const char *const names[] = {"sacct.json.gz", "scontrol-show-job.txt", "squeue-all.txt"};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        const GpusimTrace *trace = trace_from_file(recorded(names[i]), NULL);
        const Job *tasks = job_called(trace, "15_9");
        cr_assert_eq(trace_request(trace, tasks)->array_throttle, 2, "%s", names[i]);
        cr_assert_eq(held_by(trace, "14").gpus[0].count, 8, "%s", names[i]);
    }
}

/* squeue --start, in the same recording, gives job 14 this start: when job 13 reaches its limit. */
Test(trace_formats, a_pending_job_starts_when_slurm_itself_expected)
{
    const char *const names[] = {"squeue-0090.txt", "squeue-end.txt", "squeue-all.txt",
                                 "scontrol-show-job.txt"};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        const GpusimTrace *trace = trace_from_file(recorded(names[i]), NULL);
        const GpusimCluster *cluster =
            cluster_from(LIST(source_path("tests/config/formats/slurm.conf")), NULL, trace);
        const GpusimSchedule *schedule = replay_loaded(trace, cluster, "slurm:release=22.05");
        cr_assert_eq(run_of(schedule, "14").start, 1798197065 + 60L * 3600, "%s", names[i]);
        cr_assert_str_eq(run_of(schedule, "17").state, "never_started", "%s", names[i]);
    }
}
