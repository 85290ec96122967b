/* The first lines of a report: what is proposed, who gains, who pays, and how far to trust it. */
#pragma once

#include "report/html/markup.h"

#include <jansson.h>

/* `scenario` is a compared one or a piece of advice, and `fit` the document's, which may be null. */
void put_brief(Page *page, const char *proposal, const json_t *scenario, const json_t *fit);

/* The brief of a comparison or a study: on its choice, or else its only or its best scenario. */
void put_comparison_brief(Page *page, const json_t *document);

/* How well the model matches the real cluster, in a sentence. */
const char *tell_fit(Page *page, const json_t *fit);
