/* What a scenario changes, for a reader who has never seen slurm.conf. */
#pragma once

#include "report/page.h"

#include <jansson.h>

/* Such as "Add 2 nodes, to go from 24 to 32 GPUs; limit the GPUs that one user may hold to 4." */
const char *tell_proposal(Page *page, const json_t *scenario, const json_t *baseline);
