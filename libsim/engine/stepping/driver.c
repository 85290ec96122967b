/* Making a driven simulation, and making it anew: as a copy, or with more jobs. */
#include "engine/stepping/driver.h"

#include "base/sized.h"
#include "traces/memory.h"

static const char *keep_text(GpusimSimulation *driver, const char *text)
{
    return text != NULL ? g_string_chunk_insert_const(driver->text, text) : NULL;
}

static void add_jobs(GpusimSimulation *driver, const GpusimJobSpec *jobs, gsize count)
{
    for (gsize i = 0; i < count; i++) {
        GpusimJobSpec job = job_spec_at(jobs, i);
        const char **texts[] = {&job.job_id,    &job.name,     &job.user,     &job.account,
                                &job.partition, &job.qos,      &job.gpu_type, &job.sbatch_options,
                                &job.job_class, &job.gpu_speed};
        for (gsize j = 0; j < G_N_ELEMENTS(texts); j++)
            *texts[j] = keep_text(driver, *texts[j]);
        g_array_append_val(driver->submitted, job);
    }
}

static GpusimSimulation *allocate(const GpusimCluster *cluster, const GpusimTrace *trace,
                                  const GpusimPolicy *policy, const GpusimSimulateOptions *options)
{
    GpusimSimulation *driver = g_new(GpusimSimulation, 1);
    *driver = (GpusimSimulation){
        .cluster = cluster,
        .trace = trace,
        .longer = trace_with_later_arrivals(trace),
        .policy = policy,
        .options.size = sizeof driver->options,
        .submitted = g_array_new(FALSE, FALSE, sizeof(GpusimJobSpec)),
        .text = g_string_chunk_new(1024),
        .wake = NEVER,
        .early_time = GPUSIM_NO_TIME,
    };
    sized_copy(&driver->options, options);
    driver->options.explain = keep_text(driver, driver->options.explain);
    return driver;
}

static gboolean set_up(GpusimSimulation *driver, GError **error)
{
    const GArray *jobs = driver->submitted;
    const GpusimTrace *trace = driver->longer != NULL ? driver->longer : driver->trace;
    if (jobs->len > 0) {
        driver->extended = trace_extension_new(trace, (const GpusimJobSpec *)jobs->data, jobs->len, error);
        if (driver->extended == NULL)
            return FALSE;
    }
    g_autoptr(Simulation) simulation = simulation_new(
        driver->cluster, jobs->len > 0 ? driver->extended : trace, driver->policy, &driver->options, error);
    if (simulation == NULL)
        return FALSE;
    simulation_get_replay(simulation)->schedule->window =
        driver->longer != NULL && jobs->len == 0 ? driver->trace : NULL;
    if (simulation_get_pass(simulation) == NULL)
        return fail(error,
                    "policy %s makes no decisions, so it cannot be driven; take another, such as backfill",
                    driver->policy->kind.name);
    if (jobs->len > 0)
        for (const GpusimDiagnostic *const *each = warnings_get_diagnostics(driver->extended->warnings);
             *each != NULL; each++)
            warnings_add(simulation_get_replay(simulation)->schedule->warnings, *each);
    driver->journal = journal_new(g_steal_pointer(&simulation));
    return TRUE;
}

GpusimSimulation *gpusim_simulation_new(const GpusimCluster *cluster, const GpusimTrace *trace,
                                        const GpusimPolicy *policy, const GpusimSimulateOptions *options,
                                        GError **error)
{
    g_autoptr(GpusimSimulation) driver = allocate(cluster, trace, policy, options);
    return set_up(driver, error) ? g_steal_pointer(&driver) : NULL;
}

void gpusim_simulation_free(GpusimSimulation *simulation)
{
    if (simulation == NULL)
        return;
    gpusim_schedule_free(simulation->schedule);
    journal_free(simulation->journal);
    trace_extension_free(simulation->extended);
    longer_trace_free(simulation->longer);
    g_array_unref(simulation->submitted);
    g_string_chunk_free(simulation->text);
    g_free(simulation);
}

static GpusimSimulation *make_anew(const GpusimSimulation *original, const GpusimJobSpec *more, gsize count,
                                   GError **error)
{
    g_autoptr(GpusimSimulation) driver =
        allocate(original->cluster, original->trace, original->policy, &original->options);
    driver->wake = original->wake;
    driver->early_time = original->early_time;
    add_jobs(driver, (const GpusimJobSpec *)original->submitted->data, original->submitted->len);
    add_jobs(driver, more, count);
    if (!set_up(driver, error))
        return NULL;

    if (journal_repeat(driver->journal, original->journal))
        return g_steal_pointer(&driver);
    g_set_error(
        error, GPUSIM_ERROR, GPUSIM_ERROR_POLICY,
        "the steps so far gave another schedule when they were made again: policy %s must go by its own "
        "state alone, and draw random numbers from the seed%s",
        original->policy->kind.name,
        count > 0 ? "; and under fair-share, a submitted job's user and account must be in the cluster's "
                    "associations or in the trace"
                  : "");
    return NULL;
}

GpusimSimulation *gpusim_simulation_copy(const GpusimSimulation *simulation, GError **error)
{
    return driver_can_go_on(simulation, error) ? make_anew(simulation, NULL, 0, error) : NULL;
}

gboolean gpusim_simulation_submit(GpusimSimulation *simulation, const GpusimJobSpec *jobs, gsize count,
                                  GError **error)
{
    if (!driver_can_go_on(simulation, error) || !job_specs_check_size(jobs, count, error))
        return FALSE;
    gint64 now = gpusim_simulation_get_time(simulation);
    for (gsize i = 0; i < count; i++)
        if (job_spec_at(jobs, i).submit < now)
            return fail(error,
                        "a job cannot be submitted at %" G_GINT64_FORMAT
                        ", since it is already %" G_GINT64_FORMAT,
                        job_spec_at(jobs, i).submit, now);
    if (count == 0)
        return TRUE;

    g_autoptr(GpusimSimulation) other = make_anew(simulation, jobs, count, error);
    if (other == NULL)
        return FALSE;
    GpusimSimulation old = *simulation;
    *simulation = *other;
    *other = old;
    return TRUE;
}
