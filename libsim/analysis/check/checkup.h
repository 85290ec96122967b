/* The checks of one set-up, in the making. */
#pragma once

#include <gpusim/check.h>

typedef struct {
    GpusimCheckup result; /* first, so that either stands for the other */
    GPtrArray *checks;    /* NULL-terminated */
    GStringChunk *text;
} Checkup;

/* gpusim_checkup_free() frees it. */
Checkup *checkup_new(void);

/* Copies the check and its texts, of which `key` and `metric` may be NULL. */
void checkup_add(Checkup *checkup, GpusimCheck check);

/* A check without figures. */
void checkup_add_plain(Checkup *checkup, const char *kind, const char *name, gboolean passed,
                       const char *message);
