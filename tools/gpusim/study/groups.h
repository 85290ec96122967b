/* What --by shows of a study. */
#pragma once

#include "report/page.h"

#include <jansson.h>

/* For each key, each group's mean wait in each scenario. */
void put_study_groups(Page *page, const json_t *scenarios);
