/* The releases of Slurm, and the one table of what differs between them. */
#pragma once

#include <glib.h>

typedef enum {
    RELEASE_UNKNOWN,
    RELEASE_22_05,
    RELEASE_23_02,
    RELEASE_23_11,
    RELEASE_24_05,
    RELEASE_24_11,
    RELEASE_25_05,
    RELEASE_25_11,
    RELEASE_26_05,
    RELEASE_NEWEST = RELEASE_26_05,
} Release;

#define RELEASE_NAMES "22.05|23.02|23.11|24.05|24.11|25.05|25.11|26.05"

/* The global setting that holds a cluster's version, as scontrol show config names it. */
#define VERSION_KEY "SLURM_VERSION"

typedef enum {
    RELEASE_BY_DEFAULT,
    RELEASE_BY_TRACE,
    RELEASE_BY_CLUSTER,
    RELEASE_BY_OPTION,
} ReleaseSource;

/* The release that a simulation follows. */
typedef struct {
    Release release;
    ReleaseSource source;
    gboolean schedules; /* its policy schedules as that release does */
} ReleaseChoice;

typedef struct {
    Release since;
    enum {
        OF_SCHEDULERS, /* only under a policy that schedules as Slurm does */
        OF_CONFIGURATION,
        OF_LISTINGS, /* so it makes no difference to a replay */
    } kind;
    const char *summary;
} Behaviour;

/* `behaviour` is a GpusimBehaviour here and below. NULL past the last. */
const Behaviour *behaviour_at(guint behaviour);

gboolean release_has(Release release, guint behaviour);
gboolean release_choice_has(ReleaseChoice choice, guint behaviour);

/* The known release that is nearest to a version such as "24.11.5" and, if there is one, not after it. */
Release release_of_version(const char *version);
const char *release_name(Release release);
