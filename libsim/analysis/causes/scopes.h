/* Who a limit on running jobs can be set on, whose jobs it counts together, and its words. */
#pragma once

#include "analysis/causes/history.h"

/* The resources that limits are sought on. Where two fit the record alike, the earlier one wins. */
#define LIMITED_RESOURCES RESOURCE_MEMORY

typedef enum {
    PARTY_SITE,
    PARTY_USER,
    PARTY_ACCOUNT,
    PARTY_QOS,
    PARTY_PARTITION,
} Party;

/* A job's Name of that party, or the index of its partition. */
guint32 stay_party(const Stay *stay, Party party);

const char *party_name(const GpusimSchedule *schedule, Party party, guint32 number);

/* Whether a line of configuration can hold the name, in quotes. */
gboolean can_be_named(const char *name);

typedef struct {
    Party owner;  /* on whom the limit is set */
    Party holder; /* whose jobs it counts together, among the owner's */
    const char *entity, *jobs_key, *tres_key;
    LimitKind jobs_kind, tres_kind;
    const char *subject; /* of a sentence, before the owner's name */
} LimitScope;

/* The wider scopes first. It ends with a row of zeros. */
extern const LimitScope limit_scopes[];

/* The jobs that one owner's limit would apply to. */
typedef struct {
    const LimitScope *scope;
    const char *name;
    GArray *real, *replayed; /* of guint: places in the stays of each history */
} Owner;

/* The jobs of both histories as one scope sees them. */
typedef struct {
    GArray *owners; /* of Owner */
    guint *holders; /* of each real stay, numbered from 0 */
    Holding *real, *replayed;
} ScopeView;

ScopeView *scope_view_new(const LimitScope *scope, const GpusimSchedule *schedule, const History *real,
                          const History *replayed);
void scope_view_free(ScopeView *view);

/* The value that the cluster's files give this limit, or NAN. */
double owner_stated_limit(const Owner *owner, const GpusimCluster *cluster, Resource resource);

/* The line that sets the limit, with -1 for none; from and until may be GPUSIM_NO_TIME. The caller frees it.
 */
char *owner_format_limit(const Owner *owner, const GpusimSchedule *schedule, Resource resource, double value,
                         TimeRange dates);

/* "8 running jobs". The caller frees it. */
char *format_amount(Resource resource, double amount);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ScopeView, scope_view_free)
