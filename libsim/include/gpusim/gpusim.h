/* libgpusim: replay a trace of jobs on a modelled cluster under a scheduling policy.
 *
 *     files -> cluster + trace -> engine <-> policy -> schedule -> summary
 */
#pragma once

#include <gpusim/advice.h>
#include <gpusim/aliases.h>
#include <gpusim/calibration.h>
#include <gpusim/census.h>
#include <gpusim/check.h>
#include <gpusim/cluster.h>
#include <gpusim/compare.h>
#include <gpusim/controller.h>
#include <gpusim/convert.h>
#include <gpusim/core.h>
#include <gpusim/devices.h>
#include <gpusim/diagnostics.h>
#include <gpusim/digest.h>
#include <gpusim/file-set.h>
#include <gpusim/fitness.h>
#include <gpusim/generate.h>
#include <gpusim/goal.h>
#include <gpusim/maintenance.h>
#include <gpusim/pass.h>
#include <gpusim/policy.h>
#include <gpusim/range.h>
#include <gpusim/release.h>
#include <gpusim/requirement.h>
#include <gpusim/schedule.h>
#include <gpusim/shares.h>
#include <gpusim/simulation.h>
#include <gpusim/stops.h>
#include <gpusim/study.h>
#include <gpusim/summary.h>
#include <gpusim/trace.h>
#include <gpusim/tryout.h>
#include <gpusim/validation.h>
#include <gpusim/verdict.h>
