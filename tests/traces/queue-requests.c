/* What the jobs of a queue ask for, in each way that squeue and scontrol show it. */
#include "base/quantity.h"
#include "tests/support/replay.h"
#include "tests/traces/loaded.h"

#define THREE_NODES "NodeName=n[1-3] CPUs=32 RealMemory=256000 Gres=gpu:4\n"

/* A row as squeue -O prints it, with each cell in this format. */
static const char *row_of(const char *column, const char *const *cells)
{
    GString *row = g_string_new(NULL);
    for (; *cells != NULL; cells++)
        g_string_append(row, text_of(column, *cells));
    return keep(g_string_free(g_string_append_c(row, '\n'), FALSE), g_free);
}

static const char *named(const char *column, const char *name, const char *gres)
{
    return text_of("%s%s",
                   row_of(column, LIST("JOBID", "STATE", "NAME", "TRES_PER_NODE", "NODELIST", "REASON")),
                   row_of(column, LIST("1", "PENDING", name, gres, "", "Resources")));
}

Test(queue_requests, cells_of_fixed_width_may_touch_have_blanks_or_be_empty)
{
    const char *const names[] = {"a_name_that_is_too_long", "two words that are too long", "two words"};
    const char *const columns[] = {"%-20.20s", "%20.20s"};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        for (gsize j = 0; j < G_N_ELEMENTS(columns); j++) {
            const GpusimTrace *trace = trace_from_text(named(columns[j], names[i], "gres/gpu:4"));
            cr_expect_eq(count_gpus(held_by(trace, "1").gpus), 4, "%s in %s", names[i], columns[j]);
            cr_expect(g_str_has_prefix(names[i], trace_text(trace, job_at(trace, 0)->name)));
        }
}

Test(queue_requests, a_pasted_listing_may_have_no_break_spaces_but_no_row_of_totals)
{
    const char *listing = named("%-20.20s", "two words", "gres/gpu:4");
    g_auto(GStrv) words = g_strsplit(listing, " ", -1);
    g_autofree char *pasted = g_strjoinv("\xC2\xA0", words);
    cr_expect_eq(count_gpus(held_by(trace_from_text(pasted), "1").gpus), 4);
    assert_contains(trace_refusal("JOBID|ST|CPUS\n1|R|4\nTotal||4\n"), ":3: ST: cannot read");
}

Test(queue_requests, gres_that_are_cut_short_are_refused_after_a_name_that_touches_them)
{
    assert_contains(trace_refusal(named("%-20.20s", "a_name_that_is_too_long", "gres/gpu:a100_1g.10gb:2")),
                    "TRES_PER_NODE fills its column");
    assert_contains(trace_refusal(named("%20.20s", "a", "gres/gpu:a100_1g.10gb:2")),
                    "TRES_PER_NODE fills its column");
}

static GpusimRun pending(const char *headings, const char *values)
{
    return run_of(
        replay(text_of("JOBID|ST|TIME_LIMIT|%s\n1|PD|1:00:00|%s\n", headings, values), THREE_NODES, "slurm"),
        "1");
}

Test(queue_requests, amounts_for_each_task_socket_or_gpu_are_multiplied)
{
    cr_expect_eq(pending("CPUS|TRES_PER_TASK", "12|cpu=4,gres/gpu=1").gpus, 3);
    cr_expect_eq(pending("CPUS|TASKS|TRES_PER_TASK", "4|3|gres:gpu:1").gpus, 3);
    cr_expect_eq(pending("NODES|CPUS|NTASKS_PER_NODE|TRES_PER_TASK", "2|4|2|gpu:2").gpus, 8);
    cr_expect_eq(pending("CPUS|SOCKETS_PER_NODE|TRES_PER_SOCKET", "2|2|gres/gpu:2").gpus, 4);
    cr_expect_eq(pending("CPUS|CPUS_PER_TRES|TRES_PER_NODE", "1|gres:gpu:6|gres:gpu:3").cpus, 18);
    cr_expect_eq(pending("MIN_MEMORY|MEM_PER_TRES|TRES_PER_NODE", "0|gres/gpu:1000|gres/gpu:3").mem_mb, 3000);
    cr_expect_eq(pending("MIN_MEMORY|TRES_ALLOC", "0|cpu=1,mem=8G,node=1,gres/gpu=2").mem_mb, 8192);
    cr_expect_eq(pending("MIN_MEMORY|CPUS", "0|1").mem_mb, 256000);
}

