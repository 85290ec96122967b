/* The summary of a replay, in each format. */
#pragma once

#include "report/page.h"
#include "report/result.h"

#include <jansson.h>

json_t *result_json(const Result *result);
void print_summary(const Result *result, Format format);

/* The parts of its page. */
void put_misfits(Page *page, const Result *result);
void put_summary_facts(Page *page, const Result *result);
void put_summary_tables(Page *page, const Result *result);
