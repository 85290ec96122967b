#include "report/tryout.h"

#include "report/describe.h"
#include "report/json.h"
#include "report/story.h"

#include <string.h>

typedef struct {
    const GpusimTryout *tryout;
    gsize index;
    GpusimTriedJob job;
    Story story;
    GpusimRun run; /* its first */
    GString *nodes, *gpus;
} Answer;

static void answer_clear(Answer *answer)
{
    story_clear(&answer->story);
    g_string_free(answer->nodes, TRUE);
    g_string_free(answer->gpus, TRUE);
}

/* FALSE past the last job. Otherwise `answer` is to be cleared. */
static gboolean get_answer(const Replay *replay, gsize index, Answer *answer)
{
    *answer = (Answer){replay->tryout, index, .job.size = sizeof answer->job, .run.size = sizeof answer->run};
    if (!gpusim_tryout_get_job(replay->tryout, index, &answer->job))
        return FALSE;
    const GpusimSchedule *schedule = answer->job.schedule;
    story_init(&answer->story, replay, schedule, answer->job.job_id, NULL);
    gsize first = g_array_index(answer->story.runs, gsize, 0);
    gpusim_schedule_get_run(schedule, first, &answer->run);
    gpusim_schedule_append_node_list(schedule, first, answer->nodes = g_string_new(NULL));
    gpusim_schedule_append_gpu_index(schedule, first, answer->gpus = g_string_new(NULL));
    return TRUE;
}

static gboolean get_alternative(const Answer *answer, gsize index, GpusimAlternative *alternative)
{
    *alternative = (GpusimAlternative){.size = sizeof *alternative};
    return gpusim_tryout_get_alternative(answer->tryout, answer->index, index, alternative);
}

static const char *page_when(Page *page, const Answer *answer, gint64 wait_s, gboolean is_now)
{
    if (is_now)
        return "now";
    GpusimTraceInfo info = {.size = sizeof info};
    gpusim_trace_get_info(answer->story.replay->inputs.trace, &info);
    const char *wait = page_text(page, "in %s", page_duration(page, (double)wait_s));
    return info.has_dates ? page_text(page, "%s, at %s", wait,
                                      page_time(page, &answer->story, answer->run.submit + wait_s))
                          : wait;
}

static const char *page_origin(Page *page, const char *rule)
{
    return *rule == '\0' ? "" : page_text(page, ", by %s", rule);
}

static const char *page_memory(Page *page, gint64 mem_mb)
{
    const char *exact = page_text(page, "%" G_GINT64_FORMAT " MiB", mem_mb);
    if (mem_mb < 1024)
        return mem_mb > 0 ? exact : "none set aside";
    return page_text(page, "%.*f GiB (%s)", mem_mb % 1024 != 0, (double)mem_mb / 1024, exact);
}

static void tell_allocation(Page *page, const Answer *answer)
{
    const GpusimTriedJob *job = &answer->job;
    const GpusimRun *run = &answer->run;
    page_fact(page, "Outcome", "it %sstarts %s", job->starts_now ? "" : "waits, and ",
              page_when(page, answer, run->start - run->submit, job->starts_now));
    if (job->tasks > 1)
        page_fact(page, "", "the last of its %s %s", page_counted(page, (double)job->tasks, "task"),
                  job->last_start == GPUSIM_NO_TIME
                      ? "never starts"
                      : page_text(page, "starts %s",
                                  page_when(page, answer, job->last_start - run->submit,
                                            job->starts_now && job->last_start == run->start)));
    page_fact(page, "Nodes", "%s: %s", page_count(page, (double)run->nodes), answer->nodes->str);
    page_fact(page, "CPUs", "%s%s", page_count(page, (double)run->cpus), page_origin(page, job->cpus_from));
    page_fact(page, "Memory", "%s%s", page_memory(page, run->mem_mb), page_origin(page, job->memory_from));
    if (answer->gpus->len > 0)
        page_fact(page, "GPUs", "%s, on %s", run->gpus > 0 ? page_count(page, (double)run->gpus) : "a share",
                  page_gpus(page, &answer->story, answer->gpus->str));
    page_fact(page, "Limit", "%s%s",
              run->limit_s < GPUSIM_UNLIMITED ? page_duration(page, (double)run->limit_s) : "none",
              page_origin(page, job->limit_from));
}

static const char *page_alternative(Page *page, const Answer *answer, const GpusimAlternative *alternative)
{
    const char *with = alternative->limit_s > 0 ? page_text(page, "%s (a limit of %s)", alternative->with,
                                                            page_duration(page, (double)alternative->limit_s))
                                                : alternative->with;
    const char *change = *with == '\0' ? page_text(page, "Without %s", alternative->without)
                         : *alternative->without == '\0'
                             ? page_text(page, "With %s", with)
                             : page_text(page, "With %s in place of %s", with, alternative->without);
    return page_text(page, "%s it starts %s", change,
                     page_when(page, answer, alternative->wait_s, alternative->starts_now));
}

/* The moments until the scheduler's next pass are left out. */
static void tell_real_waits(Page *page, const Story *story)
{
    Story shown = *story;
    g_autoptr(GArray) waits = shown.waits = g_array_new(FALSE, FALSE, sizeof(GpusimWait));
    for (guint i = 0; i < story->waits->len; i++)
        if (strcmp(g_array_index(story->waits, GpusimWait, i).reason, "None") != 0)
            g_array_append_val(waits, g_array_index(story->waits, GpusimWait, i));
    tell_waits(page, &shown);
}