Test(queue_requests, a_pending_job_gets_more_nodes_than_listed_only_if_it_may)
{
    cr_expect_eq(pending("NODES|CPUS|TRES_PER_JOB", "1|8|gres/gpu:8").nodes, 2);
    cr_expect_eq(pending("NODES|CPUS", "2|80").nodes, 3);
    cr_expect_eq(pending("NODES|CPUS", "2|8").nodes, 2);
    cr_expect_str_eq(pending("NODES|MAX_NODES|CPUS", "2|2|80").state, "rejected");

    const char *job =
        "JobId=1 JobState=PENDING SubmitTime=2025-03-01T08:00:00 NumCPUs=4 NumTasks=4 NumNodes=";
    cr_expect_eq(first_request(text_of("%s1-1\n", job))->nodes_max, 1);
    cr_expect_eq(first_request(text_of("%s2-3\n", job))->nodes_max, 3);
    cr_expect_eq(first_request(text_of("%s2\n", job))->nodes_max, MAX_COUNT);
}

Test(queue_requests, a_running_jobs_end_follows_from_whichever_times_are_shown)
{
    static const char *const shown[][2] = {
        {"START_TIME|TIME_LIMIT", "2025-03-01T08:00:00|3:00:00"},
        {"START_TIME|END_TIME", "2025-03-01T08:00:00|2025-03-01T11:00:00"},
        {"TIME_LEFT|TIME_LIMIT", "2:00:00|3:00:00"},
        {"START_TIME|TIME_LEFT", "2025-03-01T08:00:00|2:00:00"},
    };
    const gint64 eleven = 1740826800;
    GpusimTraceOptions options = {.size = sizeof options, .from = "2025-03-01T09:00"};
    for (gsize i = 0; i < G_N_ELEMENTS(shown); i++) {
        const char *text = text_of("JOBID|ST|TRES_PER_NODE|%s\n1|R|gpu:1|%s\n", shown[i][0], shown[i][1]);
        const Job *job = job_at(trace_from_file(temp_file("queue", text), &options), 0);
        cr_expect(job->fate == FATE_RUNNING && ABS(job->start + job->limit_s - eleven) <= 1, "%s",
                  shown[i][0]);
    }
}

/* The same two jobs as Slurm 22.05 and 23.02 write them. */
static const char *const as_json[] = {
    "{\"jobs\": [{\"job_id\": 9, \"array_job_id\": 7, \"array_task_id\": null, \"array_task_string\": "
    "\"2-3%1\","
    "\"job_state\": \"PENDING\", \"submit_time\": 1740816000, \"start_time\": 0, \"time_limit\": 60, "
    "\"cpus\": 2,"
    "\"user_name\": \"\", \"user_id\": 2001, \"nice\": -5, \"shared\": \"none\", \"memory_per_node\": null,"
    "\"memory_per_cpu\": 1000, \"node_count\": 2, \"max_nodes\": 0, \"tres_per_node\": \"gres:gpu:2\"}]}",
    "[ann@login ~]$ scontrol show job --json\n"
    "{\"errors\": [], \"jobs\": [{\"job_id\": 9, \"array_job_id\": {\"set\": true, \"number\": 7},"
    "\"array_task_id\": {\"set\": false, \"number\": 0}, \"array_task_string\": \"2-3\", \"cpus\": "
    "{\"number\": 2},"
    "\"array_max_tasks\": {\"set\": true, \"number\": 1}, \"job_state\": [\"PENDING\", \"REQUEUED\"],"
    "\"submit_time\": 1740816000, \"time_limit\": {\"set\": true, \"number\": 60}, \"user_name\": \"2001\","
    "\"nice\": -5, \"shared\": [\"none\"], \"memory_per_node\": {\"set\": false, \"number\": 0},"
    "\"memory_per_cpu\": {\"number\": 1000}, \"node_count\": {\"number\": 2}, \"tres_per_node\": "
    "\"gres:gpu:2\"}]}",
};

Test(queue_requests, each_version_of_the_json_gives_the_same_jobs)
{
    for (gsize i = 0; i < G_N_ELEMENTS(as_json); i++) {
        const GpusimTrace *trace = trace_from_text(as_json[i]);
        const Job *job = job_called(trace, "7_3");
        const Request *request = trace_request(trace, job);
        cr_assert(trace->is_queue && trace->jobs->len == 2);
        cr_expect(job->fate == FATE_PENDING && job->limit_s == 3600 && job->submit == 1740816000);
        cr_expect_str_eq(trace_text(trace, job->user), "2001");
        cr_expect(request->nice == -5 && request->array_throttle == 1 &&
                  (request->flags & REQUEST_EXCLUSIVE));
        cr_expect(held_by(trace, "7_3").mem_mb == 2000 && count_gpus(held_by(trace, "7_3").gpus) == 4);
    }
}

Test(queue_requests, the_json_tells_when_it_was_listed)
{
    const GpusimTrace *trace = trace_from_text(
        "```json\n{\"last_update\": {\"number\": 1740816600}, \"jobs\": [{\"job_id\": 1, \"job_state\": "
        "\"RUNNING\", "
        "\"cpus\": 1, \"submit_time\": 1740816000, \"start_time\": \"1740816100\"},]}\n```\n");
    cr_assert(trace->window_start == 1740816600 && job_at(trace, 0)->run_s == 500);
}
