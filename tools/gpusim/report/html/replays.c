#include "report/html/replays.h"

#include "report/idle.h"

#include <math.h>
#include <string.h>

enum {
    POINTS = 180,
    MOST_STACKS = 2,
    MOST_CPUS_PER_GPU = 64, /* past which a cluster is mainly one of CPUs */
    MOST_REASONS = COLOURS - 1
};

void replays_add(Replays *replays, const char *name, const GpusimTrace *trace, const GpusimCluster *cluster,
                 const GpusimSchedule *schedule)
{
    if (replays->count == COLOURS) {
        replays->left_out++;
        return;
    }
    GpusimTraceInfo info = {.size = sizeof info};
    gpusim_trace_get_info(trace, &info);
    guint i = replays->count++;
    replays->names[i] = name;
    replays->clusters[i] = cluster;
    replays->schedules[i] = schedule;
    replays->censuses[i] = gpusim_census_new(schedule);
    replays->time = info.has_dates ? (Axis){"Time", UNIT_DATE, NULL}
                                   : (Axis){"Time on the trace's clock", UNIT_CLOCK, NULL};

    gint64 start = (gint64)gpusim_census_get(replays->censuses[i], "start");
    gint64 end = (gint64)gpusim_census_get(replays->censuses[i], "end");
    if (end > start) {
        replays->start = replays->end > replays->start ? MIN(replays->start, start) : start;
        replays->end = MAX(replays->end, end);
    }
}

void replays_clear(Replays *replays)
{
    for (guint i = 0; i < replays->count; i++)
        gpusim_census_free(replays->censuses[i]);
}

static GpusimClusterInfo info_of(const GpusimCluster *cluster)
{
    GpusimClusterInfo info = {.size = sizeof info};
    gpusim_cluster_get_info(cluster, &info);
    return info;
}

double replays_count_gpus(const Replays *replays)
{
    gint64 gpus = 0;
    for (guint i = 0; i < replays->count; i++)
        gpus = MAX(gpus, info_of(replays->clusters[i]).gpus);
    return (double)gpus;
}

/* A baseline is grey, and a replay on its own is not. */
static LineChart chart_of(const Replays *replays, const double *xs, double (*values)[POINTS], Line *lines)
{
    for (guint i = 0; i < replays->count; i++)
        lines[i] = (Line){.name = replays->names[i], .values = values[i]};
    return (LineChart){.xs = xs,
                       .count = POINTS,
                       .lines = lines,
                       .line_count = replays->count,
                       .first_colour = replays->count == 1};
}

void draw_waits(Page *page, const Replays *replays)
{
    double longest_s = 0;
    for (guint i = 0; i < replays->count; i++) {
        g_autoptr(GpusimSummary) summary = gpusim_summarize(replays->schedules[i]);
        longest_s = fmax(longest_s, gpusim_summary_get(summary, "wait.max"));
    }
    double bounds[POINTS];
    double shares[COLOURS][POINTS];
    for (guint i = 0; i < POINTS; i++)
        bounds[i] = expm1(log1p(MAX(1.2 * longest_s, 70)) * i / (POINTS - 1));
    gsize jobs = 0;
    for (guint i = 0; i < replays->count; i++)
        jobs = gpusim_schedule_get_wait_shares(replays->schedules[i], replays->schedules, bounds, shares[i],
                                               POINTS);
    if (jobs == 0 || longest_s == 0) {
        page_paragraph(page, jobs > 0 ? "No job waits." : "There are no waits to show.");
        return;
    }

    Line lines[COLOURS];
    LineChart chart = chart_of(replays, bounds, shares, lines);
    chart.title = "Share of jobs that start within a given wait";
    chart.x = (Axis){"Wait", UNIT_LOG_SECONDS, NULL};
    chart.y = (Axis){"Jobs started (%)", UNIT_SHARE, NULL};
    chart.ceiling = 1;
    chart.caption =
        replays->count == 1
            ? "The higher the curve, the shorter the waits. It begins at the share that did not wait at all."
            : page_text(page, "The higher a curve, the shorter the waits. All are of the same %s jobs.%s",
                        page_count(page, (double)jobs),
                        replays->left_out > 0
                            ? page_text(page, " Charts show the first %d scenarios.", COLOURS)
                            : "");
    draw_lines(page, &chart);
}

