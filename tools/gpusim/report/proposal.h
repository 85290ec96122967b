/* What a scenario changes, for a reader who has never seen slurm.conf. */
#pragma once

#include "report/page.h"

#include <jansson.h>

/* Such as "Add 2 nodes with 8 GPUs; let one user hold at most 4 GPUs at a time." */
const char *tell_proposal(Page *page, const json_t *scenario, const json_t *baseline);
