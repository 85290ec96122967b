/* Maui's pass. Jobs within their soft limits start or get a reservation in order of priority, until one gets
 * neither. The rest backfill: first those within their soft limits, then the others. Priority, fair-share,
 * the limits and standing reservations are the engine's. */
#include "builtin.h"

#include <gpusim/controller.h>

typedef struct {
    gint64 reservation_depth, backfill_depth, poll_s;
    gboolean best_fit, keeps_reservations;
    gboolean first_node, smallest_node, idlest_node;
    GPtrArray *jobs;
    GHashTable *reserved; /* the numbers of the jobs that keep their reservations */
} Maui;

static gboolean is_set_to(const GpusimSetup *setup, const char *key, const char *word)
{
    return g_ascii_strcasecmp(gpusim_setup_get_setting(setup, key), word) == 0;
}

static gint64 read_count(const GpusimSetup *setup, const char *key, gint64 fallback)
{
    gint64 count = fallback;
    g_ascii_string_to_signed(gpusim_setup_get_setting(setup, key), 10, 0, G_MAXINT64, &count, NULL);
    return is_set_to(setup, key, "") ? fallback : count;
}

static void begin(GpusimSetup *setup, gpointer state)
{
    gboolean backfills =
        !is_set_to(setup, "BACKFILLPOLICY", "NONE") && !is_set_to(setup, "BACKFILLPOLICY", "OFF");
    gint64 depth = read_count(setup, "BACKFILLDEPTH", 0);
    *(Maui *)state = (Maui){
        .reservation_depth =
            is_set_to(setup, "RESERVATIONPOLICY", "NEVER") ? 0 : read_count(setup, "RESERVATIONDEPTH", 1),
        .backfill_depth = !backfills  ? 0
                          : depth > 0 ? depth
                                      : G_MAXINT64,
        .poll_s = read_count(setup, "RMPOLLINTERVAL", 60),
        .best_fit =
            is_set_to(setup, "BACKFILLPOLICY", "BESTFIT") || is_set_to(setup, "BACKFILLPOLICY", "GREEDY"),
        .keeps_reservations = is_set_to(setup, "RESERVATIONPOLICY", "HIGHEST"),
        .first_node = is_set_to(setup, "NODEALLOCATIONPOLICY", "FIRSTAVAILABLE"),
        .smallest_node = is_set_to(setup, "NODEALLOCATIONPOLICY", "MINRESOURCE"),
        .idlest_node = is_set_to(setup, "NODEALLOCATIONPOLICY", "CPULOAD"),
        .jobs = g_ptr_array_new(),
        .reserved = g_hash_table_new(NULL, NULL),
    };
    gpusim_setup_note(setup,
                      "GPUs that jobs ask for are scheduled as a resource, which Maui as shipped cannot do.");
}

static gpointer number_of(const GpusimPass *pass, const GpusimJob *job)
{
    return GSIZE_TO_POINTER(gpusim_pass_get_fact(pass, job, GPUSIM_JOB_NUMBER));
}

static gboolean is_over_soft_limit(const GpusimPass *pass, const GpusimJob *job)
{
    return gpusim_pass_get_fact(pass, job, GPUSIM_JOB_OVER_SOFT_LIMIT) != 0;
}

/* A job that may run in several partitions is in the queue once for each. */
static gboolean waits(const GpusimPass *pass, const GpusimJob *job)
{
    return gpusim_pass_get_fact(pass, job, GPUSIM_JOB_WAITING) != 0;
}

static void start_in_order(GpusimPass *pass, Maui *maui)
{
    gint64 reservations = 0;
    for (guint i = 0; i < maui->jobs->len; i++) {
        const GpusimJob *job = maui->jobs->pdata[i];
        if (!waits(pass, job) || is_over_soft_limit(pass, job) || gpusim_pass_try_start(pass, job) ||
            gpusim_pass_get_fact(pass, job, GPUSIM_JOB_LIMITED))
            continue;
        if (reservations == maui->reservation_depth)
            return;
        if (gpusim_pass_reserve(pass, job) == GPUSIM_NO_TIME)
            continue;
        reservations++;
        maui->jobs->pdata[i] = NULL;
        if (maui->keeps_reservations)
            g_hash_table_add(maui->reserved, number_of(pass, job));
    }
}

static int compare_widths(gconstpointer a, gconstpointer b)
{
    const GpusimJob *x = *(const GpusimJob *const *)a;
    const GpusimJob *y = *(const GpusimJob *const *)b;
    return (int)((y != NULL ? gpusim_job_get_cpus(y) : 0) - (x != NULL ? gpusim_job_get_cpus(x) : 0));
}

static void backfill(GpusimPass *pass, const Maui *maui)
{
    gint64 left = maui->backfill_depth;
    if (maui->best_fit)
        g_ptr_array_sort(maui->jobs, compare_widths);
    for (int may_pass_soft = FALSE; may_pass_soft <= TRUE; may_pass_soft++)
        for (guint i = 0; i < maui->jobs->len && left > 0; i++) {
            const GpusimJob *job = maui->jobs->pdata[i];
            if (job != NULL && waits(pass, job) && (may_pass_soft || !is_over_soft_limit(pass, job)))
                left -= gpusim_pass_try_start(pass, job);
        }
    if (left == 0 && maui->backfill_depth > 0)
        gpusim_pass_wake_at(pass, gpusim_pass_get_time(pass) + maui->poll_s);
}

static void schedule(GpusimPass *pass, gpointer state)
{
    Maui *maui = state;
    gint ahead = 0;
    g_ptr_array_set_size(maui->jobs, 0);
    for (const GpusimJob *job; (job = gpusim_pass_next(pass)) != NULL;) {
        gboolean is_kept =
            maui->keeps_reservations && g_hash_table_contains(maui->reserved, number_of(pass, job));
        g_ptr_array_insert(maui->jobs, is_kept ? ahead++ : -1, (gpointer)job);
    }
    g_hash_table_remove_all(maui->reserved);
    start_in_order(pass, maui);
    backfill(pass, maui);
}

static double rank_node(G_GNUC_UNUSED const GpusimPass *pass, G_GNUC_UNUSED const GpusimJobInfo *job,
                        const GpusimNodeInfo *node, gpointer state)
{
    const Maui *maui = state;
    if (maui->smallest_node)
        return -((double)node->cpus * 1e9 + (double)node->mem_mb);
    return (double)(maui->idlest_node ? node->idle_cpus : maui->first_node ? -node->number : node->number);
}

static void copy(gpointer state)
{
    Maui *maui = state;
    GHashTableIter reserved;
    g_hash_table_iter_init(&reserved, maui->reserved);
    maui->jobs = g_ptr_array_new();
    maui->reserved = g_hash_table_new(NULL, NULL);
    for (gpointer number; g_hash_table_iter_next(&reserved, &number, NULL);)
        g_hash_table_add(maui->reserved, number);
}

static void end(gpointer state)
{
    g_ptr_array_unref(((Maui *)state)->jobs);
    g_hash_table_unref(((Maui *)state)->reserved);
}

const GpusimPolicyClass maui_policy = {
    .size = sizeof(GpusimPolicyClass),
    .name = "maui",
    .summary = "Maui as maui.cfg sets it up, with GPUs scheduled as a resource.",
    .options = (const GpusimOption *const[]){&gpusim_option_order, NULL},
    .state_size = sizeof(Maui),
    .begin = begin,
    .schedule = schedule,
    .end = end,
    .rank_node = rank_node,
    .copy = copy,
};