static void spread_times(const Replays *replays, double *times)
{
    for (guint i = 0; i < POINTS; i++)
        times[i] = (double)replays->start + (double)(replays->end - replays->start) * (i + 0.5) / POINTS;
}

static void draw_series(Page *page, const Replays *replays, const char *quantity, const char *title,
                        double ceiling)
{
    double times[POINTS];
    double means[COLOURS][POINTS];
    spread_times(replays, times);
    for (guint i = 0; i < replays->count; i++)
        gpusim_schedule_get_series(replays->schedules[i], quantity, replays->start, replays->end, means[i],
                                   POINTS);
    Line lines[COLOURS];
    LineChart chart = chart_of(replays, times, means, lines);
    chart.title = title;
    chart.x = replays->time;
    chart.y = (Axis){title, UNIT_NUMBER, NULL};
    chart.ceiling = ceiling;
    draw_lines(page, &chart);
}

static int compare_reasons(gconstpointer a, gconstpointer b, gpointer census)
{
    double x = gpusim_census_get(census, *(const char *const *)a);
    double y = gpusim_census_get(census, *(const char *const *)b);
    return (x < y) - (x > y);
}

static const char *spell_reason(const char *figure)
{
    static const char *const words[][2] = {{"pending.Resources", "No room on the cluster"},
                                           {"pending.Priority", "Room, but not yet its turn"},
                                           {"pending.Reservation", "Its reservation had not begun"}};
    for (gsize i = 0; i < G_N_ELEMENTS(words); i++)
        if (strcmp(figure, words[i][0]) == 0)
            return words[i][1];
    return strchr(figure, '.') + 1;
}

/* Adds the reasons that are new, the weightiest first. */
static void gather_reasons(GPtrArray *reasons, GpusimCensus *census)
{
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    const char *name = NULL;
    for (guint i = 0; (name = gpusim_census_name(census, i)) != NULL; i++)
        if (g_str_has_prefix(name, "pending.") &&
            !g_ptr_array_find_with_equal_func(reasons, name, g_str_equal, NULL))
            g_ptr_array_add(own, (gpointer)name);
    g_ptr_array_sort_with_data(own, compare_reasons, census);
    for (guint i = 0; i < own->len; i++)
        g_ptr_array_add(reasons, g_ptr_array_index(own, i));
}

static gboolean has_causes(const GpusimCensus *census)
{
    return !isnan(gpusim_census_get(census, idle_causes[0].figure));
}

static void draw_reasons(Page *page, const Replays *replays)
{
    g_autoptr(GPtrArray) reasons = g_ptr_array_new();
    for (guint i = 0; i < replays->count; i++)
        gather_reasons(reasons, replays->censuses[i]);
    const char *rows[COLOURS];
    const char *parts[MOST_REASONS];
    double hours[COLOURS * MOST_REASONS] = {0};
    BarChart chart = {.title = "Why jobs waited",
                      .axis = {"Time in the queue (job-hours)", UNIT_NUMBER, NULL},
                      .rows = rows,
                      .parts = parts,
                      .part_count = MIN(reasons->len, MOST_REASONS),
                      .values = hours,
                      .first_colour = 1};
    for (guint i = 0; i < replays->count; i++) {
        for (guint reason = 0; reason < reasons->len; reason++) {
            guint part = MIN(reason, MOST_REASONS - 1);
            parts[part] = reason > part ? "Other limits" : spell_reason(g_ptr_array_index(reasons, reason));
            hours[chart.row_count * chart.part_count + part] +=
                fmax(0, gpusim_census_get(replays->censuses[i], g_ptr_array_index(reasons, reason)));
        }
        rows[chart.row_count] = replays->names[i];
        chart.row_count += has_causes(replays->censuses[i]);
    }
    if (reasons->len > 0)
        draw_bars(page, &chart);
}

