#include "report/describe.h"

#include <string.h>

const char *page_counted(Page *page, double count, const char *noun)
{
    return page_text(page, "%s %s%s", page_count(page, count), noun, count == 1 ? "" : "s");
}

void describe_release(Page *page, const GpusimSchedule *schedule)
{
    GpusimRelease release = {.size = sizeof release};
    if (!gpusim_schedule_get_release(schedule, &release))
        return;
    if (strcmp(release.source, "default") == 0)
        page_fact(page, "Slurm", "%s, the newest, since no input names a release; slurm:release= sets it",
                  release.name);
    else
        page_fact(page, "Slurm", "%s, as the %s says", release.name, release.source);
}

void describe_trace(Page *page, const GpusimTrace *trace)
{
    GpusimTraceInfo info = {.size = sizeof info};
    gpusim_trace_get_info(trace, &info);
    const char *records =
        page_text(page, "%s (%s)", page_counted(page, (double)info.records, "record"), info.format);
    if (info.first_submit == GPUSIM_NO_TIME) {
        page_fact(page, "Trace", "%s", records);
        return;
    }
    g_autoptr(GDateTime) first = info.has_dates ? g_date_time_new_from_unix_utc(info.first_submit) : NULL;
    g_autofree char *since =
        first != NULL ? g_date_time_format(first, " from %Y-%m-%d %H:%M UTC") : g_strdup("");
    page_fact(page, "Trace", "%s, submitted over %s%s", records,
              page_duration(page, (double)(info.last_submit - info.first_submit)), since);
}

void describe_cluster(Page *page, const GpusimCluster *cluster, guint most_lines)
{
    GpusimClusterInfo info = {.size = sizeof info};
    gpusim_cluster_get_info(cluster, &info);
    g_autofree char *memory = g_format_size_full((guint64)info.mem_mb << 20, G_FORMAT_SIZE_IEC_UNITS);
    g_auto(GStrv) memory_words = g_strsplit(memory, "\xC2\xA0", -1); /* newer GLib writes a no-break space */
    g_autofree char *plain_memory = g_strjoinv(" ", memory_words);
    page_fact(page, "Cluster", "%s, %s, %s%s%s%s", page_counted(page, (double)info.nodes, "node"),
              page_counted(page, (double)info.cpus, "CPU"), page_counted(page, (double)info.gpus, "GPU"),
              info.mem_mb > 0 ? page_text(page, ", %s", plain_memory) : "",
              info.partitions > 0
                  ? page_text(page, ", %s", page_counted(page, (double)info.partitions, "partition"))
                  : "",
              info.inferred ? " (inferred from the trace)" : "");
    if (most_lines == 0)
        return;

    g_auto(GStrv) lines = gpusim_cluster_describe(cluster);
    guint count = g_strv_length(lines);
    for (guint i = 0; i < MIN(count, most_lines); i++)
        page_fact(page, "", "%s", lines[i]);
    if (count > most_lines)
        page_fact(page, "", "... and %s, which gpusim inspect prints",
                  page_counted(page, count - most_lines, "more line"));
}
