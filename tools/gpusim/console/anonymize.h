/* --anonymize. It holds for the whole program, since an error may be its last output. */
#pragma once

#include <gpusim/gpusim.h>

/* Turns it on. `arguments` are the command line, whose names may turn up in messages. */
void anonymize_begin(char **arguments);

/* To be called for each trace and cluster that is loaded. They do nothing unless it is on. */
void anonymize_trace(GpusimTrace *trace);
void anonymize_cluster(const GpusimCluster *cluster);

/* Loading a cluster meets the names in its files through the trace's aliases. Call this first if there is no
 * trace. */
void anonymize_configuration(char **paths, char **changes);

/* NULL unless it is on. */
GpusimAliases *anonymize_aliases(void);

/* A copy of a message or a line of configuration, with aliases if it is on. The caller frees it. */
char *anonymized(const char *text);
