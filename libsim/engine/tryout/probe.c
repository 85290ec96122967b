#include "engine/tryout/probe.h"

#include "base/words.h"
#include "engine/loop/simulation.h"
#include "traces/memory.h"
#include "traces/tried/tried.h"

/* As Slurm does, from the user's association. A recorded job has had that done. */
static void fill_in_account_and_qos(const Accounting *accounting, GpusimTrace *trace, Job *job)
{
    for (guint i = 0; i < accounting->associations->len && job->user != 0; i++) {
        const Association *own = &g_array_index(accounting->associations, Association, i);
        if (strcmp(own->user, trace_text(trace, job->user)) != 0 || *own->partition != '\0' ||
            !(job->account != 0 ? same_word(own->account, trace_text(trace, job->account)) : own->is_default))
            continue;
        job->account = names_intern(trace->names, own->account);
        job->qos = job->qos != 0 ? job->qos : names_intern(trace->names, own->default_qos);
    }
}

GpusimTrace *extend_with_tried(const Prober *prober, guint index, const char *line, Tasks *tasks)
{
    const GpusimTrace *trace = prober->trace;
    GpusimTrace *extension = trace_extension_new(trace, NULL, 0, NULL);
    for (guint i = 0; i < trace->tried->len; i++) {
        Job job = g_array_index(trace->tried, Job, i);
        guint first = extension->jobs->len;
        job.fate = prober->is_rejected[i] ? FATE_REFUSED : job.fate;
        add_tried_job(extension, &job, i == index ? line : trace->tried_lines->pdata[i]);
        if (i == index)
            *tasks = (Tasks){first, extension->jobs->len - first};
    }
    for (guint i = trace->jobs->len; i < extension->jobs->len; i++)
        fill_in_account_and_qos(&prober->cluster->accounting, extension,
                                &g_array_index(extension->jobs, Job, i));
    trace_order_added(extension, trace->jobs->len);
    return extension;
}

static gboolean run_until(Simulation *simulation, gint64 end, const Run *run, GError **error)
{
    const Replay *replay = simulation_get_replay(simulation);
    for (gint64 time;
         !run_started(run) && (time = simulation_next_instant(simulation)) <= end && time != NEVER;) {
        if (!simulation_check(simulation, error))
            return FALSE;
        if (simulation_enter(simulation, time, replay->trace->jobs->len))
            simulation_run_pass(simulation);
        simulation_leave(simulation);
    }
    return TRUE;
}

static gboolean probe_in(const Prober *prober, const GpusimTrace *extension, Tasks tasks, const char *line,
                         gint64 longest_wait_s, Probe *probe, GError **error)
{
    g_autoptr(LongerTrace) longer = trace_with_later_arrivals(extension);
    g_autoptr(Simulation) simulation = simulation_new(prober->cluster, longer != NULL ? longer : extension,
                                                      prober->policy, &prober->options, error);
    if (simulation == NULL)
        return FALSE;
    if (simulation_get_pass(simulation) == NULL)
        return fail(error, "a job that is only tried has no recorded start; choose a policy that schedules");
    Replay *replay = simulation_get_replay(simulation);
    const Run *run = &replay->schedule->runs[tasks.first];
    gint64 submit = run->submit;
    probe->refusal = judge_request(replay, tasks, line);
    if (probe->refusal.reason != NULL)
        return TRUE;
    if (!run_until(simulation, submit, run, error))
        return FALSE;
    probe->refusal = judge_submission(replay, tasks.first + tasks.count - 1);
    if (probe->refusal.reason != NULL)
        return TRUE;
    if (!run_until(simulation, submit + MIN(longest_wait_s, NEVER - submit), run, error))
        return FALSE;
    probe->wait_s = run_started(run) && run->start - submit <= longest_wait_s ? run->start - submit : NEVER;
    return TRUE;
}

gboolean probe_job(const Prober *prober, guint index, const char *line, gint64 longest_wait_s, Probe *probe,
                   GError **error)
{
    Tasks tasks = {0};
    gboolean is_rejected = prober->is_rejected[index];
    prober->is_rejected[index] = FALSE;
    GpusimTrace *extension = extend_with_tried(prober, index, line, &tasks);
    prober->is_rejected[index] = is_rejected;
    *probe = (Probe){.wait_s = NEVER};
    gboolean ok = probe_in(prober, extension, tasks, line, longest_wait_s, probe, error);
    trace_extension_free(extension);
    return ok;
}
