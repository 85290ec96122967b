/* The result of a validation, in each format. */
#pragma once

#include "report/page.h"
#include "scenarios/replay.h"

#include <jansson.h>

typedef struct {
    const Options *options;
    const Replay *replay;
    GpusimValidation *whole;
    GPtrArray *causes, *events;
    GPtrArray *keys;
    GPtrArray *groups; /* for each key, an array of GpusimValidation */
} Findings;

json_t *validation_json(const Findings *findings);
void print_validation(const Findings *findings, Format format);

/* The parts of its page. */
void put_validation_facts(Page *page, const Findings *findings);
void put_validation_tables(Page *page, const Findings *findings);
void put_causes(Page *page, const Findings *findings);

/* What to do about a match that is rough or poor; otherwise NULL. */
const char *tell_next_step(Page *page, const Findings *findings);

void print_validation_page(const Findings *findings, gboolean markdown);
