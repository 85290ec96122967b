#include "config/keys.h"

#include "base/diagnostics.h"
#include "base/words.h"

#define GLOBAL SCOPE_GLOBAL
#define NODE SCOPE_NODE
#define PARTITION SCOPE_PARTITION
#define BOTH (SCOPE_GLOBAL | SCOPE_PARTITION)
#define MODELLED .support = SUPPORT_MODELLED
#define IGNORED .support = SUPPORT_IGNORED

static const Key keys[] = {
    {"ClusterName", GLOBAL, MODELLED},
    {"SelectType", GLOBAL, MODELLED},
    {"SelectTypeParameters", GLOBAL, MODELLED},
    {"DefMemPerCPU", BOTH, MODELLED, .replaces = "DefMemPerNode"},
    {"DefMemPerNode", BOTH, MODELLED, .replaces = "DefMemPerCPU"},
    {"MaxMemPerCPU", BOTH, MODELLED, .replaces = "MaxMemPerNode"},
    {"MaxMemPerNode", BOTH, MODELLED, .replaces = "MaxMemPerCPU"},
    {"DefCpuPerGPU", BOTH, MODELLED},
    {"DefMemPerGPU", BOTH, MODELLED},
    {"EnforcePartLimits", GLOBAL, MODELLED},
    {"SchedulerType", GLOBAL, IGNORED},
    {"SchedulerParameters", GLOBAL, IGNORED},
    {"SchedulerTimeSlice", GLOBAL, IGNORED, .harmless = "30"},
    {"PriorityType", GLOBAL, IGNORED, .harmless = "priority/basic"},
    {"PriorityWeightAge", GLOBAL, IGNORED, .harmless = "0"},
    {"PriorityWeightAssoc", GLOBAL, IGNORED, .harmless = "0"},
    {"PriorityWeightFairshare", GLOBAL, IGNORED, .harmless = "0"},
    {"PriorityWeightJobSize", GLOBAL, IGNORED, .harmless = "0"},
    {"PriorityWeightPartition", GLOBAL, IGNORED, .harmless = "0"},
    {"PriorityWeightQOS", GLOBAL, IGNORED, .harmless = "0"},
    {"PriorityWeightTRES", GLOBAL, IGNORED},
    {"PriorityMaxAge", GLOBAL, IGNORED},
    {"PriorityDecayHalfLife", GLOBAL, IGNORED},
    {"PriorityCalcPeriod", GLOBAL, IGNORED},
    {"PriorityUsageResetPeriod", GLOBAL, IGNORED, .harmless = "NONE"},
    {"PriorityFavorSmall", GLOBAL, IGNORED, .harmless = "NO"},
    {"PriorityFlags", GLOBAL, IGNORED},
    {"PriorityParameters", GLOBAL, IGNORED},
    {"PrioritySiteFactorPlugin", GLOBAL, IGNORED, .harmless = "site_factor/none"},
    {"PrioritySiteFactorParameters", GLOBAL, IGNORED},
    {"FairShareDampeningFactor", GLOBAL, IGNORED, .harmless = "1"},
    {"PreemptType", GLOBAL, IGNORED, .harmless = "preempt/none"},
    {"PreemptMode", BOTH, IGNORED, .harmless = "OFF"},
    {"PreemptExemptTime", GLOBAL, IGNORED},
    {"PreemptParameters", GLOBAL, IGNORED},
    {"AccountingStorageEnforce", GLOBAL, IGNORED, .harmless = "0|none|associations"},
    {"Licenses", GLOBAL, IGNORED},
    {"OverTimeLimit", BOTH, IGNORED, .harmless = "0"},
    {"ResvOverRun", GLOBAL, IGNORED, .harmless = "0"},
    {"KillWait", GLOBAL, IGNORED, .harmless = "30"},
    {"CompleteWait", GLOBAL, IGNORED, .harmless = "0"},
    {"MaxJobCount", GLOBAL, IGNORED},
    {"DependencyParameters", GLOBAL, IGNORED},
    {"TopologyPlugin", GLOBAL, IGNORED, .harmless = "topology/none|topology/flat|topology/default"},
    {"TopologyParam", GLOBAL, IGNORED},
    {"Prolog", GLOBAL, IGNORED},
    {"PrologSlurmctld", GLOBAL, IGNORED},
    {"PrologFlags", GLOBAL, IGNORED},
    {"Epilog", GLOBAL, IGNORED},
    {"EpilogSlurmctld", GLOBAL, IGNORED},
    {"SuspendTime", BOTH | NODE, IGNORED, .harmless = "-1|INFINITE|NONE"},
    {"JobSubmitPlugins", GLOBAL, IGNORED},
    {"CliFilterPlugins", GLOBAL, IGNORED},
    {"BurstBufferType", GLOBAL, IGNORED},
    {"NodeFeaturesPlugins", GLOBAL, IGNORED},
    {"MCSPlugin", GLOBAL, IGNORED, .harmless = "mcs/none"},
    {"MCSParameters", GLOBAL, IGNORED},
    {"FederationParameters", GLOBAL, IGNORED},
    {"PowerPlugin", GLOBAL, IGNORED},
    {"PowerParameters", GLOBAL, IGNORED},
    {"PowerAction", GLOBAL, IGNORED},
    {"HealthCheckProgram", GLOBAL, IGNORED},

    {"CPUs", NODE, MODELLED, .aliases = "Procs"},
    {"Boards", NODE, MODELLED},
    {"Sockets", NODE, MODELLED},
    {"SocketsPerBoard", NODE, MODELLED},
    {"CoresPerSocket", NODE, MODELLED, .aliases = "Cores"},
    {"ThreadsPerCore", NODE, MODELLED, .aliases = "Threads"},
    {"RealMemory", NODE, MODELLED, .aliases = "Memory|Mem|MemMB"},
    {"CoreSpecCount", NODE, MODELLED},
    {"CPUSpecList", NODE, MODELLED},
    {"MemSpecLimit", NODE, MODELLED},
    {"Weight", NODE, MODELLED},
    {"Features", NODE | SCOPE_NODE_SET, MODELLED, .aliases = "Feature"},
    {"Gres", NODE, MODELLED},
    {"State", NODE | PARTITION | SCOPE_DOWN_NODES, MODELLED},
    {"RestrictedCoresPerGPU", NODE, IGNORED, .harmless = "0"},
    {"Topology", NODE | PARTITION, IGNORED},
    {"GresConf", NODE, IGNORED},

    {"Nodes", PARTITION | SCOPE_NODE_SET, MODELLED},
    {"Default", PARTITION, MODELLED},
    {"DefaultTime", PARTITION, MODELLED},
    {"MaxTime", PARTITION, MODELLED},
    {"MinNodes", PARTITION, MODELLED},
    {"MaxNodes", PARTITION, MODELLED},
    {"PriorityTier", PARTITION, MODELLED, .aliases = "Tier", .replaces = "Priority"},
    {"Priority", PARTITION, MODELLED},
    {"OverSubscribe", PARTITION, MODELLED, .aliases = "Shared"},
    {"Exclusive", PARTITION, MODELLED},
    {"ExclusiveUser", PARTITION, MODELLED},
    {"LLN", PARTITION, MODELLED},
    {"AllowAccounts", PARTITION, MODELLED},
    {"DenyAccounts", PARTITION, MODELLED},
    {"AllowQos", PARTITION, MODELLED},
    {"DenyQos", PARTITION, MODELLED},
    {"SelectTypeParameters", PARTITION, IGNORED},
    {"PriorityJobFactor", PARTITION, IGNORED, .harmless = "1"},
    {"MaxCPUsPerNode", PARTITION, IGNORED, .harmless = "UNLIMITED|INFINITE"},
    {"MaxCPUsPerSocket", PARTITION, IGNORED, .harmless = "UNLIMITED|INFINITE"},
    {"QOS", PARTITION, IGNORED},
    {"TRESBillingWeights", PARTITION, IGNORED},
    {"GraceTime", PARTITION, IGNORED, .harmless = "0"},
    {"Alternate", PARTITION, IGNORED},
    {"AllowGroups", PARTITION, IGNORED, .harmless = "ALL"},
    {"AllocNodes", PARTITION, IGNORED, .harmless = "ALL"},
    {"RootOnly", PARTITION, IGNORED, .harmless = "NO"},
    {"ReqResv", PARTITION, IGNORED, .harmless = "NO"},
    {"ExclusiveTopo", PARTITION, IGNORED, .harmless = "NO"},

    {"NodeName", SCOPE_GRES, MODELLED},
    {"Name", SCOPE_GRES, MODELLED},
    {"Type", SCOPE_GRES, MODELLED},
    {"Count", SCOPE_GRES, MODELLED},
    {"File", SCOPE_GRES, MODELLED, .aliases = "Files"},
    {"MultipleFiles", SCOPE_GRES, MODELLED},
    {"Cores", SCOPE_GRES, IGNORED, .aliases = "CPUs"},
    {"Links", SCOPE_GRES, IGNORED, .aliases = "Link"},
};

