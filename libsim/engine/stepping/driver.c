/* Making a driven simulation, copying it, and making it anew with more jobs. */
#include "engine/stepping/driver.h"

#include "base/sized.h"
#include "traces/memory.h"

static const char *keep_text(Basis *basis, const char *text)
{
    return text != NULL ? g_string_chunk_insert_const(basis->text, text) : NULL;
}

static void add_jobs(Basis *basis, const GpusimJobSpec *jobs, gsize count)
{
    for (gsize i = 0; i < count; i++) {
        GpusimJobSpec job = job_spec_at(jobs, i);
        const char **texts[] = {&job.job_id,    &job.name,     &job.user,     &job.account,
                                &job.partition, &job.qos,      &job.gpu_type, &job.sbatch_options,
                                &job.job_class, &job.gpu_speed};
        for (gsize j = 0; j < G_N_ELEMENTS(texts); j++)
            *texts[j] = keep_text(basis, *texts[j]);
        g_array_append_val(basis->submitted, job);
    }
}

static GpusimSimulation *allocate(const GpusimCluster *cluster, const GpusimTrace *trace,
                                  const GpusimPolicy *policy, const GpusimSimulateOptions *options)
{
    Basis *basis = g_new(Basis, 1);
    *basis = (Basis){
        .owners = 1,
        .cluster = cluster,
        .trace = trace,
        .longer = trace_with_later_arrivals(trace),
        .policy = policy,
        .options.size = sizeof basis->options,
        .submitted = g_array_new(FALSE, FALSE, sizeof(GpusimJobSpec)),
        .text = g_string_chunk_new(1024),
    };
    sized_copy(&basis->options, options);
    basis->options.explain = keep_text(basis, basis->options.explain);
    GpusimSimulation *driver = g_new(GpusimSimulation, 1);
    *driver = (GpusimSimulation){basis, .wake = NEVER, .early_time = GPUSIM_NO_TIME};
    return driver;
}

static void basis_unref(Basis *basis)
{
    if (!g_atomic_int_dec_and_test(&basis->owners))
        return;
    journal_free(basis->origin);
    trace_extension_free(basis->extended);
    longer_trace_free(basis->longer);
    g_array_unref(basis->submitted);
    g_string_chunk_free(basis->text);
    g_free(basis);
}

static gboolean set_up(GpusimSimulation *driver, GError **error)
{
    Basis *basis = driver->basis;
    const GArray *jobs = basis->submitted;
    const GpusimTrace *trace = basis->longer != NULL ? basis->longer : basis->trace;
    if (jobs->len > 0) {
        basis->extended = trace_extension_new(trace, (const GpusimJobSpec *)jobs->data, jobs->len, error);
        if (basis->extended == NULL)
            return FALSE;
    }
    g_autoptr(Simulation) simulation = simulation_new(basis->cluster, jobs->len > 0 ? basis->extended : trace,
                                                      basis->policy, &basis->options, error);
    if (simulation == NULL)
        return FALSE;
    simulation_get_replay(simulation)->schedule->window =
        basis->longer != NULL && jobs->len == 0 ? basis->trace : NULL;
    if (simulation_get_pass(simulation) == NULL)
        return fail(error,
                    "policy %s makes no decisions, so it cannot be driven; take another, such as backfill",
                    basis->policy->kind.name);
    if (jobs->len > 0)
        for (const GpusimDiagnostic *const *each = warnings_get_diagnostics(basis->extended->warnings);
             *each != NULL; each++)
            warnings_add(simulation_get_replay(simulation)->schedule->warnings, *each);

    driver->journal = journal_new(g_steal_pointer(&simulation));
    return TRUE;
}

/* Sets the replay aside as the origin of all copies, and goes on with the first of them. */
static GpusimSimulation *make_copyable(GpusimSimulation *driver)
{
    if (simulation_make_origin(driver->journal->simulation)) {
        driver->basis->origin = driver->journal;
        driver->journal = journal_copy(driver->journal);
    }
    return driver;
}

GpusimSimulation *gpusim_simulation_new(const GpusimCluster *cluster, const GpusimTrace *trace,
                                        const GpusimPolicy *policy, const GpusimSimulateOptions *options,
                                        GError **error)
{
    g_autoptr(GpusimSimulation) driver = allocate(cluster, trace, policy, options);
    return set_up(driver, error) ? make_copyable(g_steal_pointer(&driver)) : NULL;
}

void gpusim_simulation_free(GpusimSimulation *simulation)
{
    if (simulation == NULL)
        return;
    gpusim_schedule_free(simulation->schedule);
    journal_free(simulation->journal);
    basis_unref(simulation->basis);
    g_free(simulation);
}

static GpusimSimulation *make_anew(const GpusimSimulation *original, const GpusimJobSpec *more, gsize count,
                                   GError **error)
{
    const Basis *basis = original->basis;
    g_autoptr(GpusimSimulation) driver =
        allocate(basis->cluster, basis->trace, basis->policy, &basis->options);
    driver->wake = original->wake;
    driver->early_time = original->early_time;
    add_jobs(driver->basis, (const GpusimJobSpec *)basis->submitted->data, basis->submitted->len);
    add_jobs(driver->basis, more, count);
    if (!set_up(driver, error))
        return NULL;

    if (journal_repeat(driver->journal, original->journal))
        return make_copyable(g_steal_pointer(&driver));
    g_set_error(
        error, GPUSIM_ERROR, GPUSIM_ERROR_POLICY,
        "the steps so far gave another schedule when they were made again: policy %s must go by its own "
        "state alone, and draw random numbers from the seed%s",
        basis->policy->kind.name,
        count > 0 ? "; and under fair-share, a submitted job's user and account must be in the cluster's "
                    "associations or in the trace"
                  : "");
    return NULL;
}

GpusimSimulation *gpusim_simulation_copy(const GpusimSimulation *simulation, GError **error)
{
    if (!driver_can_go_on(simulation, error))
        return NULL;
    Journal *journal = journal_copy(simulation->journal);
    if (journal == NULL)
        return make_anew(simulation, NULL, 0, error);
    GpusimSimulation *copy = copy_struct(simulation);
    copy->journal = journal;
    g_atomic_int_inc(&copy->basis->owners);
    return copy;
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
