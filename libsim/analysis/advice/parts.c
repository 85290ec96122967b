#include "analysis/advice/parts.h"

#include "base/duration.h"

enum {
    /* A trace with less is not split. */
    FEWEST_JOBS = 300,
    SHORTEST_S = 2 * DAY_S,
    FEWEST_JOBS_IN_PART = FEWEST_JOBS / 6,
    /* A part of a larger trace is the stretch next to the split. */
    MOST_JOBS_IN_PART = 50000,
};

/* The time that all jobs have spent in the queue when the one at a place arrives. */
static double waited_before(const GpusimSchedule *today, guint place)
{
    gint64 now = submit_at(today->trace, place);
    double total_s = 0;
    for (guint i = 0; i < today->trace->jobs->len; i++)
        for (const Run *run = &today->runs[i]; run != NULL; run = schedule_earlier_run(today, run))
            total_s += run_started(run) ? (double)MAX(0, MIN(run->start, now) - run->eligible) : 0;
    return total_s;
}

/* The later part keeps a sixth of the jobs or, since a flood may hold nearly all of them, of the time. */
static guint find_latest_split(const GpusimTrace *trace, guint first)
{
    guint count = trace->jobs->len;
    gint64 end = submit_at(trace, count - 1);
    gint64 latest = end - (end - submit_at(trace, first)) / 6;
    guint place = count - (count - first) / 6;
    while (place < count - FEWEST_JOBS_IN_PART && submit_at(trace, place) < latest)
        place++;
    return place;
}

/* Where half of the waiting is over, so that both parts hold the trouble, but after a third of the jobs. */
static guint find_split(const GpusimTrace *trace, const GpusimSchedule *today, guint first)
{
    double half_s = (waited_before(today, first) + waited_before(today, trace->jobs->len - 1)) / 2;
    guint low = first + (trace->jobs->len - first) / 3;
    for (guint high = find_latest_split(trace, first); low < high;) {
        guint middle = low + (high - low) / 2;
        if (waited_before(today, middle) < half_s)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void parts_init(Parts *parts, const GpusimTrace *trace, const GpusimSchedule *today)
{
    guint count = trace->jobs->len;
    guint first = count_submitted_before(trace, trace->window_start);
    *parts = (Parts){GPUSIM_NO_TIME, *trace, *trace};
    if (count - first < FEWEST_JOBS || submit_at(trace, count - 1) - submit_at(trace, first) < SHORTEST_S)
        return;

    /* Jobs of one second stay together. */
    guint split = find_split(trace, today, first);
    while (split > first && submit_at(trace, split - 1) == submit_at(trace, split))
        split--;
    if (split - first < FEWEST_JOBS_IN_PART)
        return;
    parts->split = submit_at(trace, split);
    gboolean is_long = split - first > MOST_JOBS_IN_PART;
    excerpt_init(&parts->earlier, trace, today,
                 is_long ? submit_at(trace, split - MOST_JOBS_IN_PART) : GPUSIM_NO_TIME, split);
    excerpt_init(&parts->later, trace, today, parts->split, MIN(count, split + MOST_JOBS_IN_PART));
}

void parts_clear(Parts *parts)
{
    if (parts->split == GPUSIM_NO_TIME)
        return;
    excerpt_clear(&parts->earlier);
    excerpt_clear(&parts->later);
}
