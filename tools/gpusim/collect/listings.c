#include "collect/listings.h"

#include "collect/slurm.h"

#include <stdio.h>
#include <string.h>

#define NODES_FILE "nodes.txt"
#define HAS_ROWS "\\|.*\\n.*\\|"
#define BEFORE_21_08 "^SLURM_VERSION *= *(1[0-9]|20)[.]"
#define FROM_25_05 "^SLURM_VERSION *= *(2[5-9]|[3-9][0-9])[.]"

/* sacctmgr's default columns, then the limits that those leave out. */
#define QOS_COLUMNS                                                                                       \
    "Name,Priority,GraceTime,Preempt,PreemptExemptTime,PreemptMode,Flags,UsageThres,UsageFactor,GrpTRES," \
    "GrpTRESMins,GrpTRESRunMins,GrpJobs,GrpSubmit,GrpWall,MaxTRES,MaxTRESPerNode,MaxTRESMins,MaxWall,"    \
    "MaxTRESPU,MaxJobsPU,MaxSubmitJobsPU,MaxTRESPA,MaxJobsPA,MaxSubmitJobsPA,MinTRES,MaxTRESRunMinsPA,"   \
    "MaxTRESRunMinsPU,GrpJobsAccrue,MaxJobsAccruePU,MaxJobsAccruePA,MinPrioThreshold"
#define ASSOC_COLUMNS                                                                                      \
    "Cluster,Account,User,Partition,Share,Priority,GrpJobs,GrpTRES,GrpSubmit,GrpWall,GrpTRESMins,MaxJobs," \
    "MaxTRES,MaxTRESPerNode,MaxSubmit,MaxWall,MaxTRESMins,QOS,DefaultQOS,GrpTRESRunMins,GrpJobsAccrue,"    \
    "MaxJobsAccrue,MinPrioThreshold"

enum {
    FORESEEN_S = 30 * 24 * 3600 /* a reservation soon after the period already keeps long jobs off */
};

typedef enum {
    ANY_TIME,
    PERIOD,
    PERIOD_AND_SOON_AFTER,
    PERIOD_UNTIL_NOW,
} Span;

typedef struct {
    const char *file, *command;
    const char *what, *cost;
    const char *sign;         /* a pattern that its output matches, unless all is hidden */
    const char *private_data; /* the words of PrivateData that hide some of it */
    const char *only_if;      /* a pattern that the configuration must match */
    const char *newer_column; /* that is added to the command from Slurm 21.08 */
    Span span;
    gboolean needs_nodes;
} Listing;

static const Listing listings[] = {
    {CONFIG_FILE, "scontrol show config", "settings",
     "priorities, limits and the scheduler are not the site's; add --cluster slurm.conf",
     .sign = "^\\w+ *= "},
    {NODES_FILE, "scontrol --all show node", "nodes",
     "nodes and partitions are guessed from the jobs, with no reservations or outages",
     .sign = "^NodeName=", .private_data = "nodes"},
    {"partitions.txt", "scontrol --all show partition", "partitions",
     "their time limits, defaults and priorities are missing",
     .sign = "^PartitionName=", .private_data = "partitions", .needs_nodes = TRUE},
    {"topology.txt", "scontrol show topology", "switches and blocks", "jobs are placed as on a flat network",
     .only_if = "^TopologyPlugin *=.*(tree|block)", .needs_nodes = TRUE},
    {"topology.yaml", "scontrol show topoconf", "named topologies", "any topology.yaml is not followed",
     .only_if = FROM_25_05, .needs_nodes = TRUE},
    {"licenses.txt", "scontrol -o show licenses", "licences",
     .cost = "those that the database serves are missing"},
    {"reservations.txt", "scontrol show reservation", "reservations", "reserved nodes count as free",
     .private_data = "reservations", .needs_nodes = TRUE},
    {"past-reservations.txt",
     SACCTMGR "reservation format=Cluster,Name,NodeName,Flags,TRES,TimeStart,TimeEnd", "past reservations",
     "maintenance windows that have ended are missing, and waits may be too short",
     .span = PERIOD_AND_SOON_AFTER, .needs_nodes = TRUE},
    {"qos.txt", SACCTMGR "qos format=" QOS_COLUMNS, "QOS",
     "their limits and priorities are missing, and waits may be too short", .sign = HAS_ROWS,
     .newer_column = ",LimitFactor"},
    {"assoc.txt", SACCTMGR "assoc tree format=" ASSOC_COLUMNS, "associations",
     "the limits of accounts and users are missing, and waits may be too short", .sign = HAS_ROWS,
     .private_data = "users|accounts"},
    {"sshare.txt", "sshare -a -P -o Account,User,Partition,RawShares", "shares",
     "accounts that sacctmgr does not list have equal shares", .sign = HAS_ROWS, .private_data = "usage"},
    {"events.txt", SACCTMGR "event format=Cluster,NodeName,TimeStart,TimeEnd,State", "outages",
     "nodes that were down count as up, and waits may be too short", .private_data = "events", .span = PERIOD,
     .needs_nodes = TRUE},
    {"hardware.txt", SACCTMGR "event event=cluster format=Cluster,TimeStart,TimeEnd,TRES,ClusterNodes",
     "changes of hardware", "the nodes are those of the day of collection", .span = PERIOD_UNTIL_NOW,
     .needs_nodes = TRUE},
};

