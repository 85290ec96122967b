/* Keys that no replay uses, and that are kept to tell whether Slurm accepts the configuration. */
#include "config/keys/tables.h"

#define CHECKED(text) .support = SUPPORT_CHECKED, .remark = (text)

const Key checked_keys[] = {
    {"SlurmctldHost", SCOPE_GLOBAL, CHECKED("Without it, the file counts as an excerpt"),
     .aliases = "ControlMachine"},
    {"GresTypes", SCOPE_GLOBAL, CHECKED("It must list `gpu` if nodes have GPUs")},
    {"AuthType", SCOPE_GLOBAL, CHECKED("It must name one of Slurm's plug-ins")},
    {"JobAcctGatherType", SCOPE_GLOBAL, CHECKED("It must name one of Slurm's plug-ins")},
    {"ProctrackType", SCOPE_GLOBAL, CHECKED("It must name one of Slurm's plug-ins")},
    {"TaskPlugin", SCOPE_GLOBAL, CHECKED("It must name one of Slurm's plug-ins")},
    {"NodeAddr", SCOPE_NODE, CHECKED("There must be enough for the line's nodes")},
    {"NodeHostname", SCOPE_NODE, CHECKED("There must be enough for the line's nodes")},
    {0},
};
