/* Replays under a policy that a test defines. Results are freed when the test ends. */
#pragma once

#include "tests/support/load.h"

/* `kind` needs no size, and is called "mine" if it has no name. */
const GpusimPolicy *own_policy(const GpusimPolicyClass *kind, const char *options);

/* `lines` describe the cluster, as for --set. */
const GpusimSchedule *replay_own(const char *jobs, const char *lines, const GpusimPolicyClass *kind,
                                 const char *options);

/* The message with which the replay ends. The test fails if it succeeds, or if the policy is not blamed. */
const char *own_fault(const char *jobs, const char *lines, const GpusimPolicyClass *kind);
