/* A policy decides which job to try and what to reserve. Queue order, placement and GPU sharing are
 * services of the engine, which a policy sets up and any policy can use. */
#pragma once

#include <gpusim/devices.h>
#include <gpusim/pass.h>

G_BEGIN_DECLS

/* An option, written `policy:name=value`. It is one of `choices` or, without those, a number from `min` to
 * `max`. It needs a name and a fallback, and is told from others by its address. */
typedef struct {
    gsize size;
    const char *name;
    const char *help;
    const char *fallback; /* the value if none is given */
    const char *choices;  /* words separated by "|" */
    double min, max;
    gboolean whole; /* whether a number must be an integer */
    /* Zero. Room to grow, since a program that uses gpusim_option_order has that object's size linked in. */
    gpointer reserved[4];
} GpusimOption;

/* A simulation that is about to begin. Valid during the policy's `begin` callback. */
typedef struct GpusimSetup GpusimSetup;

/* A kind of policy. It, its text and its options must outlive every GpusimPolicy made from it. Callbacks run
 * on their simulation's thread, and simulations may run side by side, so all that changes belongs in `state`.
 */
typedef struct {
    gsize size;
    const char *name;
    const char *summary;                /* one sentence */
    const GpusimOption *const *options; /* NULL-terminated; may be NULL */

    /* Each simulation gives the callbacks this many bytes of their own, zeroed, as `state`. */
    gsize state_size;
    /* Called once, first. May be NULL. */
    void (*begin)(GpusimSetup *setup, gpointer state);
    /* Called for each pass. */
    void (*schedule)(GpusimPass *pass, gpointer state);
    /* Called once, last, to free what `state` points to. May be NULL. */
    void (*end)(gpointer state);

    /* In place of `schedule`: the built-in policy that makes the passes, such as "backfill". Its options are
     * then this policy's too, and `base=NAME` among them picks another. A callback that
     * this policy leaves NULL is the base's. */
    const char *base;

    /* Each of these replaces one decision, and may be NULL. What they are given lasts until they return. */

    /* Queue order, asked of each waiting job before each pass. Within a partition tier a higher rank goes
     * first, and equal ranks keep their usual order. */
    double (*rank_job)(const GpusimPass *pass, const GpusimJobInfo *job, gpointer state);
    /* Node choice, asked of each node that has room for a part of a job that is being tried. Those with the
     * highest rank are taken, and of equal ones the first. If they are too small to make up the job, the
     * largest are taken. */
    double (*rank_node)(const GpusimPass *pass, const GpusimJobInfo *job, const GpusimNodeInfo *node,
                        gpointer state);
    /* The run time to plan with, asked of each waiting job before each pass, and kept between 1 s and its
     * limit. A job that outlives the prediction is not stopped; plans then go by its limit. So do plans for a
     * job that could meet an advance reservation, and limits on TRES-minutes. */
    gint64 (*predict_s)(const GpusimPass *pass, const GpusimJobInfo *job, gpointer state);
    /* Called when a run ends, which is the first that a policy learns of its length. */
    void (*job_ended)(const GpusimPass *pass, const GpusimJobInfo *job, gpointer state);

    /* Says that a job's rank does not change while it waits. `rank_job` is then asked only when the job joins
     * the queue, which is much faster. That gains nothing for a policy with `predict_s`. */
    gboolean has_fixed_ranks;

    /* How gpusim_simulation_copy() is to copy `state`. A policy that has a state or an `end` gives one of
     * these, or each copy has to go through the whole replay again. Between passes, such a state holds no
     * GpusimJob.
     *
     * A plain state is copied byte by byte. Otherwise `copy` is given those bytes, and replaces each pointer
     * in them that `end` would free. It must leave the original as it is. Each copy gets an `end` but no
     * `begin`, and gpusim_simulation_new() makes the first. */
    gboolean has_plain_state;
    void (*copy)(gpointer state);

    /* The choice of nodes and GPUs as a whole, asked of each placement that is proposed for a start, a
     * reservation or a preemption. The highest rank wins, and of equal ones the first. If all get
     * GPUSIM_REFUSE the job waits, and its reservation is for the first time at which one does not. */
    double (*rank_placement)(const GpusimPass *pass, const GpusimJobInfo *job,
                             const GpusimPlacement *placement, gpointer state);
} GpusimPolicyClass;

/* A kind of policy with values for its options. It is read-only, so threads may share it. */
typedef struct GpusimPolicy GpusimPolicy;

/* `options` is "name=value:name=value", or NULL. The caller frees the result. */
GPUSIM_API GpusimPolicy *gpusim_policy_new(const GpusimPolicyClass *kind, const char *options,
                                           GError **error);
/* A policy as the command line names it: a built-in one such as "backfill:depth=4", or a plug-in such as
 * "./mine.so:weight=2", which is told by a slash or by ".so". Loading a plug-in runs its code. The caller
 * frees the result. */
GPUSIM_API GpusimPolicy *gpusim_policy_load(const char *spec, GError **error);
GPUSIM_API void gpusim_policy_free(GpusimPolicy *policy);

/* Its name, or a plug-in's path, followed by the options that were given. */
GPUSIM_API const char *gpusim_policy_get_spec(const GpusimPolicy *policy);

/* A plug-in is a shared library that names its class, once, with GPUSIM_PLUGIN(my_class). It is refused
 * unless it was built for this version of the interface. */
#define GPUSIM_PLUGIN_VERSION 1

typedef struct {
    guint32 version;
    const GpusimPolicyClass *kind;
} GpusimPlugin;

GPUSIM_API extern const GpusimPlugin gpusim_plugin; /* defined by each plug-in, and not by the library */

#define GPUSIM_PLUGIN(kind) const GpusimPlugin gpusim_plugin = {GPUSIM_PLUGIN_VERSION, &(kind)}

/* The built-in kinds, NULL-terminated. */
GPUSIM_API const GpusimPolicyClass *const *gpusim_builtin_policies(void);

/* The `order` option. The engine applies it for every policy that lists it among its own. */
GPUSIM_API extern const GpusimOption gpusim_option_order;

/* The value of one of the policy's options. The text lasts as long as the policy. */
GPUSIM_API const char *gpusim_setup_get_choice(const GpusimSetup *setup, const GpusimOption *option);
GPUSIM_API double gpusim_setup_get_number(const GpusimSetup *setup, const GpusimOption *option);

/* For whatever the policy leaves to chance. */
GPUSIM_API guint32 gpusim_setup_get_seed(const GpusimSetup *setup);

/* Lets up to `jobs_per_gpu` jobs (1 to 64) hold one GPU. Each keeps it busy for the share `busy` of its
 * time (or for as much as the trace says, where it has the job's own use), and runs at 1 / max(1, the sum of
 * those shares on its busiest GPU) of its speed. With `stretch_limits` its time limit slows down with it;
 * without, it may time out. */
GPUSIM_API void gpusim_setup_share_gpus(GpusimSetup *setup, guint jobs_per_gpu, double busy,
                                        gboolean stretch_limits);

/* Takes the schedule from the trace's recorded starts. No pass is made. */
GPUSIM_API void gpusim_setup_follow_record(GpusimSetup *setup);

/* Adds a copy of the sentence to the schedule's notes. */
GPUSIM_API void gpusim_setup_note(GpusimSetup *setup, const char *sentence);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpusimPolicy, gpusim_policy_free)

G_END_DECLS
