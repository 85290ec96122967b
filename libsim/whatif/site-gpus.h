/* The GPUs that jobs could have had on the site where the trace was recorded. Their run times hold there. */
#pragma once

#include "whatif/subject.h"

/* Sets each job's `site_types` and `site_speeds` in a variant, before any line has changed the jobs. The
 * site's MIG instances do not count if the trace shows that it was recorded before there were any. */
void note_site_gpus(const GpusimCluster *cluster, GpusimTrace *variant);

/* Whether a job could get one of the site's instances that it cannot have run on. */
gboolean any_job_outgrows_instances(const GpusimCluster *cluster, const GpusimTrace *trace);
