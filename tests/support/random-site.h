/* Random clusters and traces that draw on every feature of the engine, for tests that compare two replays and
 * so need not know what the right schedule is. The text is freed when the test ends. */
#pragma once

#include <glib.h>

typedef struct {
    const char *lines; /* as for --set */
    const char *jobs;  /* as sacct writes them */
} RandomSite;

RandomSite random_site(guint32 seed);
