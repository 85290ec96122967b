#include "collect/fields.h"

#include "collect/slurm.h"

#include <stdio.h>

/* Steps are many, so they are fetched only where they tell how jobs used their GPUs. */
#define GPU_USE "^AccountingStorageTRES *=.*gres/gpu(util|mem)"
/* Later versions may list the GRES fields, but refuse them. */
#define BEFORE_20_11 "^SLURM_VERSION *= *(1[0-9][.]|20[.]02)"

/* The first two tell a record from any other. Fields of free text lie apart, so that a "|" in one can be
 * placed. */
static const struct {
    const char *name;
    const char *cost;      /* of its absence */
    const char *condition; /* a pattern that the configuration must match */
} fields[] = {
    {.name = "JobID"},
    {.name = "Submit"},
    {.name = "JobName"},
    {.name = "User"},
    {.name = "Account"},
    {.name = "Partition"},
    {.name = "QOS"},
    {.name = "QOSREQ"},
    {.name = "Reservation"},
    {.name = "ReqReservation"},
    {"Eligible", .cost = "time spent held or on a dependency counts as waiting"},
    {.name = "Start"},
    {.name = "End"},
    {.name = "Elapsed"},
    {"Timelimit", .cost = "backfill plans with the real run times"},
    {.name = "State"},
    {.name = "Reason"},
    {.name = "Restarts"},
    {.name = "Suspended"},
    {.name = "Licenses"},
    {.name = "Priority"},
    {.name = "ReqNodes"},
    {.name = "NNodes"},
    {.name = "ReqCPUS"},
    {.name = "AllocCPUS"},
    {.name = "ReqMem"},
    {.name = "SegmentSize"},
    {.name = "Exclusive"},
    {.name = "OverSubscribe"},
    {.name = "McsLabel"},
    {"ReqTRES", .cost = "jobs that never ran may lack their GPUs"},
    {"AllocTRES", .cost = "jobs may lack their GPUs"},
    {"ReqGRES", .condition = BEFORE_20_11},
    {"AllocGRES", .condition = BEFORE_20_11},
    {"NTasks", .condition = GPU_USE},
    {"TRESUsageInAve", .condition = GPU_USE},
    {"TRESUsageInMax", .condition = GPU_USE},
    {.name = "NodeList"},
    {"Constraints", .cost = "jobs may be placed on nodes without the features that they asked for"},
    {.name = "Flags"},
    {"SubmitLine", .cost = "dependencies, array throttles, --exclusive and named nodes are unknown"},
};

static gboolean is_left_out(gsize field, const Order *order)
{
    return order->no_steps && g_strcmp0(fields[field].condition, GPU_USE) == 0;
}

char *sacct_command(const Order *order, const char *offered, const char *config, GPtrArray *caveats)
{
    gboolean has_steps = !order->no_steps && has_line(config, GPU_USE);
    GString *command = g_string_new(has_steps ? "sacct -a -D -P -o" : "sacct -a -X -D -P -o");
    char separator = ' ';
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++) {
        g_autofree char *word = g_strdup_printf("\\b%s\\b", fields[i].name);
        if (is_left_out(i, order) || (fields[i].condition != NULL && !has_line(config, fields[i].condition)))
            continue;
        if (has_line(offered, word)) {
            g_string_append_printf(command, "%c%s", separator, fields[i].name);
            separator = ',';
        } else if (fields[i].cost != NULL) {
            g_ptr_array_add(caveats, g_strdup_printf("The site's sacct has no field %s, so %s.",
                                                     fields[i].name, fields[i].cost));
        }
    }
    return g_string_free(command, FALSE);
}

void sacct_command_print(const Order *order)
{
    printf("fields=$({");
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (is_left_out(i, order))
            continue;
        gboolean begins_line = i == 0 || g_strcmp0(fields[i - 1].condition, fields[i].condition) != 0;
        if (begins_line && fields[i].condition != NULL)
            printf("\n! has '%s' || echo", fields[i].condition);
        else if (begins_line)
            printf("\necho");
        printf(" %s", fields[i].name);
    }
    printf("\n} | tr ' ' '\\n' | grep -ixF \"$offered\" | paste -sd, -)\n"
           "set -- sacct -a -X -D -P -o \"$fields\"\n");
    if (!order->no_steps)
        printf("! has '" GPU_USE "' || set -- sacct -a -D -P -o \"$fields\"\n");
}
