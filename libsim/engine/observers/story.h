/* The story of one job's wait. It looks on after each instant and changes nothing. */
#pragma once

#include "engine/passes/pass.h"

typedef struct Story Story;

/* NULL if no job that competes has this id. */
Story *story_new(Replay *replay, const char *job_id);
Story *story_copy(const Story *story, Replay *replay);
void story_observe(Story *story, const GpusimPass *pass);

/* Ends the last wait and frees the story. */
void story_finish(Story *story);
