/* Random clusters and traces that draw on every feature of the engine, for tests that compare two replays and
 * so need not know what the right schedule is. The text is freed when the test ends. */
#pragma once

#include <glib.h>

typedef struct {
    const char *lines; /* as for --set */
    const char *jobs;  /* as sacct writes them */
} RandomSite;

/* Unless they `may_be_uneven`, jobs need the same of each of their nodes, and any nodes will do. */
RandomSite random_site(guint32 seed, gboolean may_be_uneven);
