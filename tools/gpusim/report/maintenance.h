/* What a stop without a date costs by weekday and hour, as JSON and for people to read. */
#pragma once

#include "report/page.h"

#include <gpusim/gpusim.h>
#include <jansson.h>

enum {
    DAYS_IN_WEEK = 7,
    SLOTS_IN_DAY = 24 / GPUSIM_HOURS_BETWEEN_SLOTS,
    SLOT_FIGURES = 2
};

/* Adds "maintenance" to a scenario's JSON, unless `maintenance` is NULL or has no slots. */
void add_maintenance_json(json_t *scenario, const GpusimMaintenance *maintenance);

/* The first of the scenarios that has one, or NULL. */
const json_t *find_maintenance(const json_t *scenarios);

/* The costs of each that has one, and then `one_stop_note`. */
void put_maintenance(Page *page, const json_t *scenarios);
extern const char one_stop_note[];

/* The slots by day and hour; NULL where none was tried. */
typedef struct {
    const char *days[DAYS_IN_WEEK];
    guint day_count;
    const json_t *slots[DAYS_IN_WEEK][SLOTS_IN_DAY];
} SlotGrid;

void slot_grid_init(SlotGrid *grid, const json_t *maintenance);

typedef struct {
    const char *title, *member;
} SlotFigure;

/* What the grids show: the use that is lost to draining, or to an outage itself, and the extra waiting. */
void choose_slot_figures(const json_t *scenario, SlotFigure figures[SLOT_FIGURES]);
const char *tell_slot_figure(Page *page, const json_t *slot, const SlotFigure *figure);

/* Such as "Sunday 08:00". */
const char *tell_slot(Page *page, const json_t *slot);

/* What the "cheapest", "typical" or "dearest" slot costs. */
const char *tell_cost(Page *page, const json_t *scenario, const char *slot_name);

/* Sentences about the cheapest slot: what follows the stop, and how far the choice holds. */
const char *tell_aftermath(Page *page, const json_t *maintenance);
const char *tell_slot_confidence(Page *page, const json_t *maintenance);
