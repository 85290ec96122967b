#include "model/schedule.h"

#include "base/copies.h"
#include "base/hostlist.h"
#include "base/huge-pages.h"
#include "base/sized.h"

static void wait_clear(gpointer data)
{
    Wait *wait = data;
    g_free(wait->detail);
    g_ptr_array_unref(wait->blocked_by);
    g_free(wait->idle_gpus);
}

GpusimSchedule *schedule_new(const GpusimCluster *cluster, const GpusimTrace *trace)
{
    GpusimSchedule *schedule = g_new0(GpusimSchedule, 1);
    schedule->cluster = cluster;
    schedule->trace = schedule->original = trace;
    schedule->runs = prefer_huge_pages(g_new0(Run, trace->jobs->len + 1));
    schedule->sites = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(guint32)), 1);
    schedule->earlier_runs = g_array_new(FALSE, FALSE, sizeof(EarlierRun));
    schedule->waits = g_array_new(FALSE, FALSE, sizeof(Wait));
    g_array_set_clear_func(schedule->waits, wait_clear);
    schedule->reasons = names_new();
    schedule->warnings = warnings_new();
    schedule->notes = warnings_new();
    return schedule;
}

static GArray *room_for(GArray *array)
{
    return g_array_set_size(g_array_new(FALSE, FALSE, g_array_get_element_size(array)), array->len);
}

static void copy_wait(Wait *wait, Names *reasons)
{
    const GPtrArray *blocked_by = wait->blocked_by;
    wait->reason = names_text(reasons, names_intern(reasons, wait->reason));
    wait->detail = g_strdup(wait->detail);
    wait->idle_gpus = g_strdup(wait->idle_gpus);
    wait->blocked_by = g_ptr_array_new();
    for (guint i = 0; i < blocked_by->len; i++)
        g_ptr_array_add(wait->blocked_by, blocked_by->pdata[i]);
}

GpusimSchedule *schedule_copy(const GpusimSchedule *schedule)
{
    GpusimSchedule *copy = copy_struct(schedule);
    copy->own_cluster = NULL;
    copy->shares_variant = schedule->variant != NULL;
    copy->runs = g_new(Run, schedule->trace->jobs->len + 1);
    copy->runs[schedule->trace->jobs->len] = (Run){0};
    copy->sites = room_for(schedule->sites);
    copy->earlier_runs = room_for(schedule->earlier_runs);
    copy->tallies = tallies_copy(schedule->tallies);
    copy->reasons = names_copy(schedule->reasons);
    copy->warnings = warnings_copy(schedule->warnings);
    copy->notes = warnings_copy(schedule->notes);
    copy->waits = array_copy(schedule->waits);
    g_array_set_clear_func(copy->waits, wait_clear);
    for (guint i = 0; i < copy->waits->len; i++)
        copy_wait(&g_array_index(copy->waits, Wait, i), copy->reasons);
    return copy;
}

void gpusim_schedule_free(GpusimSchedule *schedule)
{
    if (schedule == NULL)
        return;
    g_free(schedule->own_cluster);
    g_free(schedule->runs);
    g_array_unref(schedule->earlier_runs);
    g_clear_pointer(&schedule->rows, g_array_unref);
    g_array_unref(schedule->waits);
    g_array_unref(schedule->sites);
    tallies_free(schedule->tallies);
    names_free(schedule->reasons);
    if (!schedule->shares_variant)
        trace_variant_free(schedule->variant);
    warnings_free(schedule->warnings);
    warnings_free(schedule->notes);
    g_free(schedule);
}

