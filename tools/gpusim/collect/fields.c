#include "collect/fields.h"

#include "collect/slurm.h"

/* Steps are many, so they are fetched only where they tell how jobs used their GPUs. */
#define GPU_USE "^AccountingStorageTRES *=.*gres/gpu(util|mem)"
/* Later versions may list the GRES fields, but refuse them. */
#define BEFORE_20_11 "^SLURM_VERSION *= *(1\\d\\.|20\\.02)"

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
    {.name = "Reservation"},
    {"Eligible", .cost = "time spent held or on a dependency counts as waiting"},
    {.name = "Start"},
    {.name = "End"},
    {.name = "Elapsed"},
    {"Timelimit", .cost = "backfill plans with the real run times"},
    {.name = "State"},
    {.name = "Priority"},
    {.name = "ReqNodes"},
    {.name = "NNodes"},
    {.name = "ReqCPUS"},
    {.name = "AllocCPUS"},
    {.name = "ReqMem"},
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

char *sacct_command(const char *offered, const char *config, GPtrArray *caveats)
{
    GString *command = g_string_new(has_line(config, GPU_USE) ? "sacct -a -D -P -o" : "sacct -a -X -D -P -o");
    char separator = ' ';
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++) {
        g_autofree char *word = g_strdup_printf("\\b%s\\b", fields[i].name);
        if (fields[i].condition != NULL && !has_line(config, fields[i].condition))
            continue;
        if (offered == NULL || has_line(offered, word)) {
            g_string_append_printf(command, "%c%s", separator, fields[i].name);
            separator = ',';
        } else if (fields[i].cost != NULL) {
            g_ptr_array_add(caveats, g_strdup_printf("The site's sacct has no field %s, so %s.",
                                                     fields[i].name, fields[i].cost));
        }
    }
    return g_string_free(command, FALSE);
}
