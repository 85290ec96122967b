/* --sbatch: a Slurm job array whose tasks each run one shard of a study. */
#pragma once

#include "study/study.h"

/* Fails if a task could not read the inputs again, or if the script would overwrite one. */
gboolean can_be_sent(const Options *options, const StudyOptions *study, GError **error);

gboolean write_job_array(const Options *options, const StudyOptions *study, const char *folder,
                         gsize scenarios, GError **error);
