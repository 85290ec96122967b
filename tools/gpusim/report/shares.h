/* Delivered shares against their targets, as JSON and as tables. */
#pragma once

#include "report/page.h"

#include <gpusim/gpusim.h>
#include <jansson.h>

json_t *shares_json(const GpusimSchedule *schedule);

/* Nothing, unless a scenario of the comparison has fair-share, or its goal or --by asks about accounts. */
void put_shares(Page *page, const json_t *document);
