/* What a calibration found. */
#pragma once

#include <gpusim/calibration.h>

struct GpusimCalibration {
    GPtrArray *entries, *alternatives; /* of GpusimCause */
    char *summary;
    GPtrArray *notes;          /* NULL-terminated */
    GpusimMatch before, after; /* `size` is 0 if there was no such replay */
    guint tried;
    gboolean budget_hit;
};