void schedule_drop_later_arrivals(GpusimSchedule *schedule)
{
    const GpusimTrace *trace = g_steal_pointer(&schedule->window);
    if (trace == NULL)
        return;
    for (guint i = trace->jobs->len; i < schedule->trace->jobs->len; i++)
        for (const Run *run = &schedule->runs[i]; run != NULL; run = schedule_earlier_run(schedule, run)) {
            double length_s = run_started(run) ? (double)(run->end - run->start) : 0;
            schedule->busy.cpu -= run->cpus * length_s;
            schedule->busy.gpu -= run->gpus * length_s;
        }
    schedule->original = trace;
    if (schedule->variant == NULL) {
        schedule->trace = trace;
        return;
    }
    if (schedule->shares_variant) { /* it must not be shortened for the others */
        schedule->shares_variant = FALSE;
        schedule->variant = trace_variant_new(schedule->trace);
        memcpy(schedule->variant->paces, schedule->trace->paces, trace->jobs->len * sizeof(Pace));
        schedule->trace = schedule->variant;
    }
    g_array_set_size(schedule->variant->jobs, trace->jobs->len);
    schedule->variant->by_submit = trace->by_submit;
}

RunState run_state_of(Fate fate)
{
    static const RunState states[] = {
        [FATE_COMPLETED] = RUN_COMPLETED, [FATE_TIMEOUT] = RUN_TIMEOUT,   [FATE_PREEMPTED] = RUN_PREEMPTED,
        [FATE_RUNNING] = RUN_COMPLETED,   [FATE_PENDING] = RUN_COMPLETED, [FATE_CANCELLED] = RUN_CANCELLED,
        [FATE_REFUSED] = RUN_REJECTED,
    };
    return states[fate];
}

void schedule_init_run(GpusimSchedule *schedule, gsize index, const Totals *totals)
{
    const Job *job = trace_job(schedule->trace, index);
    Run *run = &schedule->runs[index];
    *run = (Run){
        .submit = job->submit,
        .eligible = job->eligible,
        .start = GPUSIM_NO_TIME,
        .end = GPUSIM_NO_TIME,
        .limit_s = job->limit_s >= 0 ? job->limit_s : GPUSIM_UNLIMITED,
        .mem_mb = totals->mem_mb,
        .nodes = MAX(1, totals->nodes),
        .cpus = totals->cpus,
        .gpus = (gint32)count_gpus(totals->gpus),
        .partition = -1,
        .state = (guint8)(job->fate >= FATE_CANCELLED ? run_state_of(job->fate) : RUN_NEVER_STARTED),
    };
    if (job->fate == FATE_REFUSED)
        run->reason = names_intern(schedule->reasons, "the real cluster refused it");
    else if (job->eligible == GPUSIM_NO_TIME)
        run->reason = names_intern(schedule->reasons, "held: it never became eligible");
}

const char *schedule_partition_name(const GpusimSchedule *schedule, gsize index)
{
    const GpusimTrace *trace = schedule->trace;
    Name asked = trace_request(trace, trace_job(trace, index))->partitions;
    int partition = schedule->runs[index].partition;
    if (partition < 0 || (schedule->cluster->takes_any_partition && asked != 0))
        return trace_text(trace, asked);
    return schedule->cluster->partitions[partition].name;
}

gsize gpusim_schedule_count_runs(const GpusimSchedule *schedule)
{
    return schedule->rows != NULL ? schedule->rows->len : schedule->trace->jobs->len;
}

Row schedule_row(const GpusimSchedule *schedule, gsize index)
{
    return schedule->rows != NULL ? g_array_index(schedule->rows, Row, index)
                                  : (Row){(guint32)index, &schedule->runs[index]};
}

const char *run_state_name(RunState state)
{
    static const char *const states[] = {
        [RUN_NEVER_STARTED] = "never_started", [RUN_COMPLETED] = "completed", [RUN_TIMEOUT] = "timeout",
        [RUN_PREEMPTED] = "preempted",         [RUN_CANCELLED] = "cancelled", [RUN_REJECTED] = "rejected",
        [RUN_NODE_FAIL] = "node_fail",
    };
    return states[state];
}

