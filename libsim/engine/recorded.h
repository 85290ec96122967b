/* The schedule as it really was. */
#pragma once

#include "model/schedule.h"

gboolean follow_record(GpusimSchedule *schedule, GError **error);
