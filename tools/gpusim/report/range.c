#include "report/range.h"

#include "report/describe.h"
#include "report/metrics.h"

#include <math.h>

const char *const sharing_speeds[] = {"cautious", "typical", "hopeful", NULL};

#define WHOLE_GPU_WAIT "wait.whole_gpu_mean"

static const json_t *change_at(const json_t *range, const char *speeds, const char *metric)
{
    return change_in(json_object_get(range, speeds), metric);
}

/* "+1h 2m (worse)", "-5m 0s (unclear)" and so on, for the three speeds. */
static const char *list_changes(Page *page, const json_t *range, const char *metric)
{
    const char *each[3];
    for (int i = 0; i < 3; i++) {
        const json_t *change = change_at(range, sharing_speeds[i], metric);
        each[i] = page_text(page, "%s (%s)", page_delta(page, metric, number_at(change, "delta")),
                            text_at(change, "verdict"));
    }
    return page_text(page, "%s, %s and %s", each[0], each[1], each[2]);
}

/* What sharing does, in words; NULL if no break-even was looked for. */
static const char *break_even_of(Page *page, const json_t *range)
{
    double speed = number_at(range, "break_even");
    if (json_object_get(range, "break_even") == NULL)
        return NULL;
    if (isnan(speed))
        return "does not pay off even if jobs keep all their speed";
    return page_text(page, "pays off if jobs keep %s%.0f%% of their speed", speed < 1 ? "at least " : "",
                     100 * speed);
}

void tell_range(GString *out, Page *page, const json_t *scenario)
{
    const json_t *range = json_object_get(scenario, "sharing");
    if (range == NULL)
        return;
    g_string_append_printf(
        out,
        " The cost of sharing a GPU is uncertain: at cautious, typical and hopeful speeds the mean "
        "turnaround changes by %s.",
        list_changes(page, range, "turnaround.mean"));
    if (break_even_of(page, range) != NULL)
        g_string_append_printf(out, " It %s.", break_even_of(page, range));
    if (number_at(range, "whole_gpu_jobs.compared") > 0)
        g_string_append_printf(out, " For jobs that need whole GPUs, the mean wait changes by %s.",
                               list_changes(page, range, WHOLE_GPU_WAIT));
    if (number_at(range, "whole_gpu_jobs.dropped") > 0)
        g_string_append_printf(out, " Of the jobs that need whole GPUs, %s can no longer run.",
                               page_count(page, number_at(range, "whole_gpu_jobs.dropped")));
}

static void put_changes(Page *page, const json_t *range, const char *title, const char *metric)
{
    page_cell(page, title);
    for (const char *const *speeds = sharing_speeds; *speeds != NULL; speeds++) {
        const json_t *change = change_at(range, *speeds, metric);
        page_cell(page,
                  page_text(page, "%s, %s", page_change(page, metric, change), text_at(change, "verdict")));
    }
}

void put_range(Page *page, const json_t *scenario)
{
    const json_t *range = json_object_get(scenario, "sharing");
    if (range == NULL)
        return;
    page_begin_table(page, 4);
    page_cell(page, "By the cost of sharing");
    for (const char *const *speeds = sharing_speeds; *speeds != NULL; speeds++)
        page_cell(page, *speeds);
    page_cell(page, "Speed kept while sharing");
    for (const char *const *speeds = sharing_speeds; *speeds != NULL; speeds++)
        page_cell(page, page_share(page, number_at(json_object_get(range, *speeds), "speed")));
    put_changes(page, range, "Mean wait", "wait.mean");
    put_changes(page, range, "Mean turnaround", "turnaround.mean");
    if (number_at(range, "whole_gpu_jobs.compared") > 0)
        put_changes(page, range, "Mean wait for whole GPUs", WHOLE_GPU_WAIT);
    page_cell(page, "Jobs newly timed out");
    for (const char *const *speeds = sharing_speeds; *speeds != NULL; speeds++)
        page_cell(page,
                  page_count(page, number_at(json_object_get(range, *speeds), "comparison.newly.timed_out")));
    page_end_table(page);
    if (break_even_of(page, range) != NULL)
        page_paragraph(page, page_text(page, "Break-even: it %s.", break_even_of(page, range)));
}
