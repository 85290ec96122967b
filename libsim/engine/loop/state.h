/* The inside of a simulation, which the files of this folder share. */
#pragma once

#include "engine/observers/census.h"
#include "engine/observers/story.h"
#include "engine/passes/pass.h"

struct Simulation {
    GpusimSimulateOptions options;
    GpusimSetup setup;
    Replay replay;
    GpusimPass *pass;
    Story *story;   /* NULL unless a job is to be explained */
    Census *census; /* NULL unless it is asked for */

    /* What `replay` points to. */
    Layout layout;
    Admission admission;
    Occupancy occupancy;
    NodeCalendar calendar;

    GpusimChanges untold; /* to the policy, at the instants before this one */
    gint64 wake;          /* when the policy wants its next pass */
    gint64 last_job_change, last_change;
    guint64 checks;
};
