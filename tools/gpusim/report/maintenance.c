#include "report/maintenance.h"

#include "report/json.h"
#include "report/metrics.h"

#include <math.h>

static json_t *slot_json(const GpusimMaintenance *maintenance, gsize index)
{
    GpusimSlot slot = {.size = sizeof slot};
    if (!gpusim_maintenance_get_slot(maintenance, index, &slot))
        return NULL;
    const struct {
        const char *name;
        double value;
    } figures[] = {
        {"extra_wait_hours", slot.extra_wait_hours},
        {"least_extra_wait_hours", slot.least_extra_wait_hours},
        {"most_extra_wait_hours", slot.most_extra_wait_hours},
        {"drain_gpu_hours", slot.drain_gpu_hours},
        {"drain_cpu_hours", slot.drain_cpu_hours},
        {"stop_gpu_hours", slot.stop_gpu_hours},
        {"stop_cpu_hours", slot.stop_cpu_hours},
        {"jobs_killed", slot.jobs_killed},
        {"recovery", slot.recovery_s},
    };
    json_t *object = json_pack("{ss si}", "day", slot.day, "hour", slot.hour);
    for (gsize i = 0; i < G_N_ELEMENTS(figures); i++)
        json_object_set_new(object, figures[i].name, number_json(figures[i].value));
    return object;
}

static gboolean counts_gpus(const json_t *scenario)
{
    return number_at(scenario, "utilization.gpu") > 0;
}

static gboolean is_foreseen(const json_t *scenario)
{
    return number_at(scenario, "maintenance.notice") > 0;
}

const char *tell_slot(Page *page, const json_t *slot)
{
    return page_text(page, "%s %02.0f:00", text_at(slot, "day"), number_at(slot, "hour"));
}

const char *tell_cost(Page *page, const json_t *scenario, const char *slot_name)
{
    const json_t *slot = json_object_get(json_object_get(scenario, "maintenance"), slot_name);
    gboolean gpus = counts_gpus(scenario);
    const char *unit = gpus ? "GPU" : "CPU";
    const char *drain = page_count(page, number_at(slot, gpus ? "drain_gpu_hours" : "drain_cpu_hours"));
    const char *stop = page_count(page, number_at(slot, gpus ? "stop_gpu_hours" : "stop_cpu_hours"));
    double killed = number_at(slot, "jobs_killed");
    return page_text(
        page, "%s, %s%s hours of extra waiting over all jobs",
        is_foreseen(scenario)
            ? page_text(page, "%s %s-hours lost to draining and %s in the stop", drain, unit, stop)
            : page_text(page, "%s %s-hours lost in the stop", stop, unit),
        killed > 0 ? page_text(page, "%s jobs killed, ", page_amount(page, killed)) : "",
        page_count(page, number_at(slot, "extra_wait_hours")));
}

const char *tell_slot_confidence(Page *page, const json_t *maintenance)
{
    const char *word = text_at(maintenance, "confidence");
    double weeks = number_at(maintenance, "weeks");
    if (g_str_equal(word, "cannot-tell"))
        return "The replay does not match the record, so it cannot tell what the real cluster would lose.";
    if (weeks < 2)
        return "The choice is unclear: the trace has only one week in which to try each time.";
    return page_text(
        page,
        "The choice is %s. As a test, each week got the time that is cheapest in the other weeks. That time "
        "was in the week's cheaper half in %.0f of %.0f weeks.%s",
        word, number_at(maintenance, "weeks_confirmed"), weeks,
        weeks < 5 ? " It takes 5 weeks to be sure." : "");
}

static char *headline_of(const json_t *scenario)
{
    g_autoptr(Page) words = page_new(FALSE);
    const json_t *maintenance = json_object_get(scenario, "maintenance");
    const char *confidence = text_at(maintenance, "confidence");
    return g_strdup_printf("A stop of %s %s least if it begins on %s: %s.",
                           page_duration(words, number_at(maintenance, "duration")),
                           g_str_equal(confidence, "sure")     ? "costs"
                           : g_str_equal(confidence, "likely") ? "probably costs"
                                                               : "may cost",
                           tell_slot(words, json_object_get(maintenance, "cheapest")),
                           tell_cost(words, scenario, "cheapest"));
}

void add_maintenance_json(json_t *scenario, const GpusimMaintenance *maintenance)
{
    static const char *const figures[] = {"duration",        "nodes", "notice",         "weeks",
                                          "weeks_confirmed", "start", "week_wait_hours"};
    static const char *const chosen[] = {"cheapest", "typical", "dearest"};
    if (maintenance == NULL || isnan(gpusim_maintenance_get(maintenance, "start")))
        return;
    json_t *object = json_pack("{ss}", "confidence", gpusim_maintenance_get_confidence(maintenance));
    json_object_set_new(scenario, "maintenance", object);
    for (gsize i = 0; i < G_N_ELEMENTS(figures); i++)
        add_metric_json(object, figures[i], gpusim_maintenance_get(maintenance, figures[i]));
    for (gsize i = 0; i < G_N_ELEMENTS(chosen); i++)
        json_object_set_new(object, chosen[i],
                            slot_json(maintenance, (gsize)gpusim_maintenance_get(maintenance, chosen[i])));
    g_autofree char *headline = headline_of(scenario);
    json_object_set_new(object, "headline", json_string(headline));
    json_t *slots = json_array();
    for (json_t *slot = NULL; (slot = slot_json(maintenance, json_array_size(slots))) != NULL;)
        json_array_append_new(slots, slot);
    json_object_set_new(object, "slots", slots);
}

