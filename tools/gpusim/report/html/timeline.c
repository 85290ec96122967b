/* Which job held which GPU, and when. Of a large replay it shows the first nodes around the longest queue. */
#include "report/html/label.h"
#include "report/html/replays.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_TIMELINES = 4,
    MOST_GPUS = 64,
    MOST_BARS = 4000, /* in all the timelines together */
    MOST_LANES = 16,  /* jobs on one GPU at a time */
    QUEUE_POINTS = 500,
    LEAST_LEFT = 150,
    RIGHT = 28,
};

typedef struct {
    gint64 start, end;
    gsize run;
    guint row, lane;
} Bar;

typedef struct {
    const GpusimCluster *cluster;
    const GpusimSchedule *schedule;
    GHashTable *first_rows; /* a node's name -> the row of its first GPU */
    guint rows;
    gboolean has_more_rows;
    GArray *bars;
    guint lanes[MOST_GPUS]; /* of each row */
} Timeline;

/* The time that is shown, and the users who get a colour. */
typedef struct {
    gint64 from, to;
    const char *users[COLOURS];
    gboolean has_others;
} View;

static void add_bars(Timeline *timeline, Bar bar, char *gpu_index)
{
    for (char *node = NULL; (node = strsep(&gpu_index, ";")) != NULL;) {
        char *devices = strrchr(node, ':');
        gpointer first_row = NULL;
        if (devices == NULL)
            continue;
        *devices = '\0';
        if (!g_hash_table_lookup_extended(timeline->first_rows, node, NULL, &first_row))
            continue;
        do {
            bar.row = GPOINTER_TO_UINT(first_row) + (guint)strtoul(devices + 1, &devices, 10);
            if (bar.row < timeline->rows)
                g_array_append_val(timeline->bars, bar);
        } while (*devices == ',');
    }
}

static void timeline_init(Timeline *timeline, const GpusimCluster *cluster, const GpusimSchedule *schedule)
{
    *timeline = (Timeline){.cluster = cluster,
                           .schedule = schedule,
                           .first_rows = g_hash_table_new(g_str_hash, g_str_equal),
                           .bars = g_array_new(FALSE, FALSE, sizeof(Bar))};
    const char *node = NULL;
    gint64 gpus = 0;
    for (gsize i = 0; (node = gpusim_cluster_get_node(cluster, i, &gpus)) != NULL; i++) {
        if (gpus > 0 && timeline->rows < MOST_GPUS)
            g_hash_table_insert(timeline->first_rows, (gpointer)node, GUINT_TO_POINTER(timeline->rows));
        timeline->has_more_rows |= timeline->rows + gpus > MOST_GPUS;
        timeline->rows = (guint)MIN(MOST_GPUS, timeline->rows + gpus);
    }
    g_autoptr(GString) gpu_index = g_string_new(NULL);
    for (gsize i = 0; i < gpusim_schedule_count_runs(schedule); i++) {
        GpusimRun run = {.size = sizeof run};
        gpusim_schedule_get_run(schedule, i, &run);
        gpusim_schedule_append_gpu_index(schedule, i, g_string_truncate(gpu_index, 0));
        add_bars(timeline, (Bar){.start = run.start, .end = run.end, .run = i}, gpu_index->str);
    }
}

static gboolean is_in_view(const Bar *bar, const View *view)
{
    return MIN(bar->end, view->to) > MAX(bar->start, view->from);
}

static gint64 find_longest_queue(const Replays *replays)
{
    double waiting[QUEUE_POINTS];
    gint64 longest = 0;
    gpusim_schedule_get_series(replays->schedules[0], "waiting", replays->start, replays->end, waiting,
                               QUEUE_POINTS);
    for (gint64 i = 0; i < QUEUE_POINTS; i++)
        longest = waiting[i] > waiting[longest] ? i : longest;
    return replays->start + (replays->end - replays->start) * longest / QUEUE_POINTS;
}

static guint count_in_view(const Timeline *timeline, const View *view)
{
    guint count = 0;
    for (guint i = 0; i < timeline->bars->len; i++)
        count += is_in_view(&g_array_index(timeline->bars, Bar, i), view);
    return count;
}

static void narrow_view(View *view, const Timeline *timeline, gint64 centre, guint most_bars)
{
    while (count_in_view(timeline, view) > most_bars) {
        gint64 span = (view->to - view->from) * 2 / 3;
        view->from = CLAMP(centre - span / 2, view->from, view->to - span);
        view->to = view->from + span;
    }
}

static GpusimRun run_of(const Timeline *timeline, const Bar *bar)
{
    GpusimRun run = {.size = sizeof run};
    gpusim_schedule_get_run(timeline->schedule, bar->run, &run);
    return run;
}

