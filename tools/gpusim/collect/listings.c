#include "collect/listings.h"

#include "collect/slurm.h"
#include "console/terminal.h"

#include <string.h>

#define NODES_FILE "nodes.txt"
#define SACCTMGR "sacctmgr --readonly -P show "

typedef struct {
    const char *file, *command;
    const char *sign; /* a pattern that its output matches, unless all is hidden */
    gboolean takes_period, needs_nodes;
    const char *private_data; /* the words of PrivateData that hide some of it */
    const char *what, *cost;
} Listing;

/* sshare is not asked for usage, since today's is not that at the start of the period. */
static const Listing listings[] = {
    {CONFIG_FILE, "scontrol show config", "^\\w+ *= ", FALSE, FALSE, NULL, "settings",
     "priorities, limits and the scheduler are not the site's; add --cluster slurm.conf"},
    {NODES_FILE, "scontrol --all show node", "^NodeName=", FALSE, FALSE, "nodes", "nodes",
     "nodes and partitions are guessed from the jobs, with no reservations or outages"},
    {"partitions.txt", "scontrol --all show partition", "^PartitionName=", FALSE, TRUE, "partitions",
     "partitions", "their time limits, defaults and priorities are missing"},
    {"reservations.txt", "scontrol show reservation", "", FALSE, TRUE, "reservations", "reservations",
     "reserved nodes count as free"},
    {"qos.txt", SACCTMGR "qos", "\\|.*\\n.*\\|", FALSE, FALSE, NULL, "QOS",
     "their limits and priorities are missing, and waits may be too short"},
    {"assoc.txt", SACCTMGR "assoc tree", "\\|.*\\n.*\\|", FALSE, FALSE, "users|accounts", "associations",
     "the limits of accounts and users are missing, and waits may be too short"},
    {"sshare.txt", "sshare -a -P -o Account,User,Partition,RawShares", "\\|.*\\n.*\\|", FALSE, FALSE, "usage",
     "shares", "accounts that sacctmgr does not list have equal shares"},
    {"events.txt", SACCTMGR "event format=Cluster,NodeName,TimeStart,TimeEnd,State", "", TRUE, TRUE, "events",
     "outages", "nodes that were down count as up, and waits may be too short"},
};

static char *command_of(const Listing *listing, const Order *order)
{
    g_autofree char *from = slurm_time(order->from);
    g_autofree char *to = slurm_time(order->to);
    return listing->takes_period ? g_strdup_printf("%s start=%s end=%s", listing->command, from, to)
                                 : g_strdup(listing->command);
}

void listings_print(const Order *order)
{
    for (const Listing *listing = listings; listing < listings + G_N_ELEMENTS(listings); listing++) {
        g_autofree char *command = command_of(listing, order);
        printf("%s > %s\n", command, listing->file);
    }
}

char *listings_name_files(void)
{
    GString *names = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(listings); i++)
        g_string_append_printf(names, "%s%s", i > 0 ? " " : "", listings[i].file);
    return g_string_free(names, FALSE);
}

/* The cause of a failure is shown and not kept, since it may name hosts and users. */
static char *fetch(const Listing *listing, const Order *order)
{
    g_autofree char *command = command_of(listing, order);
    g_autoptr(GError) cause = NULL;
    g_autofree char *text = slurm_run(command, &cause);
    if (text != NULL && has_line(text, listing->sign))
        return g_steal_pointer(&text);
    g_autofree char *message = g_strdup_printf("Going on without the %s: %s.", listing->what,
                                               cause != NULL ? cause->message : "none are shown");
    say_warning(message);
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
        if (listing->needs_nodes && !has_nodes)
            continue;
        g_autofree char *text = folder_read(folder, listing->file);
        if (text == NULL && (text = fetch(listing, &folder->order)) != NULL &&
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
