/* A scenario's range over the speeds of shared GPUs, from the "sharing" of its JSON. Without one, nothing. */
#pragma once

#include "report/page.h"

#include <jansson.h>

/* "cautious", "typical", "hopeful" and NULL. */
extern const char *const sharing_speeds[];

/* Appends sentences to a headline. */
void tell_range(GString *out, Page *page, const json_t *scenario);

void put_range(Page *page, const json_t *scenario);
