/* The keys of maui.cfg that are modelled. */
#include "config/keys/tables.h"

#define MAUI (SCOPE_GLOBAL | SCOPE_MAUI)
#define CRED SCOPE_CREDENTIAL
#define SR SCOPE_STANDING
#define OF_PRIORITY(kind) MODELLED("Weighs the `PRIORITY` of the job's " kind)
#define OF_TARGET(kind) MODELLED("Weighs how far the job's " kind " is from its `FSTARGET`")

const Key maui_keys[] = {
    {"SERVICEWEIGHT", MAUI, MODELLED("Multiplies the next two; 1 by default"), .aliases = "SERVWEIGHT"},
    {"QUEUETIMEWEIGHT", MAUI, MODELLED("For each minute since the job became eligible; 1 by default")},
    {"XFACTORWEIGHT", MAUI, MODELLED("Weighs (wait + limit) / limit"), .aliases = "XFWEIGHT"},
    {"XFMINWCLIMIT", MAUI, MODELLED("The least limit in that divisor; 2 minutes by default")},
    {"CREDWEIGHT", MAUI, MODELLED("Multiplies the four weights of `PRIORITY`; 1 by default")},
    {"USERWEIGHT", MAUI, OF_PRIORITY("user")},
    {"GROUPWEIGHT", MAUI, OF_PRIORITY("group")},
    {"ACCOUNTWEIGHT", MAUI, OF_PRIORITY("account")},
    {"CLASSWEIGHT", MAUI, OF_PRIORITY("class")},
    {"FSWEIGHT", MAUI, MODELLED("Multiplies the four weights of `FSTARGET`; 1 by default")},
    {"FSUSERWEIGHT", MAUI, OF_TARGET("user")},
    {"FSGROUPWEIGHT", MAUI, OF_TARGET("group")},
    {"FSACCOUNTWEIGHT", MAUI, OF_TARGET("account")},
    {"FSCLASSWEIGHT", MAUI, OF_TARGET("class")},
    {"ENABLENEGJOBPRIORITY", MAUI, MODELLED("Without it, a priority below 1 becomes 1")},
    {"REJECTNEGPRIOJOBS", MAUI, APPROXIMATED("As `ENABLENEGJOBPRIORITY`; no job is rejected")},
    {"FSPOLICY", MAUI,
     MODELLED("`DEDICATEDPS` or `DEDICATEDPES`, with or without `*`; `UTILIZEDPS` counts as the first")},
    {"FSINTERVAL", MAUI, MODELLED("The length of a window; 12 hours by default")},
    {"FSDEPTH", MAUI, MODELLED("The number of windows; 8 by default")},
    {"FSDECAY", MAUI, MODELLED("What each earlier window is multiplied by")},
    {"BACKFILLPOLICY", MAUI, APPROXIMATED("Under the `maui` policy; `GREEDY` counts as `BESTFIT`")},
    {"BACKFILLDEPTH", MAUI, APPROXIMATED("Jobs backfilled in a pass, under the `maui` policy")},
    {"RESERVATIONPOLICY", MAUI, MODELLED("Under the `maui` policy")},
    {"RESERVATIONDEPTH", MAUI, MODELLED("Under the `maui` policy")},
    {"RMPOLLINTERVAL", MAUI, APPROXIMATED("Only delays the pass after one that `BACKFILLDEPTH` cut short")},
    {"NODEALLOCATIONPOLICY", MAUI, APPROXIMATED("Under the `maui` policy; nodes are in order of name")},
    {"NODEACCESSPOLICY", MAUI, APPROXIMATED("`SINGLETASK` counts as `SINGLEJOB`")},

    {"PRIORITY", CRED, MODELLED("Counts only with its weight")},
    {"FSTARGET", CRED, MODELLED("A percentage; with `+` a floor, with `-` a ceiling")},
    {"MAXJOB", CRED, MODELLED("Running jobs, as `hard` or `soft,hard`"), .aliases = "MAXJOBS"},
    {"MAXPROC", CRED,
     MODELLED("Likewise for cores; in a class also `MAXPROC[USER]` and `MAXPROC[USER:name]`")},
    {"MAXNODE", CRED, APPROXIMATED("Likewise for distinct nodes")},

    {"HOSTLIST", SR, MODELLED("Names or regular expressions")},
    {"NODEFEATURES", SR, MODELLED("Properties that its nodes must have")},
    {"TASKCOUNT", SR, MODELLED("In all; the first hosts are filled")},
    {"RESOURCES", SR, APPROXIMATED("The `PROCS` of a task; memory is not held")},
    {"PERIOD", SR, APPROXIMATED("Every period is known from the start, and there is no daylight saving")},
    {"DAYS", SR, MODELLED("With `PERIOD=DAY`")},
    {"STARTTIME", SR, MODELLED("From midnight, or from Sunday's with `PERIOD=WEEK`"),
     .aliases = "WSTARTTIME"},
    {"ENDTIME", SR, MODELLED("Likewise"), .aliases = "WENDTIME"},
    {"CLASSLIST", SR, MODELLED("Any match admits a job")},
    {"USERLIST", SR, MODELLED("Any match admits a job")},
    {"GROUPLIST", SR, MODELLED("Any match admits a job")},
    {"ACCOUNTLIST", SR, MODELLED("Any match admits a job")},
    {0},
};
