/* The choices that are settings of slurm.conf: priority, backfill and the time between jobs. */
#pragma once

#include "analysis/calibration/model.h"

/* Sets their counts of options, and their part of the first guess. */
void settings_offer(Choices *choices);

void settings_add_entries(const Choices *choices, const Model *model, GPtrArray *entries);

/* The lines that turn one model into another that differs only in settings. The caller frees them. */
char *settings_format_change(const Choices *choices, const Model *from, const Model *to);
