/* The search for what makes a replay differ from the real cluster. Its evidence is the jobs that really
 * started well after the replay started them. */
#pragma once

#include "analysis/validation.h"
#include "model/record.h"

enum {
    MOST_CAUSES_OF_A_KIND = 5
};

/* Such a job, at one moment of the wait that the replay lacks. */
typedef struct {
    guint32 job;
    gint64 time;
    double late_s;      /* by how much it was later; in a sample, with that of the jobs that it stands for */
    gboolean had_room;  /* whether the real cluster could have held it then, or the trace cannot tell */
    gboolean explained; /* by a cause already found */
} Witness;

typedef struct {
    const GpusimSchedule *schedule;
    Record *record;
    GArray *witnesses;   /* of Witness, in order of time */
    double least_late_s; /* what a cause must explain to be worth naming */
    GPtrArray *causes;
} Inquiry;

/* Takes over `finding` and `change`, which may be NULL. */
void inquiry_add_cause(Inquiry *inquiry, const char *kind, char *finding, char *change, const char *command);

void find_rejections(Inquiry *inquiry);
void find_limits(Inquiry *inquiry);
void find_idle_nodes(Inquiry *inquiry);
void find_missing_data(Inquiry *inquiry);
