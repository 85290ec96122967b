/* The step that all formats with named fields share: from one record's fields to a job. */
#pragma once

#include "traces/reading.h"
#include "traces/records/fields.h"

typedef struct RecordReader RecordReader;

/* `fields` holds the file's columns, and is filled anew for each record, with text that the reader has copied
 * from its lines. Fails if the columns are too few. */
RecordReader *record_reader_new(Reading *reading, const Fields *fields, GError **error);
void record_reader_free(RecordReader *reader);

/* Adds the job that the fields now describe, which began on `line`, or takes in the step. */
gboolean record_read(RecordReader *reader, guint64 line, GError **error);

/* Whether the fields now describe a step of a job. */
gboolean record_is_step(const Fields *fields);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(RecordReader, record_reader_free)

/* The commands that supply all that a replay uses. */
#define SACCT_COMMAND                                                                                   \
    "sacct -a -X -D -P -S START -o JobID,User,Account,Partition,QOS,Submit,Eligible,Start,End,Elapsed," \
    "Timelimit,State,ReqTRES,AllocTRES,NodeList,Constraints,SubmitLine"
#define SQUEUE_COMMAND "squeue -r -o %all"
