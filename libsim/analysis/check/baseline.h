/* A baseline is a JSON document:
 *
 *   format, version, written_by, policy, seed, replicates, anonymized
 *   digests    of the trace, the cluster and the schedule
 *   metrics    by name: {"value", "mean", "noise"}, which are of the plain replay and of all replicates
 *   groups     the same of their mean waits, by names such as "user=ann"
 *   unjudged   the lines of gpusim_list_unjudged(); since version 2
 *   omitted    the keys that Slurm needs and the configuration lacks; since version 2
 *   extended   how many jobs over their cap were presumed to be extended, if any; since version 2
 *   checksum   of the rest, whatever its layout */
#pragma once

#include "analysis/comparison/replicates.h"

#include <gpusim/check.h>
#include <jansson.h>

#define BASELINE_FORMAT "gpusim baseline"

enum {
    BASELINE_VERSION = 2
};

struct GpusimBaseline {
    json_t *document;
};

typedef struct {
    const char *name;
    int worse; /* 1 if more is worse, -1 if less is, and 0 if it is only recorded */
} CheckedMetric;

/* Ended by one without a name. */
extern const CheckedMetric checked_metrics[];

/* A document with only replicates, metrics and groups. */
json_t *measure_figures(const GpusimReplicates *replicates);

/* The caller frees these. */
char *baseline_checksum(const json_t *document);
char *digest_with_window(const GpusimTrace *trace);
char *shown_policy(const GpusimScenario *scenario);

/* NAN or "" where the member is missing or of another type. */
double member_number(const json_t *object, const char *key);
const char *member_text(const json_t *object, const char *key);

gboolean baseline_has_digest(const GpusimBaseline *baseline, const char *of, const char *digest);
