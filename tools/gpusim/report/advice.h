/* Advice as JSON, from which every other format is made. */
#pragma once

#include "report/page.h"
#include "scenarios/scenario.h"

#include <jansson.h>

/* `today` has the advice's schedule. */
json_t *advice_json(const GpusimAdvice *advice, const Scenario *today);

/* Its parts. `advice` is an element of "advice" or "hardware", and is put without its title. */
void put_diagnosis(Page *page, const json_t *document);
void put_suggestion(Page *page, const json_t *document, const json_t *advice);
void put_turned_down(Page *page, const json_t *document);

/* Its warnings go to standard error. */
void print_advice(const json_t *document, Format format);
