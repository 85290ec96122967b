/* Keys that no replay uses, and that are kept to tell whether Slurm accepts the configuration. */
#include "config/keys/tables.h"

#define CHECKED(text) .support = SUPPORT_CHECKED, .remark = (text)

const Key checked_keys[] = {
    {"SlurmctldHost", SCOPE_GLOBAL, CHECKED("Without it, the file counts as an excerpt"),
     .aliases = "ControlMachine"},
    {"GresTypes", SCOPE_GLOBAL, CHECKED("It must list `gpu` if nodes have GPUs")},
    {"NodeAddr", SCOPE_NODE, CHECKED("There must be enough for the line's nodes")},
    {"NodeHostname", SCOPE_NODE, CHECKED("There must be enough for the line's nodes")},
    {0},
};