static char *command_of(const Listing *listing, const Order *order, gboolean is_old)
{
    g_autofree char *from = slurm_time(order->from);
    g_autofree char *to = slurm_time(order->to + (listing->span == PERIOD_AND_SOON_AFTER ? FORESEEN_S : 0));
    return listing->span == ANY_TIME
               ? g_strconcat(listing->command, is_old ? NULL : listing->newer_column, NULL)
           : listing->span == PERIOD_UNTIL_NOW
               ? g_strdup_printf("%s start=%s", listing->command, from)
               : g_strdup_printf("%s start=%s end=%s", listing->command, from, to);
}

void listings_print(const Order *order)
{
    for (const Listing *listing = listings; listing < listings + G_N_ELEMENTS(listings); listing++) {
        g_autofree char *command = command_of(listing, order, TRUE);
        if (listing->only_if != NULL)
            printf("if has '%s'; then ask %s > %s; fi\n", listing->only_if, command, listing->file);
        else if (listing->newer_column != NULL)
            printf("ask %s\"$(has '" BEFORE_21_08 "' || echo %s)\" > %s\n", command, listing->newer_column,
                   listing->file);
        else
            printf("ask %s > %s\n", command, listing->file);
    }
}

char *listings_name_files(void)
{
    GString *names = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(listings); i++)
        g_string_append_printf(names, "%s%s", i > 0 ? " " : "", listings[i].file);
    return g_string_free(names, FALSE);
}

static char *fetch(const Listing *listing, const Order *order, const char *config)
{
    g_autofree char *command = command_of(listing, order, has_line(config, BEFORE_21_08));
    g_autoptr(GError) cause = NULL;
    g_autofree char *text = slurm_run(command, order->timeout_s, &cause);
    if (text != NULL && (listing->sign == NULL || has_line(text, listing->sign)))
        return g_steal_pointer(&text);
    say_going_on_without(listing->what, cause);
    return NULL;
}

static gboolean may_be_hidden(const Listing *listing, const char *config)
{
    if (listing->private_data == NULL)
        return FALSE;
    g_autofree char *pattern = g_strdup_printf("^PrivateData *=.*\\b(%s)\\b", listing->private_data);
    return has_line(config, pattern);
}

gboolean listings_fetch(const Folder *folder, GPtrArray *caveats, GError **error)
{
    g_autofree char *config = NULL;
    gboolean has_nodes = TRUE;
    for (const Listing *listing = listings; listing < listings + G_N_ELEMENTS(listings); listing++) {
        if ((listing->needs_nodes && !has_nodes) ||
            (listing->only_if != NULL && !has_line(config, listing->only_if)))
            continue;
        g_autofree char *text = folder_read(folder, listing->file);
        if (text == NULL && (text = fetch(listing, &folder->order, config)) != NULL &&
            !folder_write(folder, listing->file, text, error))
            return FALSE;

        if (text == NULL)
            g_ptr_array_add(caveats, g_strdup_printf("The %s could not be collected, so %s.", listing->what,
                                                     listing->cost));
        else if (may_be_hidden(listing, config))
            g_ptr_array_add(caveats, g_strdup_printf("PrivateData hides %s from ordinary users. Unless an "
                                                     "operator collected them, %s.",
                                                     listing->what, listing->cost));
        if (strcmp(listing->file, NODES_FILE) == 0)
            has_nodes = text != NULL;
        if (strcmp(listing->file, CONFIG_FILE) == 0)
            config = g_steal_pointer(&text);
    }
    return TRUE;
}

gboolean listings_have_allocations(const Folder *folder)
{
    const char *amount = "^([^|\\n]*\\|){10}[^|\\n]+="; /* GrpTRESMins is the eleventh column of both */
    g_autofree char *qos = folder_read(folder, "qos.txt");
    g_autofree char *associations = folder_read(folder, "assoc.txt");
    return has_line(qos, amount) || has_line(associations, amount);
}
