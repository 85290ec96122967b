/* A record's times and state: when the job came, what became of it, and its time limit. */
#pragma once

#include "base/timestamp.h"
#include "model/trace.h"
#include "traces/records/fields.h"

typedef struct {
    const Fields *fields;
    Calendar *calendar;
    Field elapsed_field, limit_field;
    gboolean day_or_month_unknown; /* why the last record failed */
    gboolean saw_bare_limit, saw_hidden_dependency;
    char outside_reason[40]; /* the first for which a job pends that does not follow from the queue itself */
    char unknown_state[24];  /* the first */

    /* The last state read, since most records repeat it. */
    char state[24];
    Fate stated;
    gboolean stated_success;
} OutcomeReader;

OutcomeReader outcome_reader(const Fields *fields, Calendar *calendar);

/* Fills in the job's times, limit and fate. In a queue its submit time may be left GPUSIM_NO_TIME. */
gboolean read_outcome(OutcomeReader *reader, Job *job, GError **error);

/* GPUSIM_NO_TIME if the field is absent. */
gboolean read_time(OutcomeReader *reader, Field field, gint64 *time, GError **error);

/* Why a listing's job is pending, without what follows a comma: "ReqNodeNotAvail". */
Name read_listed_reason(GpusimTrace *trace, const Fields *fields);