gboolean gpusim_schedule_get_run(const GpusimSchedule *schedule, gsize index, GpusimRun *run)
{
    if (index >= gpusim_schedule_count_runs(schedule))
        return FALSE;
    const GpusimTrace *trace = schedule->trace;
    Row row = schedule_row(schedule, index);
    const Job *job = trace_job(trace, row.job);
    const Run *own = row.run;
    GpusimRun whole = {
        .size = sizeof whole,
        .job_id = job->id,
        .name = trace_show(trace, ALIAS_JOB, job->name),
        .user = trace_show(trace, ALIAS_USER, job->user),
        .account = trace_show(trace, ALIAS_ACCOUNT, job->account),
        .partition = trace_show_text(trace, ALIAS_PARTITION, schedule_partition_name(schedule, row.job)),
        .qos = trace_show(trace, ALIAS_QOS, job->qos),
        .state = run_state_name(own->state),
        .reason = names_text(schedule->reasons, own->reason),
        .submit = own->submit,
        .eligible = own->eligible,
        .start = own->start,
        .end = own->end,
        .recorded_start = job->start,
        .limit_s = own->limit_s,
        .nodes = own->nodes,
        .cpus = own->cpus,
        .mem_mb = own->mem_mb,
        .gpus = own->gpus,
    };
    sized_copy(run, &whole);
    return TRUE;
}

void gpusim_schedule_append_node_list(const GpusimSchedule *schedule, gsize index, GString *out)
{
    if (index >= gpusim_schedule_count_runs(schedule))
        return;
    const Run *run = schedule_row(schedule, index).run;
    if (!run_started(run))
        return;
    if (run->sites == 0) {
        g_string_append(out,
                        trace_text(schedule->trace,
                                   trace_job(schedule->trace, schedule_row(schedule, index).job)->node_list));
        return;
    }
    g_autofree const char **names = g_new(const char *, run->nodes);
    const Site *site = schedule_first_site(schedule, run);
    for (gint32 i = 0; i < run->nodes; i++, site = site_next(site))
        names[i] = schedule->cluster->nodes[site->node].name;
    hostlist_append(out, names, (gsize)run->nodes);
}

void gpusim_schedule_append_gpu_index(const GpusimSchedule *schedule, gsize index, GString *out)
{
    if (index >= gpusim_schedule_count_runs(schedule))
        return;
    const Run *run = schedule_row(schedule, index).run;
    const Site *site = schedule_first_site(schedule, run);
    gsize empty = out->len;
    for (gint32 i = 0; run->sites != 0 && i < run->nodes; i++, site = site_next(site)) {
        if (site->gpus == 0)
            continue;
        if (out->len > empty)
            g_string_append_c(out, ';');
        g_string_append(out, schedule->cluster->nodes[site->node].name);
        for (guint32 gpu = 0; gpu < site->gpus; gpu++)
            g_string_append_printf(out, "%c%u", gpu == 0 ? ':' : ',', site->devices[gpu]);
    }
}

const char *const *gpusim_schedule_get_warnings(const GpusimSchedule *schedule)
{
    return warnings_get(schedule->warnings);
}

const GpusimDiagnostic *const *gpusim_schedule_get_diagnostics(const GpusimSchedule *schedule)
{
    return warnings_get_diagnostics(schedule->warnings);
}

const char *const *gpusim_schedule_get_notes(const GpusimSchedule *schedule)
{
    return warnings_get(schedule->notes);
}

gboolean gpusim_schedule_get_wait(const GpusimSchedule *schedule, gsize index, GpusimWait *wait)
{
    if (index >= schedule->waits->len)
        return FALSE;
    const Wait *own = &g_array_index(schedule->waits, Wait, index);
    GpusimWait whole = {sizeof whole,  own->from,   own->to,
                        own->reason,   own->detail, (const char *const *)own->blocked_by->pdata,
                        own->idle_gpus};
    sized_copy(wait, &whole);
    return TRUE;
}