void choose_slot_figures(const json_t *scenario, SlotFigure figures[SLOT_FIGURES])
{
    static const SlotFigure lost[2][2] = {
        {{"CPU-hours lost in the stop", "stop_cpu_hours"}, {"GPU-hours lost in the stop", "stop_gpu_hours"}},
        {{"CPU-hours lost to draining", "drain_cpu_hours"},
         {"GPU-hours lost to draining", "drain_gpu_hours"}},
    };
    figures[0] = lost[is_foreseen(scenario)][counts_gpus(scenario)];
    figures[1] = (SlotFigure){"Extra waiting, in job-hours", "extra_wait_hours"};
}

void slot_grid_init(SlotGrid *grid, const json_t *maintenance)
{
    const json_t *slots = json_object_get(maintenance, "slots");
    *grid = (SlotGrid){0};
    for (gsize i = 0; i < json_array_size(slots); i++) {
        const json_t *slot = json_array_get(slots, i);
        if (grid->day_count == 0 || !g_str_equal(grid->days[grid->day_count - 1], text_at(slot, "day")))
            grid->days[grid->day_count++] = text_at(slot, "day");
        grid->slots[grid->day_count - 1][(int)number_at(slot, "hour") / GPUSIM_HOURS_BETWEEN_SLOTS] = slot;
    }
}

const char *tell_slot_figure(Page *page, const json_t *slot, const SlotFigure *figure)
{
    return slot != NULL ? page_count(page, number_at(slot, figure->member)) : "-";
}

static void put_grid(Page *page, const SlotGrid *grid, const SlotFigure *figure)
{
    page_begin_table(page, 1 + SLOTS_IN_DAY);
    page_cell(page, figure->title);
    for (int column = 0; column < SLOTS_IN_DAY; column++)
        page_cell(page, page_text(page, "%02d:00", column * GPUSIM_HOURS_BETWEEN_SLOTS));
    for (guint day = 0; day < grid->day_count; day++) {
        page_cell(page, grid->days[day]);
        for (int column = 0; column < SLOTS_IN_DAY; column++)
            page_cell(page, tell_slot_figure(page, grid->slots[day][column], figure));
    }
    page_end_table(page);
}

const char *tell_aftermath(Page *page, const json_t *maintenance)
{
    const char *spread =
        page_text(page, "From week to week, its extra waiting is %s to %s hours. ",
                  page_count(page, number_at(maintenance, "cheapest.least_extra_wait_hours")),
                  page_count(page, number_at(maintenance, "cheapest.most_extra_wait_hours")));
    double recovery_s = number_at(maintenance, "cheapest.recovery");
    return page_text(page,
                     "%sThe cluster catches up %s. In a week without a stop, jobs wait %s hours in all.",
                     number_at(maintenance, "weeks") > 1 ? spread : "",
                     recovery_s > 0 ? page_text(page, "in %s", page_duration(page, recovery_s)) : "at once",
                     page_count(page, number_at(maintenance, "week_wait_hours")));
}

static void put_one(Page *page, const json_t *scenario)
{
    const json_t *maintenance = json_object_get(scenario, "maintenance");
    page_paragraph(page, text_at(maintenance, "headline"));
    page_fact(page, "Stop", "%s", text_at(scenario, "name"));
    page_fact(page, "Cheapest", "%s. %s", tell_slot(page, json_object_get(maintenance, "cheapest")),
              tell_aftermath(page, maintenance));
    page_fact(page, "Typical", "%s", tell_cost(page, scenario, "typical"));
    page_fact(page, "Dearest", "%s: %s", tell_slot(page, json_object_get(maintenance, "dearest")),
              tell_cost(page, scenario, "dearest"));
    page_fact(page, "Trust", "%s", tell_slot_confidence(page, maintenance));
    SlotGrid grid;
    SlotFigure figures[SLOT_FIGURES];
    slot_grid_init(&grid, maintenance);
    choose_slot_figures(scenario, figures);
    for (int i = 0; i < SLOT_FIGURES; i++)
        put_grid(page, &grid, &figures[i]);
}

const json_t *find_maintenance(const json_t *scenarios)
{
    for (gsize i = 0; i < json_array_size(scenarios); i++)
        if (json_object_get(json_array_get(scenarios, i), "maintenance") != NULL)
            return json_array_get(scenarios, i);
    return NULL;
}

const char one_stop_note[] = "The rest compares the whole trace with one stop, at its cheapest time in a "
                             "middling week. Add StartTime= to choose the date yourself.";

void put_maintenance(Page *page, const json_t *scenarios)
{
    for (gsize i = 0; i < json_array_size(scenarios); i++)
        if (json_object_get(json_array_get(scenarios, i), "maintenance") != NULL)
            put_one(page, json_array_get(scenarios, i));
    if (find_maintenance(scenarios) != NULL)
        page_paragraph(page, one_stop_note);
}
