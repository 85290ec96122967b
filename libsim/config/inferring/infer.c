#include "config/inferring/infer.h"

#include "base/words.h"
#include "config/reading/slurm-conf.h"

void append_gpus(GString *conf, const char *type, gint64 count)
{
    g_autofree char *plain = g_strdelimit(g_strdup(type), ",:=();\"\n", '_');
    g_string_append_printf(conf, "gpu:%s%s%" G_GINT64_FORMAT, plain, *plain != '\0' ? ":" : "", count);
}

void add_recorded_use(GArray *changes, const Job *job, gint64 amount)
{
    Change both[] = {{job->start, amount}, {job->start + job->run_s, -amount}};
    if (amount > 0)
        g_array_append_vals(changes, both, 2);
}

static int compare_changes(gconstpointer a, gconstpointer b)
{
    const Change *x = a;
    const Change *y = b;
    return x->time != y->time ? COMPARE(x->time, y->time) : COMPARE(x->amount, y->amount);
}

gint64 peak_use(GArray *changes)
{
    gint64 held = 0;
    gint64 peak = 0;
    g_array_sort(changes, compare_changes);
    for (guint i = 0; i < changes->len; i++) {
        gint64 amount = g_array_index(changes, Change, i).amount;
        held += amount;
        peak = MAX(peak, MAX(held, amount)); /* a job of no length needs room too */
    }
    return peak;
}

gboolean shows_its_nodes(const GpusimTrace *trace)
{
    gsize ran = 0;
    gsize placed = 0;
    for (guint i = 0; i < trace->jobs->len && trace->machine_cpus == 0; i++) {
        const Job *job = trace_job(trace, i);
        ran += job_ran(job);
        placed += job->start != GPUSIM_NO_TIME && job->node_list != 0;
    }
    return 2 * placed > ran;
}

gboolean infer_cluster(Draft *draft, const GpusimTrace *trace, GError **error)
{
    gsize ran = 0;
    gsize started = 0;
    for (guint i = 0; i < trace->jobs->len && trace->machine_cpus == 0; i++) {
        const Job *job = trace_job(trace, i);
        ran += job_ran(job);
        started += job->start != GPUSIM_NO_TIME;
    }

    g_autoptr(GString) conf = g_string_new(NULL);
    if (trace->machine_cpus > 0) {
        g_string_printf(conf, "NodeName=machine CPUs=%" G_GINT64_FORMAT, trace->machine_cpus);
    } else if (shows_its_nodes(trace)) {
        if (!infer_from_node_lists(trace, conf, error))
            return FALSE;
        warn_as(draft->warnings, GPUSIM_KIND_GUESS,
                "The cluster is inferred from the trace's node lists and each node's peak use. What "
                "no job used is missing, so waits may be too long; --cluster slurm.conf gives the real one.");
    } else if (2 * started > ran) {
        infer_from_demand(trace, TRUE, conf);
        warn_as(draft->warnings, GPUSIM_KIND_GUESS,
                "The cluster is inferred from the trace's peak use. With no node lists, its nodes are a "
                "guess and all partitions share them; --cluster slurm.conf gives the real one.");
    } else {
        infer_from_demand(trace, FALSE, conf);
        warn_as(draft->warnings, GPUSIM_KIND_GUESS,
                "The trace shows neither nodes nor start times, so the cluster is made up to suit its "
                "load and the waits are only an illustration; --cluster slurm.conf gives the real one.");
    }
    return read_conf_lines(draft, conf->str, (Origin){.place = "the inferred cluster"}, error);
}