/* Colour 0 is for everyone else. */
static void choose_users(View *view, const Timeline *timeline)
{
    g_autoptr(GHashTable) held_s = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (guint i = 0; i < timeline->bars->len; i++) {
        const Bar *bar = &g_array_index(timeline->bars, Bar, i);
        const char *user = is_in_view(bar, view) ? run_of(timeline, bar).user : "";
        if (*user != '\0' && !g_hash_table_contains(held_s, user))
            g_hash_table_insert(held_s, (gpointer)user, g_new0(gint64, 1));
        if (*user != '\0')
            *(gint64 *)g_hash_table_lookup(held_s, user) +=
                MIN(bar->end, view->to) - MAX(bar->start, view->from);
    }
    for (int colour = 1; colour < COLOURS && g_hash_table_size(held_s) > 0; colour++) {
        gint64 most = 0;
        for (guint i = 0; i < timeline->bars->len; i++) {
            const Bar *bar = &g_array_index(timeline->bars, Bar, i);
            const gint64 *own =
                is_in_view(bar, view) ? g_hash_table_lookup(held_s, run_of(timeline, bar).user) : NULL;
            if (own != NULL && *own > most) {
                most = *own;
                view->users[colour] = run_of(timeline, bar).user;
            }
        }
        g_hash_table_remove(held_s, view->users[colour]);
    }
    view->has_others = g_hash_table_size(held_s) > 0;
}

static guint colour_of(const View *view, const char *user)
{
    for (guint colour = 1; colour < COLOURS; colour++)
        if (g_strcmp0(view->users[colour], user) == 0)
            return colour;
    return view->users[1] == NULL;
}

static int compare_bars(gconstpointer a, gconstpointer b)
{
    gint64 x = ((const Bar *)a)->start;
    gint64 y = ((const Bar *)b)->start;
    return (x > y) - (x < y);
}

/* Keeps the bars in view, and gives jobs that share a GPU a lane each. A job's bars stay side by side. */
static void lay_out(Timeline *timeline, const View *view)
{
    gint64 taken_until[MOST_GPUS][MOST_LANES];
    guint count = 0;
    g_array_sort(timeline->bars, compare_bars);
    for (guint i = 0; i < timeline->bars->len; i++) {
        Bar bar = g_array_index(timeline->bars, Bar, i);
        if (!is_in_view(&bar, view))
            continue;
        while (bar.lane < MIN(timeline->lanes[bar.row], MOST_LANES - 1) &&
               taken_until[bar.row][bar.lane] > bar.start)
            bar.lane++;
        timeline->lanes[bar.row] = MAX(timeline->lanes[bar.row], bar.lane + 1);
        taken_until[bar.row][bar.lane] = bar.end;
        g_array_index(timeline->bars, Bar, count++) = bar;
    }
    g_array_set_size(timeline->bars, count);
}

/* A label for each row, or where rows are too low for that, for each node's first and NULL for the others. */
static GPtrArray *label_rows(Page *page, const Timeline *timeline, double height)
{
    GPtrArray *labels = g_ptr_array_new();
    const char *node = NULL;
    gint64 gpus = 0;
    for (gsize i = 0; (node = gpusim_cluster_get_node(timeline->cluster, i, &gpus)) != NULL; i++)
        for (gint64 device = 0; device < gpus && labels->len < timeline->rows; device++) {
            const char *type = gpusim_cluster_get_gpu_type(timeline->cluster, node, device);
            const char *label = height >= LINE_HEIGHT
                                    ? page_text(page, "%s:%" G_GINT64_FORMAT " %s", node, device, type)
                                    : page_text(page, "%s %s", node, type);
            g_ptr_array_add(labels, device == 0 || height >= LINE_HEIGHT ? (gpointer)label : NULL);
        }
    return labels;
}

static double find_left_edge(const GPtrArray *labels)
{
    double left = LEAST_LEFT;
    for (guint row = 0; row < labels->len; row++)
        left = MAX(left, labels->pdata[row] != NULL ? label_width(labels->pdata[row]) + 8 : 0);
    return MIN(left, CHART_WIDTH / 2.0);
}

/* A row has room for one line, so a label that is still too wide is squeezed. */
static void draw_rows(Page *page, const GPtrArray *labels, double left, double height)
{
    for (guint row = 0; row < labels->len; row++) {
        const char *label = labels->pdata[row];
        html(page, "<rect class=lane x=%.0f y=%.1f width=%.0f height=%.1f />", left, row * height + 0.5,
             CHART_WIDTH - left - RIGHT, height - 1);
        if (label != NULL)
            html(page, "<text class=end x=%.0f y=%.1f%s>%s</text>", left - 8, (row + 0.5) * height + 4,
                 label_width(label) > left
                     ? page_text(page, " textLength=%.0f lengthAdjust=spacingAndGlyphs", left - 10)
                     : "",
                 html_text(page, label));
    }
}

