/* Keys and words that are valid and have no effect on scheduling. Anything else is a mistyping. */
#include "config/keys/tables.h"

const IrrelevantKeys irrelevant_keys[] = {
    {SCOPE_NODE, "BcastAddr|Port|Reason|CpuBind|TRESWeights|Parameters|TmpDisk"},
    {SCOPE_PARTITION, "Hidden|CpuBind|DisableRootJobs"},
    {SCOPE_DOWN_NODES, "Reason"},
    {SCOPE_SWITCH, "LinkSpeed|Level"},
    {SCOPE_BLOCK, "BlockIndex"},
    {SCOPE_TOPOLOGY_WORD, "RoutePart|RouteTree|(null)"},
    {SCOPE_GRES, "AutoDetect"},
    {SCOPE_GRES_FLAG,
     "CountOnly|all_sharing|env_uuid|nvidia_gpu_env|amd_gpu_env|intel_gpu_env|opencl_env|no_gpu_env"},
    {SCOPE_GLOBAL,
     "AccountingStorageBackupHost|AccountingStorageExternalHost|AccountingStorageHost|"
     "AccountingStorageLoc|AccountingStorageParameters|AccountingStoragePass|AccountingStoragePort|"
     "AccountingStorageUser|AccountingStoreFlags|"
     "AccountingStoreJobComment|AcctGatherEnergyType|AcctGatherFilesystemType|AcctGatherInfinibandType|"
     "AcctGatherInterconnectType|AcctGatherNodeFreq|AcctGatherProfileType|AllowSpecResourcesUsage|"
     "AuthAltParameters|AuthAltTypes|BackupAddr|BackupController|BatchStartTimeout|"
     "BcastExclude|BcastParameters|BurstBufferParameters|CacheGroups|CertgenParameters|CertgenType|"
     "CertmgrParameters|CertmgrType|CheckpointType|CliFilterParameters|CommunicationParameters|"
     "ControlAddr|CoreSpecPlugin|CpuFreqDef|CpuFreqGovernors|CredType|CryptoType|"
     "DataParserParameters|DebugFlags|DefaultStorageHost|DefaultStorageLoc|DefaultStoragePass|"
     "DefaultStoragePort|DefaultStorageType|DefaultStorageUser|DisableRootJobs|EioTimeout|EpilogMsgTime|"
     "EpilogTimeout|ExtSensorsFreq|ExtSensorsType|FastSchedule|FirstJobId|FrontendName|GetEnvTimeout|"
     "GpuFreqDef|GroupUpdateForce|GroupUpdateTime|HashPlugin|HealthCheckInterval|"
     "HealthCheckNodeState|HealthCheckTimeout|HttpParserType|InteractiveStepOptions|"
     "JobAcctGatherFrequency|JobAcctGatherParams|JobCheckpointDir|JobCompHost|"
     "JobCompLoc|JobCompParams|JobCompPass|JobCompPassScript|JobCompPort|JobCompType|JobCompUser|"
     "JobContainerType|JobCredentialPrivateKey|JobCredentialPublicCertificate|JobFileAppend|"
     "KeepAliveTime|KillOnBadExit|LaunchParameters|LaunchType|Layouts|LicenseParameters|LogTimeFormat|"
     "MailDomain|MailProg|MaxBatchRequeue|MaxDBDMsgs|MaxJobId|MaxNodeCount|MaxStepCount|"
     "MemLimitEnforce|MetricsAuthUsers|MetricsParameters|MetricsType|"
     "MinJobAge|MpiDefault|MpiParams|MsgAggregationParams|NamespaceType|PluginDir|PlugStackConfig|"
     "PrEpParameters|PrEpPlugins|PrivateData|PrologEpilogTimeout|PrologTimeout|"
     "PropagatePrioProcess|PropagateResourceLimits|PropagateResourceLimitsExcept|RebootProgram|"
     "ReconfigFlags|RequeueExit|RequeueExitHold|ResumeFailProgram|ResumeProgram|"
     "ResvEpilog|ResvProlog|ReturnToService|RoutePlugin|SallocDefaultCommand|SbcastParameters|"
     "SchedulerAuth|SchedulerPort|SchedulerRootFilter|ScronParameters|SlurmctldAddr|SlurmctldDebug|"
     "SlurmctldHttpAuthParameters|SlurmctldLogFile|SlurmctldPidFile|"
     "SlurmctldPlugstack|SlurmctldPort|SlurmctldPrimaryOffProg|SlurmctldPrimaryOnProg|"
     "SlurmctldSyslogDebug|SlurmctldTimeout|SlurmdDebug|SlurmdHttpAuthParameters|SlurmdLogFile|"
     "SlurmdParameters|SlurmdPidFile|SlurmdPort|SlurmdSpoolDir|SlurmdSyslogDebug|SlurmdTimeout|"
     "SlurmdUser|SlurmSchedLogFile|SlurmSchedLogLevel|SlurmUser|SrunEpilog|SrunPortRange|SrunProlog|"
     "StateSaveLocation|SuspendProgram|"
     "SwitchParameters|SwitchType|TaskEpilog|TaskPluginParam|TaskProlog|"
     "TCPTimeout|TLSParameters|TLSType|TmpFS|TrackWCKey|TreeWidth|UnkillableStepProgram|"
     "UnkillableStepTimeout|UrlParserType|UsePAM|VSizeFactor|WaitTime|X11Parameters"},
    {SCOPE_QOS, "ID|Description"},
    {SCOPE_ASSOCIATION, "Cluster|ID|ParentID|ParID|"
                        "LFT|RGT|Lineage|Description|Organization|Comment|AdminLevel|Coordinator|"
                        "DefaultWCKey|WCKeys|Classification|Flags"},
    {SCOPE_RESERVATION, "State|Watts|BurstBuffer|Comment|Features|Feature"},
    {SCOPE_SCHEDULER_WORD,
     "allow_zero_lic|bb_array_stage_cnt|build_queue_timeout|correspond_after_task_cnt|delay_boot|"
     "disable_job_shrink|disable_hetjob_steps|disable_user_top|enable_hetjob_steps|enable_job_state_cache|"
     "enable_user_top|"
     "Ignore_NUMA|ignore_constraint_validation|ignore_prefer_validation|max_depend_depth|"
     "no_backup_scheduling|no_env_cache|nohold_on_prolog_fail|"
     "requeue_on_resume_failure|requeue_setup_env_fail|salloc_wait_nodes|sbatch_wait_nodes|"
     "spec_cores_first|step_retry_count|step_retry_time|whole_hetjob"},
    {SCOPE_CONTROLLER_WORD,
     "allow_user_triggers|cloud_dns|cloud_reg_addrs|conmgr_connect_timeout|conmgr_max_connections|"
     "conmgr_quiesce_timeout|conmgr_read_timeout|conmgr_threads|conmgr_use_poll|conmgr_wait_write_delay|"
     "conmgr_write_timeout|disable_triggers|enable_configless|enable_job_state_cache|enable_rpc_queue|"
     "enable_stepmgr|idle_on_node_suspend|max_dbd_msg_action|no_quick_restart|node_reg_mem_percent|"
     "power_save_interval|power_save_min_interval|preempt_send_user_signal|reboot_from_controller|"
     "reconfig_on_restart|rl_bucket_size|rl_enable|rl_log_freq|rl_refill_period|rl_refill_rate|rl_table_size|"
     "threadpool|threadpool_preallocate|threadpool_preserve|user_resv_delete|validate_nodeaddr_threads|"
     "workerpool_threads"},
    {SCOPE_PRIORITY_FLAG, "CALCULATE_RUNNING|FAIR_TREE"},
    {SCOPE_PREEMPT_WORD, "send_user_signal"},
    {SCOPE_ENFORCE_WORD, "0|no|none|nojobs|nosteps"},
    {SCOPE_RESERVATION_FLAG,
     "SPEC_NODES|ALL_NODES|PART_NODES|STATIC|STATIC_ALLOC|FIRST_CORES|USER_DELETE|NO_MAINT"},
    {0},
};
