/* What each scenario costs, against the figure that the goal is about. */
#pragma once

#include "report/html/markup.h"

#include <jansson.h>

/* Nothing, unless the comparison's scenarios have costs. Without a goal, the figure is the mean wait. */
void draw_costs(Page *page, const json_t *document);
