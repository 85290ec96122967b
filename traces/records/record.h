/* The step that all formats with named fields share: from one record's fields to a job. */
#pragma once

#include "traces/reading.h"
#include "traces/records/fields.h"

typedef struct RecordReader RecordReader;

/* `fields` holds the file's columns, and is filled anew for each record. Fails if they are too few. */
RecordReader *record_reader_new(Reading *reading, const Fields *fields, GError **error);
void record_reader_free(RecordReader *reader);

/* Adds the job that the fields now describe, which began on `line`. */
gboolean record_read(RecordReader *reader, guint64 line, GError **error);

/* The sacct command that supplies all that a replay uses. */
#define SACCT_COMMAND                                                                                   \
    "sacct -a -X -D -P -S START -o JobID,User,Account,Partition,QOS,Submit,Eligible,Start,End,Elapsed," \
    "Timelimit,State,ReqTRES,AllocTRES,NodeList,Constraints,SubmitLine"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(RecordReader, record_reader_free)
