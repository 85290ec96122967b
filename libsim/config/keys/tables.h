/* The tables behind keys.h. Each ends with a row that has no name. */
#pragma once

#include "config/keys/keys.h"

#define MODELLED(text) .support = SUPPORT_MODELLED, .remark = (text)
#define APPROXIMATED(text) .support = SUPPORT_APPROXIMATED, .remark = (text)
#define IGNORED(text) .support = SUPPORT_IGNORED, .remark = (text)

extern const Key slurm_conf_keys[];
extern const Key accounting_keys[];
extern const Key word_keys[];
extern const Key maui_keys[];
extern const Key checked_keys[];

/* Valid keys that have no effect on scheduling. */
typedef struct {
    Scope scope;
    const char *names;
} IrrelevantKeys;

extern const IrrelevantKeys irrelevant_keys[];