static void tell_answer(Page *page, const Answer *answer)
{
    const GpusimTriedJob *job = &answer->job;
    gboolean starts = strcmp(job->outcome, "starts") == 0;
    GpusimClusterInfo cluster = {.size = sizeof cluster};
    gpusim_cluster_get_info(answer->story.replay->inputs.cluster, &cluster);
    page_end_facts(page);
    describe_names(page, &answer->run);
    if (starts)
        tell_allocation(page, answer);
    else
        page_fact(page, "Outcome", "%s%s: %s",
                  strcmp(job->outcome, "rejected") == 0 ? "rejected at submission"
                                                        : "accepted, but it never starts",
                  cluster.inferred ? ", if the nodes are as guessed" : "", job->reason);

    g_autoptr(GPtrArray) items = g_ptr_array_new();
    for (GpusimAlternative each; get_alternative(answer, items->len, &each);)
        g_ptr_array_add(items, (gpointer)page_alternative(page, answer, &each));
    page_list(page, starts ? "What would start sooner" : "What would run", (const char *const *)items->pdata,
              items->len);
    if (starts && !job->starts_now && items->len == 0)
        page_paragraph(page, "No smaller request was found that starts sooner.");
    page_list(page, "Notes", job->notes, g_strv_length((char **)job->notes));
    if (starts && !job->starts_now)
        tell_real_waits(page, &answer->story);
}

static json_t *alternatives_json(const Answer *answer)
{
    json_t *list = json_array();
    for (GpusimAlternative each; get_alternative(answer, json_array_size(list), &each);)
        json_array_append_new(list, json_pack("{ss ss sI sI sb}", "with", each.with, "without", each.without,
                                              "start", (json_int_t)answer->run.submit + each.wait_s, "wait",
                                              (json_int_t)each.wait_s, "starts_now", each.starts_now));
    return list;
}

static json_t *given_json(const Answer *answer)
{
    const GpusimRun *run = &answer->run;
    return json_pack("{sI sI sI sI so ss ss ss ss ss}", "nodes", (json_int_t)run->nodes, "cpus",
                     (json_int_t)run->cpus, "mem_mb", (json_int_t)run->mem_mb, "gpus", (json_int_t)run->gpus,
                     "time_limit", run->limit_s < GPUSIM_UNLIMITED ? json_integer(run->limit_s) : json_null(),
                     "node_list", answer->nodes->str, "gpu_index", answer->gpus->str, "cpus_from",
                     answer->job.cpus_from, "memory_from", answer->job.memory_from, "time_limit_from",
                     answer->job.limit_from);
}

static json_t *answer_json(const Answer *answer)
{
    const GpusimTriedJob *job = &answer->job;
    const GpusimRun *run = &answer->run;
    gboolean starts = run->start != GPUSIM_NO_TIME;
    json_t *object =
        json_pack("{ss ss ss ss ss sI so so sb sI so}", "job_id", run->job_id, "name", run->name, "partition",
                  run->partition, "outcome", job->outcome, "reason", job->reason, "submit",
                  (json_int_t)run->submit, "start", time_json(run->start), "wait",
                  starts ? json_integer(run->start - run->submit) : json_null(), "starts_now",
                  job->starts_now, "tasks", (json_int_t)job->tasks, "last_start", time_json(job->last_start));
    json_auto_t *given = given_json(answer);
    for (void *each = json_object_iter(given); each != NULL; each = json_object_iter_next(given, each))
        json_object_set(object, json_object_iter_key(each),
                        starts ? json_object_iter_value(each) : json_null());
    json_object_set_new(object, "waits", waits_json(&answer->story));
    json_object_set_new(object, "alternatives", alternatives_json(answer));
    json_object_set_new(object, "notes", strings_json(job->notes, G_MAXSIZE));
    return object;
}

static void print_page(const Replay *replay, gboolean markdown)
{
    g_autoptr(Page) page = page_new(markdown);
    GpusimTraceInfo info = {.size = sizeof info};
    gpusim_trace_get_info(replay->inputs.trace, &info);
    Answer answer;
    for (gsize i = 0; get_answer(replay, i, &answer); i++) {
        if (i == 0)
            page_paragraph(
                page,
                page_text(page, "Submitted %s%s, under the policy %s.",
                          info.records == 0 ? "to an idle cluster" : "among the jobs of the trace",
                          info.has_dates || info.records > 0
                              ? page_text(page, " at %s", page_time(page, &answer.story, answer.run.submit))
                              : "",
                          gpusim_policy_get_spec(replay->policy)));
        tell_answer(page, &answer);
        answer_clear(&answer);
    }
    page_print(page);
}

void print_tryout(const Replay *replay, Format format)
{
    if (format == FORMAT_TABLE || format == FORMAT_MARKDOWN) {
        print_page(replay, format == FORMAT_MARKDOWN);
        return;
    }
    json_t *jobs = json_array();
    for (Answer answer; get_answer(replay, json_array_size(jobs), &answer); answer_clear(&answer))
        json_array_append_new(jobs, answer_json(&answer));
    json_auto_t *document = json_pack("{si ss so}", "schema", SCHEMA, "policy",
                                      gpusim_policy_get_spec(replay->policy), "jobs", jobs);
    replay_add_warnings_json(replay, document);
    if (format == FORMAT_JSON)
        print_json(document);
    else
        print_json_as_csv(jobs);
}