void show_use_over_time(Page *page, const Replays *replays)
{
    double part_s = (double)(replays->end - replays->start) / POINTS;
    if (part_s == 0)
        return;
    html_section(page, "Use and queue over time",
                 part_s > 1 ? page_text(page, "Each point is the mean of %s.", page_duration(page, part_s))
                            : NULL);
    if (replays_count_gpus(replays) > 0)
        draw_series(page, replays, "gpus", "GPUs in use", replays_count_gpus(replays));
    if ((double)info_of(replays->clusters[0]).cpus > MOST_CPUS_PER_GPU * replays_count_gpus(replays))
        draw_series(page, replays, "cpus", "CPUs in use", (double)info_of(replays->clusters[0]).cpus);
    draw_series(page, replays, "waiting", "Jobs waiting", 0);
    draw_reasons(page, replays);
}

static void draw_idle_over_time(Page *page, const Replays *replays, guint replay)
{
    double times[POINTS];
    double means[IDLE_CAUSE_COUNT][POINTS];
    Line lines[IDLE_CAUSE_COUNT];
    spread_times(replays, times);
    for (int cause = 0; cause < IDLE_CAUSE_COUNT; cause++) {
        lines[cause] = (Line){.name = idle_causes[cause].title, .values = means[cause]};
        if (!gpusim_schedule_get_series(replays->schedules[replay], idle_causes[cause].figure, replays->start,
                                        replays->end, means[cause], POINTS))
            return;
    }
    draw_lines(page, &(LineChart){
                         .title = replays->count > 1
                                      ? page_text(page, "Idle GPUs over time: %s", replays->names[replay])
                                      : "Idle GPUs over time",
                         .x = replays->time,
                         .y = {"Idle GPUs", UNIT_NUMBER, NULL},
                         .xs = times,
                         .count = POINTS,
                         .lines = lines,
                         .line_count = IDLE_CAUSE_COUNT,
                         .stacks = TRUE,
                         .ceiling = replays_count_gpus(replays),
                     });
}

static const char *tell_idleness(Page *page, const Replays *replays)
{
    const GpusimCensus *census = replays->censuses[0];
    const IdleCause *chief = &idle_causes[1];
    for (int cause = 2; cause < IDLE_CAUSE_COUNT; cause++)
        if (gpusim_census_get(census, idle_causes[cause].figure) > gpusim_census_get(census, chief->figure))
            chief = &idle_causes[cause];
    const char *method =
        "Each GPU that a waiting job asks for explains at most one idle GPU, and the rest had no demand.";
    if (replays->count > 1)
        return page_text(page, "%s Each scenario is counted until its last job ends.", method);
    double share = gpusim_census_get(census, chief->figure) / gpusim_census_get(census, "idle.total");
    return share > 0 ? page_text(page, "%s The chief other cause is “%s”, with %s of the idle time.", method,
                                 chief->title, page_share(page, share))
                     : method;
}

void show_idle_gpus(Page *page, const Replays *replays)
{
    const char *rows[COLOURS];
    const char *parts[IDLE_CAUSE_COUNT];
    double hours[COLOURS * IDLE_CAUSE_COUNT];
    BarChart chart = {.title = "Idle GPU time by cause",
                      .axis = {"Idle time (GPU-hours)", UNIT_NUMBER, NULL},
                      .rows = rows,
                      .parts = parts,
                      .part_count = IDLE_CAUSE_COUNT,
                      .values = hours};
    gboolean any = FALSE;
    for (guint i = 0; i < replays->count; i++) {
        for (guint cause = 0; cause < IDLE_CAUSE_COUNT; cause++) {
            parts[cause] = idle_causes[cause].title;
            hours[chart.row_count * IDLE_CAUSE_COUNT + cause] =
                gpusim_census_get(replays->censuses[i], idle_causes[cause].figure);
        }
        rows[chart.row_count] = replays->names[i];
        chart.row_count += has_causes(replays->censuses[i]);
        any |= gpusim_census_get(replays->censuses[i], "idle.total") > 0;
    }
    if (!any || chart.row_count == 0)
        return;
    html_section(page, "Why GPUs stood idle", tell_idleness(page, replays));
    draw_bars(page, &chart);
    tabulate_idle(page, replays->names, (const GpusimCensus *const *)replays->censuses, replays->count);
    for (guint i = 0; i < replays->count && replays->count <= MOST_STACKS; i++)
        draw_idle_over_time(page, replays, i);
}
