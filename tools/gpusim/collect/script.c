#include "collect/script.h"

#include "collect/fields.h"
#include "collect/listings.h"
#include "collect/pieces.h"
#include "collect/slurm.h"
#include "command.h"

#include <stdio.h>

/* The jobs get their name last, so that a script that stopped leaves nothing that could be replayed. */
#define DRAFT_FILE "." JOBS_FILE
#define ERRORS_FILE ".errors"

/* It runs in a subshell, so that pasting it changes nothing in the user's own shell. */
gboolean script_print(const char *folder, const Order *order, gint64 piece_s, GError **error)
{
    if (order->anonymize)
        return usage_error(error,
                           "--print shows commands whose output has the real names; leave out --anonymize");
    for (const char *at = folder; *at != '\0'; at++)
        if (gpusim_control_length(at) > 0)
            return usage_error(error, "%s: the folder's name has a control character; name another", folder);
    g_autofree char *quoted = g_shell_quote(folder);
    g_autofree char *sacct = sacct_command(NULL, NULL, NULL);
    g_autofree char *files = listings_name_files();
    printf("(\nset -e\numask 077\nmkdir -p -- %s\nCDPATH='' cd -- %s\n", quoted, quoted);
    printf("for file in %s " DRAFT_FILE " " ERRORS_FILE "; do touch $file; chmod go-rwx $file; done\n",
           files);
    printf("exec 3>&2 2>" ERRORS_FILE "\n"
           "trap 'cat " ERRORS_FILE " >&3; rm -f " ERRORS_FILE " " DRAFT_FILE "' EXIT\n");
    slurm_print_environment();
    listings_print(order);
    printf("# Leave out any field that sacct --helpformat does not list.\n");
    pieces_print(sacct, order, piece_s, DRAFT_FILE);
    printf("# Some releases of Slurm exit with 0 after these errors.\n"
           "if grep -Eiq '" DATABASE_ERROR "' " ERRORS_FILE "; then exit 1; fi\n"
           "mv " DRAFT_FILE " " JOBS_FILE "\n)\n");
    return TRUE;
}
