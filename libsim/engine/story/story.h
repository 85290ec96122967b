/* The story of one job's wait. It looks on after each instant and changes nothing. */
#pragma once

#include "engine/passes/pass.h"
#include "engine/story/shortage.h"

/* NULL if no job that competes has this id. */
Story *story_new(Simulation *simulation, const char *job_id);
void story_observe(Story *story, GpusimPass *pass);

/* Ends the last wait and frees the story. */
void story_finish(Story *story);

/* Why a job is not running at this instant. */
typedef struct {
    const char *reason; /* Slurm's name for it */
    char *detail;
    GArray *blockers;  /* indices of jobs */
    Shortage shortage; /* 0 if there was room, or if room was not the question */
} Diagnosis;

/* Takes a job's first ticket. Fills in `diagnosis`, whose detail the caller frees. */
void diagnose(GpusimPass *pass, const Ticket *ticket, Diagnosis *diagnosis);

/* Says in the schedule why the jobs that are left at the end never started. */
void explain_leftovers(GpusimPass *pass);
