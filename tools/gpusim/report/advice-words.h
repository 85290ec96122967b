/* Parts of the advice's JSON in sentences. The text lasts as long as the page. */
#pragma once

#include "report/page.h"

#include <jansson.h>

/* The decision, from a document that has all but its "headline". */
const char *tell_decision(Page *page, const json_t *document);

const char *tell_bottleneck(Page *page, const json_t *bottleneck);

/* Of a "gain" or an "aim": such as "the mean wait" or "wait.p90". */
const char *tell_aim(Page *page, const json_t *aim);

/* Of a piece of advice or of hardware: "the mean wait falls from 2h 52m to 2h 23m (-17%)". */
const char *tell_gain(Page *page, const json_t *advice);

/* With a capital. */
const char *tell_title(Page *page, const json_t *advice);

/* With its number, or for hardware as "Beyond settings: ...". */
const char *tell_heading(Page *page, const json_t *advice, gsize index);

/* An element of "turned_down", with its change and its reason. */
const char *tell_turned_down(Page *page, const json_t *entry);
