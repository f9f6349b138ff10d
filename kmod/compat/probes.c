// SPDX-License-Identifier: GPL-2.0-only
/*
 * Kbuild compiles each section alone. Stable and vendor kernels backport, so a version
 * number says little about an interface.
 */

#ifdef PROBE_VM_FLAGS_MOD
#include <linux/mm.h>
void *probe = vm_flags_mod;
#endif

#ifdef PROBE_HRTIMER_SETUP
#include <linux/hrtimer.h>
void *probe = hrtimer_setup;
#endif

#ifdef PROBE_PMU_DISABLE_COUNT
#include <linux/perf_event.h>
int probe = offsetof(struct pmu, pmu_disable_count);
#endif

#ifdef PROBE_CPU_PMU_CONTEXT_POINTER
#include <linux/perf_event.h>
int probe = sizeof((*((struct pmu *)0)->cpu_pmu_context)->pmu_disable_count);
#endif

#ifdef PROBE_GENL_MCAST_CAP
#include <net/genetlink.h>
int probe = GENL_MCAST_CAP_SYS_ADMIN;
#endif

#ifdef PROBE_MM_LOCK_SEQ
#include <linux/mm_types.h>
int probe = offsetof(struct mm_struct, mm_lock_seq);
#endif

#ifdef PROBE_GET_DUMPABLE
#include <linux/sched/coredump.h>
static_assert(__same_type(&get_dumpable, int (*)(struct mm_struct *)));
#endif

#ifdef PROBE_EXIT_GROUP_DEAD
#include <trace/events/sched.h>
static_assert(__same_type(&trace_sched_process_exit, void (*)(struct task_struct *, bool)));
#endif

#ifdef PROBE_CLONE_FLAGS_U64
#include <linux/sched.h>
#include <trace/events/task.h>
static_assert(__same_type(&trace_task_newtask, void (*)(struct task_struct *, u64)));
#endif

#ifdef PROBE_FILE_USER_PATH
#include <linux/fs.h>
void *probe = file_user_path;
#endif

#ifdef PROBE_CPUID_API_H
#include <linux/cpumask.h>
#include <asm/cpuid/api.h>
#endif

#ifdef PROBE_TWAF_NO_ALLOC
#include <linux/task_work.h>
int probe = TWAF_NO_ALLOC;
#endif

#ifdef PROBE_SYSTEM_DFL_WQ
#include <linux/workqueue.h>
void *probe = &system_dfl_wq;
#endif

#ifdef PROBE_TRACEPOINT_SRCU
#include <linux/tracepoint.h>
void *probe = &tracepoint_srcu;
#endif

#ifdef PROBE_LSM_PROP
#include <linux/security.h>
void *probe = security_task_getlsmprop_obj;
#endif

#ifdef PROBE_TASK_GETSECID_OBJ
#include <linux/security.h>
void *probe = security_task_getsecid_obj;
#endif

#ifdef PROBE_RCU_POLL
#include <linux/rcupdate.h>
void *probe = start_poll_synchronize_rcu;
#endif

#ifdef PROBE_SRCU_POLL
#include <linux/srcu.h>
void *probe = start_poll_synchronize_srcu;
#endif

#ifdef PROBE_VMA_LOOKUP
#include <linux/mm.h>
void *probe = vma_lookup;
#endif

#ifdef PROBE_MIGRATION_DISABLED
#include <linux/sched.h>
int probe = offsetof(struct task_struct, migration_disabled);
#endif

#ifdef PROBE_SWITCH_PREV_STATE
#include <trace/events/sched.h>
static_assert(__same_type(&trace_sched_switch,
			  void (*)(bool, struct task_struct *, struct task_struct *, unsigned int)));
#endif

#ifdef PROBE_GENL_MCAST_FLAGS
#include <net/genetlink.h>
int probe = offsetof(struct genl_multicast_group, flags);
#endif

#ifdef PROBE_AMD_PERFMON_V2
#include <linux/perf_event.h>
int probe = sizeof(union cpuid_0x80000022_ebx);
#endif

#ifdef PROBE_CPUMASK_WEIGHT_AND
#include <linux/cpumask.h>
void *probe = cpumask_weight_and;
#endif
