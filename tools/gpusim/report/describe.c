#include "report/describe.h"

#include <math.h>
#include <string.h>

const char *page_counted(Page *page, double count, const char *noun)
{
    return page_text(page, "%s %s%s", page_count(page, count), noun, count == 1 ? "" : "s");
}

const char *page_period(Page *page, double seconds)
{
    double days = seconds / 86400;
    return days == 1                         ? "day"
           : days > 1 && days == floor(days) ? page_counted(page, days, "day")
                                             : page_duration(page, seconds);
}

static const char *spell_time(Page *page, gboolean has_dates, gint64 time)
{
    g_autoptr(GDateTime) date = has_dates ? g_date_time_new_from_unix_utc(time) : NULL;
    g_autofree char *text = date != NULL ? g_date_time_format(date, "%Y-%m-%d %H:%M UTC") : NULL;
    return text != NULL ? page_text(page, "%s", text) : page_text(page, "second %" G_GINT64_FORMAT, time);
}

const char *page_time_range(Page *page, const GpusimTrace *trace, gint64 from, gint64 to)
{
    GpusimTraceInfo info = {.size = sizeof info};
    gpusim_trace_get_info(trace, &info);
    return page_text(page, "from %s to %s", spell_time(page, info.has_dates, MAX(from, info.first_submit)),
                     to != G_MAXINT64 && to != GPUSIM_NO_TIME ? spell_time(page, info.has_dates, to)
                                                              : "the end");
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
