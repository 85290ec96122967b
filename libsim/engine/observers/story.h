/* The story of one job's wait. It looks on after each instant and changes nothing. */
#pragma once

#include "engine/observers/shortage.h"
#include "engine/passes/pass.h"

typedef struct Story Story;

/* NULL if no job that competes has this id. */
Story *story_new(Replay *replay, const char *job_id);
void story_observe(Story *story, const GpusimPass *pass);

/* Ends the last wait and frees the story. */
void story_finish(Story *story);

/* Why a job is not running at this instant. */
typedef struct {
    const char *reason; /* Slurm's name for it */
    char *detail;
    GArray *blockers;  /* indices of jobs */
    Shortage shortage; /* 0 if there was room, or if room was not the question */
} Diagnosis;

/* Takes a job's first entry. Fills in `diagnosis`, whose detail the caller frees. */
void diagnose(Replay *replay, const GpusimPass *pass, const QueueEntry *entry, Diagnosis *diagnosis);

/* Says in the schedule why the jobs that are left at the end never started. */
void explain_leftovers(Replay *replay, const GpusimPass *pass);
