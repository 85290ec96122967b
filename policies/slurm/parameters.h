/* SchedulerType and SchedulerParameters. */
#pragma once

#include <gpusim/controller.h>
#include <gpusim/release.h>

/* Named as in slurm.conf, and in its units. A cap of 0 is none. */
typedef struct {
    gint64 batch_sched_delay, sched_interval, default_queue_depth, partition_job_depth, sched_max_job_start;
    gint64 bf_interval, bf_resolution, bf_window, bf_max_job_test, bf_node_space_size, bf_max_job_start;
    gint64 bf_max_job_user, bf_max_job_part, bf_max_job_user_part, bf_max_job_assoc;
    gint64 bf_job_part_count_reserve, bf_max_job_array_resv, bf_min_age_reserve, bf_min_prio_reserve;
    gboolean defer, bf_one_resv_per_job;

    GpusimPlanRules plan_rules;
    gboolean backfills;
    gboolean has_clean_up; /* an Epilog or a containing step, after which a pass comes at once */
} Parameters;

void parameters_read(Parameters *parameters, const GpusimSetup *setup);
