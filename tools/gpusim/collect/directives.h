/* The #SBATCH lines of the scripts that Slurm has stored. Nothing else of a script is ever written down. */
#pragma once

#include "collect/folder.h"

#define DIRECTIVES_FILE "scripts.txt"

void directives_print(const char *jobs_file);

/* For the staged jobs, if the site stores scripts. What is missing is added to `caveats`. `config` is the
 * output of scontrol show config, or NULL. */
gboolean directives_fetch(const Folder *folder, const char *config, GPtrArray *caveats, GError **error);