static void begin_job(Page *page, const GpusimRun *run, guint colour)
{
    html(page, "<g class='job c%u'><title>Job %s %s\n", colour,
         html_short_text(page, run->job_id, LONGEST_ON_HOVER),
         html_short_text(page, run->name, LONGEST_ON_HOVER));
    if (*run->user != '\0')
        html(page, "%s\n", html_short_text(page, run->user, LONGEST_ON_HOVER));
    html(page, "waited %s, ran %s</title>", page_duration(page, (double)MAX(0, run->start - run->eligible)),
         page_duration(page, (double)(run->end - run->start)));
}

static void draw_jobs(Page *page, const Timeline *timeline, const View *view, const Scale *scale,
                      double row_height)
{
    const Bar *bars = (const Bar *)timeline->bars->data;
    for (guint i = 0; i < timeline->bars->len; i++) {
        GpusimRun run = run_of(timeline, &bars[i]);
        double left = scale_place(scale, (double)run.start);
        double width = scale_place(scale, (double)run.end) - left;
        double height = (row_height - 1) / timeline->lanes[bars[i].row];
        double top = bars[i].row * row_height + 0.5 + bars[i].lane * height;
        if (i == 0 || bars[i - 1].run != bars[i].run)
            begin_job(page, &run, colour_of(view, run.user));
        html(page, "<path d='M%.1f %.1fh%.1fv%.1fH%.1f'/>", left, top, MAX(0.4, width - MIN(1, width / 4)),
             height - (timeline->lanes[bars[i].row] > 1 ? 0.5 : 0), left);
        if (height >= 12 && width > 8 + 7.0 * (double)strlen(run.job_id))
            html(page, "<text x=%.0f y=%.0f>%s</text>", left + 4, top + height / 2 + 4,
                 html_text(page, run.job_id));
        if (i + 1 == timeline->bars->len || bars[i + 1].run != bars[i].run)
            html(page, "</g>\n");
    }
}

static void draw_timeline(Page *page, Timeline *timeline, const View *view, Axis time, const char *title)
{
    lay_out(timeline, view);
    double row_height = CLAMP(480.0 / timeline->rows, 8, 30);
    double bottom = timeline->rows * row_height;
    g_autoptr(GPtrArray) labels = label_rows(page, timeline, row_height);
    double left = find_left_edge(labels);
    Scale scale = scale_new(page, time, (double)view->from, (double)view->to, left, CHART_WIDTH - RIGHT);
    chart_begin(page, title, FALSE);
    for (guint colour = 1; colour < COLOURS && view->users[colour] != NULL; colour++)
        chart_add_key(page, view->users[colour], colour, FALSE);
    if (view->has_others)
        chart_add_key(page, "others", 0, FALSE);
    chart_begin_picture(page, title, CHART_WIDTH, bottom + scale_height_below(&scale));
    draw_rows(page, labels, left, row_height);
    scale_draw_below(page, &scale, 0, bottom);
    draw_jobs(page, timeline, view, &scale, row_height);
    chart_end(page, NULL);
}

void show_timelines(Page *page, const Replays *replays)
{
    if (replays_count_gpus(replays) == 0 || replays->end == replays->start)
        return;
    guint count = MIN(replays->count, MOST_TIMELINES);
    Timeline timelines[MOST_TIMELINES];
    View view = {.from = replays->start, .to = replays->end};
    gint64 centre = find_longest_queue(replays);
    const Timeline *first = NULL;
    for (guint i = 0; i < count; i++) {
        timeline_init(&timelines[i], replays->clusters[i], replays->schedules[i]);
        narrow_view(&view, &timelines[i], centre, MOST_BARS / count);
        first = first == NULL && timelines[i].bars->len > 0 ? &timelines[i] : first;
    }
    if (first != NULL) {
        choose_users(&view, first);
        html_section(
            page, "Jobs on GPUs",
            page_text(
                page, "A row for each GPU%s and a bar for each job%s.%s",
                first->has_more_rows ? page_text(page, " of the first %d,", MOST_GPUS) : "",
                view.users[1] != NULL ? ", coloured by user" : "",
                view.to - view.from < replays->end - replays->start
                    ? page_text(
                          page,
                          " This is the %s around the longest queue; --from and --to choose another time.",
                          page_duration(page, (double)(view.to - view.from)))
                    : ""));
    }
    for (guint i = 0; i < count; i++) {
        if (timelines[i].bars->len > 0)
            draw_timeline(page, &timelines[i], &view, replays->time, replays->names[i]);
        g_hash_table_unref(timelines[i].first_rows);
        g_array_unref(timelines[i].bars);
    }
}
