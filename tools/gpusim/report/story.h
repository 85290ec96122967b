/* The story of one job's wait, in each format. */
#pragma once

#include "report/page.h"
#include "scenarios/replay.h"

typedef struct {
    const Replay *replay;
    const GpusimSchedule *schedule; /* which tells the job's waits */
    GArray *runs;                   /* of gsize: the job's runs in the schedule, at least one */
    GArray *waits;                  /* of GpusimWait */
} Story;

/* Fails if the schedule has no such job. The story is to be cleared even then. */
gboolean story_init(Story *story, const Replay *replay, const GpusimSchedule *schedule, const char *job_id,
                    GError **error);
void story_clear(Story *story);

void print_story(const Story *story, Format format);

/* Its parts. */
const char *page_time(Page *page, const Story *story, gint64 time);
const char *page_gpus(Page *page, const Story *story, const char *gpus); /* with their types */
void describe_names(Page *page, const GpusimRun *run);
void tell_waits(Page *page, const Story *story);
json_t *time_json(gint64 time);
json_t *waits_json(const Story *story);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Story, story_clear)
