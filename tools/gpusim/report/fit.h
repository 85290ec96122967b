/* The record beside the replay: how well a baseline's waits match those of the real cluster. */
#pragma once

#include "report/page.h"

#include <gpusim/gpusim.h>
#include <jansson.h>

/* {"verdict", "recorded", "simulated", "error"} as validate gives them, or JSON's null if `fit` is NULL. */
json_t *fit_json(const GpusimValidation *fit);

/* An error over time, in percent. */
const char *page_error(Page *page, double error);

/* These take that value, and do nothing with a null or missing one. */

/* A fact with both waits. */
void put_fit(Page *page, const json_t *fit);

/* If the fit is poor: an alert on the page, or for output that has no place for one, a warning. */
void put_poor_fit(Page *page, const json_t *fit);
void warn_of_poor_fit(const json_t *fit);
