/* The sections of a report that show one replay, or several of the same jobs side by side. */
#pragma once

#include "report/html/chart.h"

#include <gpusim/gpusim.h>

/* The first few replays, which are as many as can be told apart in a chart. */
typedef struct {
    guint count, left_out;
    const char *names[COLOURS];
    const GpusimCluster *clusters[COLOURS];
    const GpusimSchedule *schedules[COLOURS + 1]; /* NULL-terminated */
    GpusimCensus *censuses[COLOURS];
    Axis time;
    gint64 start, end; /* of all of them together */
} Replays;

/* `replays` must be zeroed at first. Nothing is copied. */
void replays_add(Replays *replays, const char *name, const GpusimTrace *trace, const GpusimCluster *cluster,
                 const GpusimSchedule *schedule);
void replays_clear(Replays *replays);

/* The most GPUs that any of their clusters has. */
double replays_count_gpus(const Replays *replays);

/* A chart alone, for a section of the caller's. */
void draw_waits(Page *page, const Replays *replays);

/* Each is a whole section, or nothing where it does not apply. */
void show_use_over_time(Page *page, const Replays *replays);
void show_idle_gpus(Page *page, const Replays *replays);
void show_timelines(Page *page, const Replays *replays);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Replays, replays_clear)
