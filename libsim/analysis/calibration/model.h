/* A model of the site is an option for each of a few choices. The record supplies the options. */
#pragma once

#include "analysis/calibration/weights.h"

enum {
    MOST_LIMITS = 25,
    ABSENCE_OPTIONS = 5,
    LEAD_OPTIONS = 4,
    DROPPABLE_EVENTS = 64,
    CLOCK_OPTIONS = 6,
};

/* Option 0 of each choice leaves things as the site's files have them. */
typedef enum {
    CHOICE_ABSENCES,
    CHOICE_CLOCK,
    CHOICE_FORMER_NODES,
    CHOICE_LEAD, /* by which a drain begins before its nodes are empty */

    /* These are settings, which an alternative model can override. */
    CHOICE_FAIR_SHARE,
    CHOICE_WINDOW,
    CHOICE_USERS,
    CHOICE_SIZE,
    CHOICE_HALF_LIFE,
    CHOICE_DEPTH,
    CHOICE_CLASSES,
    CHOICE_TURNAROUND,
    CHOICE_MAX_AGE,

    CHOICE_FIRST_LIMIT,
    CHOICE_COUNT = CHOICE_FIRST_LIMIT + MOST_LIMITS
} Choice;

typedef struct {
    guint8 options[CHOICE_COUNT];
    guint64 dropped_events; /* a bit for each of the first stops and absences that those options give */
} Model;

typedef struct {
    const Inquiry *inquiry;
    Model first_guess;
    guint8 option_counts[CHOICE_COUNT];
    gboolean fits_priority, fits_backfill; /* the site's files do not state them */

    Weights weights, weights_with_users;
    double
        wait_days; /* the mean of the jobs that waited, which sets the scale of weights that are only tried */

    /* Of GpusimCause. */
    GPtrArray *absences[ABSENCE_OPTIONS][LEAD_OPTIONS];
    GPtrArray *former_nodes, *turnaround;
} Choices;

/* `is_slurm` says whether the policy reads SchedulerParameters. */
Choices *choices_new(const Inquiry *inquiry, gboolean is_slurm);
void choices_free(Choices *choices);

/* The entries of a model's file, as an array of GpusimCause. The caller frees it. */
GPtrArray *model_list_entries(const Choices *choices, const Model *model);

/* The model without the limits under which its replay has jobs wait far longer than they really did. Jobs
 * that depend on each other look like a limit in the record, but hold no others back. */
Model model_without_harsh_limits(const Choices *choices, const Model *model, const GpusimSchedule *replay);

/* How much less a model is believed for what it assumes, as a share of its misfit. */
double model_complexity(const Model *model, const GPtrArray *entries);

static inline gboolean choice_is_setting(Choice choice)
{
    return choice >= CHOICE_FAIR_SHARE && choice < CHOICE_FIRST_LIMIT;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Choices, choices_free)