static const struct {
    Scope scope;
    const char *names;
} irrelevant[] = {
    {NODE, "NodeAddr|NodeHostname|BcastAddr|Port|Reason|CpuBind|TRESWeights|Parameters|TmpDisk"},
    {PARTITION, "Hidden|CpuBind|DisableRootJobs|SuspendTimeout|ResumeTimeout|PowerDownOnIdle"},
    {SCOPE_DOWN_NODES, "Reason"},
    {SCOPE_GRES, "AutoDetect|Flags"},
    {GLOBAL,
     "AccountingStorageBackupHost|AccountingStorageExternalHost|AccountingStorageHost|"
     "AccountingStorageLoc|AccountingStorageParameters|AccountingStoragePass|AccountingStoragePort|"
     "AccountingStorageTRES|AccountingStorageType|AccountingStorageUser|AccountingStoreFlags|"
     "AccountingStoreJobComment|AcctGatherEnergyType|AcctGatherFilesystemType|AcctGatherInfinibandType|"
     "AcctGatherInterconnectType|AcctGatherNodeFreq|AcctGatherProfileType|AllowSpecResourcesUsage|"
     "AuthAltParameters|AuthAltTypes|AuthInfo|AuthType|BackupAddr|BackupController|BatchStartTimeout|"
     "BcastExclude|BcastParameters|BurstBufferParameters|CacheGroups|CertgenParameters|CertgenType|"
     "CertmgrParameters|CertmgrType|CheckpointType|CliFilterParameters|CommunicationParameters|"
     "ControlAddr|ControlMachine|CoreSpecPlugin|CpuFreqDef|CpuFreqGovernors|CredType|CryptoType|"
     "DataParserParameters|DebugFlags|DefaultStorageHost|DefaultStorageLoc|DefaultStoragePass|"
     "DefaultStoragePort|DefaultStorageType|DefaultStorageUser|DisableRootJobs|EioTimeout|EpilogMsgTime|"
     "EpilogTimeout|ExtSensorsFreq|ExtSensorsType|FastSchedule|FirstJobId|FrontendName|GetEnvTimeout|"
     "GpuFreqDef|GresTypes|GroupUpdateForce|GroupUpdateTime|HashPlugin|HealthCheckInterval|"
     "HealthCheckNodeState|HealthCheckTimeout|HttpParserType|InactiveLimit|InteractiveStepOptions|"
     "JobAcctGatherFrequency|JobAcctGatherParams|JobAcctGatherType|JobCheckpointDir|JobCompHost|"
     "JobCompLoc|JobCompParams|JobCompPass|JobCompPassScript|JobCompPort|JobCompType|JobCompUser|"
     "JobContainerType|JobCredentialPrivateKey|JobCredentialPublicCertificate|JobFileAppend|JobRequeue|"
     "KeepAliveTime|KillOnBadExit|LaunchParameters|LaunchType|Layouts|LicenseParameters|LogTimeFormat|"
     "MailDomain|MailProg|MaxArraySize|MaxBatchRequeue|MaxDBDMsgs|MaxJobId|MaxNodeCount|MaxStepCount|"
     "MaxTasksPerNode|MemLimitEnforce|MessageTimeout|MetricsAuthUsers|MetricsParameters|MetricsType|"
     "MinJobAge|MpiDefault|MpiParams|MsgAggregationParams|NamespaceType|PluginDir|PlugStackConfig|"
     "PrEpParameters|PrEpPlugins|PrivateData|ProctrackType|PrologEpilogTimeout|PrologTimeout|"
     "PropagatePrioProcess|PropagateResourceLimits|PropagateResourceLimitsExcept|RebootProgram|"
     "ReconfigFlags|RequeueExit|RequeueExitHold|ResumeFailProgram|ResumeProgram|ResumeRate|ResumeTimeout|"
     "ResvEpilog|ResvProlog|ReturnToService|RoutePlugin|SallocDefaultCommand|SbcastParameters|"
     "SchedulerAuth|SchedulerPort|SchedulerRootFilter|ScronParameters|SlurmctldAddr|SlurmctldDebug|"
     "SlurmctldHost|SlurmctldHttpAuthParameters|SlurmctldLogFile|SlurmctldParameters|SlurmctldPidFile|"
     "SlurmctldPlugstack|SlurmctldPort|SlurmctldPrimaryOffProg|SlurmctldPrimaryOnProg|"
     "SlurmctldSyslogDebug|SlurmctldTimeout|SlurmdDebug|SlurmdHttpAuthParameters|SlurmdLogFile|"
     "SlurmdParameters|SlurmdPidFile|SlurmdPort|SlurmdSpoolDir|SlurmdSyslogDebug|SlurmdTimeout|"
     "SlurmdUser|SlurmSchedLogFile|SlurmSchedLogLevel|SlurmUser|SrunEpilog|SrunPortRange|SrunProlog|"
     "StateSaveLocation|SuspendExcNodes|SuspendExcParts|SuspendExcStates|SuspendProgram|SuspendRate|"
     "SuspendTimeout|SwitchParameters|SwitchType|TaskEpilog|TaskPlugin|TaskPluginParam|TaskProlog|"
     "TCPTimeout|TLSParameters|TLSType|TmpFS|TrackWCKey|TreeWidth|UnkillableStepProgram|"
     "UnkillableStepTimeout|UrlParserType|UsePAM|VSizeFactor|WaitTime|X11Parameters"},
};

const Key *key_find(Scope scope, const char *name)
{
    for (const Key *key = keys; key < keys + G_N_ELEMENTS(keys); key++)
        if ((key->scopes & scope) &&
            (same_word(key->name, name) || (key->aliases != NULL && is_one_of(name, key->aliases))))
            return key;
    return NULL;
}

gboolean key_is_irrelevant(Scope scope, const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(irrelevant); i++)
        if (irrelevant[i].scope == scope && is_one_of(name, irrelevant[i].names))
            return TRUE;
    return FALSE;
}

const char *key_suggest(Scope scope, const char *name)
{
    Suggestion suggestion = {.typed = name};
    for (const Key *key = keys; key < keys + G_N_ELEMENTS(keys); key++)
        if (key->scopes & scope)
            suggestion_consider(&suggestion, key->name);
    if (scope == SCOPE_GLOBAL) {
        suggestion_consider(&suggestion, "NodeName");
        suggestion_consider(&suggestion, "PartitionName");
    }
    return suggestion.best;
}
