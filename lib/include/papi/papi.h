/* SPDX-License-Identifier: MIT */
/*
 * The PAPI 7.0 interface and the classic calls of PAPI 5, on pmcshim. Names, values and
 * layouts are PAPI's, so that a program built with either header runs on this library.
 * pmcshim-papi(3) has the differences.
 */
#ifndef PMCSHIM_PAPI_H
#define PMCSHIM_PAPI_H

/* Programs written for PAPI count on getting these from it. */
#include <limits.h>
#include <signal.h>
#include <sys/types.h>

#include "papiDeviceDefs.h"
#include "papiStdEventDefs.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PAPI_VERSION_NUMBER(a, b, c, d)	((a) << 24 | (b) << 16 | (c) << 8 | (d))
#define PAPI_VERSION_MAJOR(v)		((v) >> 24 & 255)
#define PAPI_VERSION_MINOR(v)		((v) >> 16 & 255)
#define PAPI_VERSION_REVISION(v)	((v) >> 8 & 255)
#define PAPI_VERSION_INCREMENT(v)	((v) & 255)
#define PAPI_VERSION			PAPI_VERSION_NUMBER(7, 0, 0, 0)
#define PAPI_VER_CURRENT		(PAPI_VERSION & 0xffff0000)

#define IS_PRESET(code)			(((code) & PAPI_UE_MASK) == PAPI_PRESET_MASK)
#define IS_NATIVE(code)			(((code) & PAPI_UE_MASK) == PAPI_NATIVE_MASK)
#define IS_USER_DEFINED(code)		(((code) & PAPI_UE_MASK) == PAPI_UE_MASK)

#define long_long			long long
#define u_long_long			unsigned long long

/* Results. */
#define PAPI_OK				0
#define PAPI_EINVAL			(-1)
#define PAPI_ENOMEM			(-2)
#define PAPI_ESYS			(-3)
#define PAPI_ECMP			(-4)
#define PAPI_ESBSTR			PAPI_ECMP
#define PAPI_ECLOST			(-5)	/* the count is not exact, so it is withheld */
#define PAPI_EBUG			(-6)
#define PAPI_ENOEVNT			(-7)
#define PAPI_ECNFLCT			(-8)
#define PAPI_ENOTRUN			(-9)
#define PAPI_EISRUN			(-10)
#define PAPI_ENOEVST			(-11)
#define PAPI_ENOTPRESET			(-12)
#define PAPI_ENOCNTR			(-13)
#define PAPI_EMISC			(-14)
#define PAPI_EPERM			(-15)
#define PAPI_ENOINIT			(-16)
#define PAPI_ENOCMP			(-17)
#define PAPI_ENOSUPP			(-18)
#define PAPI_ENOIMPL			(-19)
#define PAPI_EBUF			(-20)
#define PAPI_EINVAL_DOM			(-21)
#define PAPI_EATTR			(-22)
#define PAPI_ECOUNT			(-23)
#define PAPI_ECOMBO			(-24)
#define PAPI_ECMP_DISABLED		(-25)
#define PAPI_EDELAY_INIT		(-26)
#define PAPI_EMULPASS			(-27)
#define PAPI_NUM_ERRORS			28

#define PAPI_NULL			(-1)	/* no event set */

#define PAPI_MIN_STR_LEN		64
#define PAPI_MAX_STR_LEN		128
#define PAPI_2MAX_STR_LEN		256
#define PAPI_HUGE_STR_LEN		1024

typedef void *vptr_t;

/* ---- The library and its threads ---- */

#define PAPI_NOT_INITED			0
#define PAPI_LOW_LEVEL_INITED		1
#define PAPI_HIGH_LEVEL_INITED		2
#define PAPI_THREAD_LEVEL_INITED	4

#define PAPI_QUIET			0
#define PAPI_VERB_ECONT			1
#define PAPI_VERB_ESTOP			2

#define PAPI_USR1_TLS			0
#define PAPI_USR2_TLS			1
#define PAPI_TLS_HIGH_LEVEL		2
#define PAPI_NUM_TLS			3
#define PAPI_TLS_USR1			PAPI_USR1_TLS
#define PAPI_TLS_USR2			PAPI_USR2_TLS
#define PAPI_TLS_NUM			PAPI_NUM_TLS
#define PAPI_TLS_ALL_THREADS		0x10

#define PAPI_USR1_LOCK			0
#define PAPI_USR2_LOCK			1
#define PAPI_NUM_LOCK			2
#define PAPI_LOCK_USR1			PAPI_USR1_LOCK
#define PAPI_LOCK_USR2			PAPI_USR2_LOCK
#define PAPI_LOCK_NUM			PAPI_NUM_LOCK

typedef unsigned long PAPI_thread_id_t;

typedef struct _papi_all_thr_spec {
	int num;
	PAPI_thread_id_t *id;
	void **data;
} PAPI_all_thr_spec_t;

int PAPI_library_init(int version);
int PAPI_is_initialized(void);
void PAPI_shutdown(void);
int PAPI_set_debug(int level);
char *PAPI_strerror(int code);
/* Prints the calling thread's latest error, with its cause and the fix. */
void PAPI_perror(const char *prefix);
#define PAPI_descr_error(code)		PAPI_strerror(code)

int PAPI_thread_init(unsigned long (*id)(void));
unsigned long PAPI_thread_id(void);
int PAPI_register_thread(void);
int PAPI_unregister_thread(void);
int PAPI_list_threads(unsigned long *ids, int *number);
int PAPI_get_thr_specific(int tag, void **value);
int PAPI_set_thr_specific(int tag, void *value);
int PAPI_lock(int lock);
int PAPI_unlock(int lock);

/* ---- Events ---- */

enum {
	PAPI_ENUM_EVENTS,
	PAPI_ENUM_FIRST,
	PAPI_PRESET_ENUM_AVAIL,
	PAPI_PRESET_ENUM_MSC,
	PAPI_PRESET_ENUM_INS,
	PAPI_PRESET_ENUM_IDL,
	PAPI_PRESET_ENUM_BR,
	PAPI_PRESET_ENUM_CND,
	PAPI_PRESET_ENUM_MEM,
	PAPI_PRESET_ENUM_CACH,
	PAPI_PRESET_ENUM_L1,
	PAPI_PRESET_ENUM_L2,
	PAPI_PRESET_ENUM_L3,
	PAPI_PRESET_ENUM_TLB,
	PAPI_PRESET_ENUM_FP,
	PAPI_NTV_ENUM_UMASKS,
	PAPI_NTV_ENUM_UMASK_COMBOS,
	PAPI_NTV_ENUM_IARR,
	PAPI_NTV_ENUM_DARR,
	PAPI_NTV_ENUM_OPCM,
	PAPI_NTV_ENUM_IEAR,
	PAPI_NTV_ENUM_DEAR,
	PAPI_NTV_ENUM_GROUPS
};

#define PAPI_ENUM_ALL			PAPI_ENUM_EVENTS

/* In PAPI_event_info_t.event_type. */
#define PAPI_PRESET_BIT_MSC		(1 << PAPI_PRESET_ENUM_MSC)
#define PAPI_PRESET_BIT_INS		(1 << PAPI_PRESET_ENUM_INS)
#define PAPI_PRESET_BIT_IDL		(1 << PAPI_PRESET_ENUM_IDL)
#define PAPI_PRESET_BIT_BR		(1 << PAPI_PRESET_ENUM_BR)
#define PAPI_PRESET_BIT_CND		(1 << PAPI_PRESET_ENUM_CND)
#define PAPI_PRESET_BIT_MEM		(1 << PAPI_PRESET_ENUM_MEM)
#define PAPI_PRESET_BIT_CACH		(1 << PAPI_PRESET_ENUM_CACH)
#define PAPI_PRESET_BIT_L1		(1 << PAPI_PRESET_ENUM_L1)
#define PAPI_PRESET_BIT_L2		(1 << PAPI_PRESET_ENUM_L2)
#define PAPI_PRESET_BIT_L3		(1 << PAPI_PRESET_ENUM_L3)
#define PAPI_PRESET_BIT_TLB		(1 << PAPI_PRESET_ENUM_TLB)
#define PAPI_PRESET_BIT_FP		(1 << PAPI_PRESET_ENUM_FP)

#define PAPI_DERIVED			1
#define PAPI_MAX_INFO_TERMS		12

enum { PAPI_LOCATION_CORE, PAPI_LOCATION_CPU, PAPI_LOCATION_PACKAGE, PAPI_LOCATION_UNCORE };
enum { PAPI_DATATYPE_INT64, PAPI_DATATYPE_UINT64, PAPI_DATATYPE_FP64, PAPI_DATATYPE_BIT64 };
enum { PAPI_VALUETYPE_RUNNING_SUM, PAPI_VALUETYPE_ABSOLUTE };
enum {
	PAPI_TIMESCOPE_SINCE_START,
	PAPI_TIMESCOPE_SINCE_LAST,
	PAPI_TIMESCOPE_UNTIL_NEXT,
	PAPI_TIMESCOPE_POINT
};

enum {
	PAPI_UPDATETYPE_ARBITRARY,
	PAPI_UPDATETYPE_PUSH,
	PAPI_UPDATETYPE_PULL,
	PAPI_UPDATETYPE_FIXEDFREQ
};

typedef struct event_info {
	unsigned int event_code;
	char symbol[PAPI_HUGE_STR_LEN];
	char short_descr[PAPI_MIN_STR_LEN];
	char long_descr[PAPI_HUGE_STR_LEN];
	int component_index;
	char units[PAPI_MIN_STR_LEN];
	int location, data_type, value_type, timescope, update_type, update_freq;
	unsigned int count;	/* a preset's native events; 0 if this CPU lacks the preset */
	unsigned int event_type;
	char derived[PAPI_MIN_STR_LEN];
	char postfix[PAPI_2MAX_STR_LEN];
	unsigned int code[PAPI_MAX_INFO_TERMS];
	char name[PAPI_MAX_INFO_TERMS][PAPI_2MAX_STR_LEN];
	char note[PAPI_HUGE_STR_LEN];
} PAPI_event_info_t;

int PAPI_event_name_to_code(const char *name, int *code);
int PAPI_event_code_to_name(int code, char *name);	/* room for PAPI_MAX_STR_LEN */
int PAPI_query_event(int code);
int PAPI_query_named_event(const char *name);
int PAPI_get_event_info(int code, PAPI_event_info_t *info);
int PAPI_enum_event(int *code, int modifier);
int PAPI_enum_cmp_event(int *code, int modifier, int component);
int PAPI_get_event_component(int code);
#define PAPI_COMPONENT_INDEX(code)	PAPI_get_event_component(code)

/* ---- Event sets ---- */

#define PAPI_STOPPED			0x001
#define PAPI_RUNNING			0x002
#define PAPI_PAUSED			0x004
#define PAPI_NOT_INIT			0x008
#define PAPI_OVERFLOWING		0x010
#define PAPI_PROFILING			0x020
#define PAPI_MULTIPLEXING		0x040
#define PAPI_ATTACHED			0x080
#define PAPI_CPU_ATTACHED		0x100

int PAPI_create_eventset(int *set);
int PAPI_cleanup_eventset(int set);
int PAPI_destroy_eventset(int *set);
int PAPI_assign_eventset_component(int set, int component);
int PAPI_get_eventset_component(int set);
int PAPI_add_event(int set, int code);
int PAPI_add_events(int set, int *codes, int number);
int PAPI_add_named_event(int set, const char *name);
int PAPI_remove_event(int set, int code);
int PAPI_remove_events(int set, int *codes, int number);
int PAPI_remove_named_event(int set, const char *name);
int PAPI_num_events(int set);
int PAPI_list_events(int set, int *codes, int *number);
int PAPI_state(int set, int *state);

int PAPI_start(int set);
int PAPI_stop(int set, long long *values);
int PAPI_read(int set, long long *values);
int PAPI_read_ts(int set, long long *values, long long *cycles);
int PAPI_accum(int set, long long *values);
int PAPI_reset(int set);
int PAPI_write(int set, long long *values);

/* ---- Overflow and profiles ---- */

#define PAPI_OVERFLOW_FORCE_SW		0x40
#define PAPI_OVERFLOW_HARDWARE		0x80

#define PAPI_PROFIL_POSIX		0x000
#define PAPI_PROFIL_RANDOM		0x001
#define PAPI_PROFIL_WEIGHTED		0x002
#define PAPI_PROFIL_COMPRESS		0x004
#define PAPI_PROFIL_BUCKET_16		0x008
#define PAPI_PROFIL_BUCKET_32		0x010
#define PAPI_PROFIL_BUCKET_64		0x020
#define PAPI_PROFIL_BUCKETS		0x038
#define PAPI_PROFIL_FORCE_SW		0x040
#define PAPI_PROFIL_DATA_EAR		0x080
#define PAPI_PROFIL_INST_EAR		0x100

/* Runs in a signal handler. Bit N of @vector stands for the set's event N. */
typedef void (*PAPI_overflow_handler_t)(int set, void *address, long long vector, void *context);

typedef struct _papi_sprofil {
	void *pr_base;
	unsigned int pr_size;
	vptr_t pr_off;
	unsigned int pr_scale;
} PAPI_sprofil_t;

int PAPI_overflow(int set, int code, int threshold, int flags, PAPI_overflow_handler_t handler);
int PAPI_get_overflow_event_index(int set, long long vector, int *indexes, int *number);
int PAPI_profil(void *buckets, unsigned int size, vptr_t offset, unsigned int scale, int set,
		int code, int threshold, int flags);
int PAPI_sprofil(PAPI_sprofil_t *ranges, int number, int set, int code, int threshold, int flags);

/* ---- The machine and the process ---- */

#define PAPI_VENDOR_UNKNOWN		0
#define PAPI_VENDOR_INTEL		1
#define PAPI_VENDOR_AMD			2
#define PAPI_VENDOR_IBM			3
#define PAPI_VENDOR_CRAY		4
#define PAPI_VENDOR_SUN			5
#define PAPI_VENDOR_FREESCALE		6
#define PAPI_VENDOR_ARM			7
#define PAPI_VENDOR_MIPS		8
#define PAPI_VENDOR_ARM_ARM		0x41
#define PAPI_VENDOR_ARM_BROADCOM	0x42
#define PAPI_VENDOR_ARM_CAVIUM		0x43
#define PAPI_VENDOR_ARM_FUJITSU		0x46
#define PAPI_VENDOR_ARM_HISILICON	0x48
#define PAPI_VENDOR_ARM_APM		0x50
#define PAPI_VENDOR_ARM_QUALCOMM	0x51

#define PAPI_MH_TYPE_EMPTY		0x0
#define PAPI_MH_TYPE_INST		0x1
#define PAPI_MH_TYPE_DATA		0x2
#define PAPI_MH_TYPE_UNIFIED		0x3
#define PAPI_MH_TYPE_VECTOR		0x4
#define PAPI_MH_TYPE_TRACE		0x8
#define PAPI_MH_TYPE_WT			0x00
#define PAPI_MH_TYPE_WB			0x10
#define PAPI_MH_TYPE_UNKNOWN		0x000
#define PAPI_MH_TYPE_LRU		0x100
#define PAPI_MH_TYPE_PSEUDO_LRU		0x200
#define PAPI_MH_TYPE_FIFO		0x400
#define PAPI_MH_TYPE_TLB		0x1000
#define PAPI_MH_TYPE_PREF		0x2000
#define PAPI_MH_TYPE_RD_ALLOC		0x10000
#define PAPI_MH_TYPE_WR_ALLOC		0x20000
#define PAPI_MH_TYPE_RW_ALLOC		0x40000
#define PAPI_MH_CACHE_TYPE(type)		((type) & 0xf)
#define PAPI_MH_CACHE_WRITE_POLICY(type)	((type) & 0xf0)
#define PAPI_MH_CACHE_REPLACEMENT_POLICY(type)	((type) & 0xf00)
#define PAPI_MH_CACHE_ALLOCATION_POLICY(type)	((type) & 0xf0000)
#define PAPI_MH_MAX_LEVELS		6
#define PAPI_MAX_MEM_HIERARCHY_LEVELS	4

typedef struct _papi_mh_tlb_info {
	int type, num_entries, page_size, associativity;
} PAPI_mh_tlb_info_t;

typedef struct _papi_mh_cache_info {
	int type, size, line_size, num_lines, associativity;
} PAPI_mh_cache_info_t;

typedef struct _papi_mh_level_info {
	PAPI_mh_tlb_info_t tlb[PAPI_MH_MAX_LEVELS];
	PAPI_mh_cache_info_t cache[PAPI_MH_MAX_LEVELS];
} PAPI_mh_level_t;

typedef struct _papi_mh_info {
	int levels;
	PAPI_mh_level_t level[PAPI_MAX_MEM_HIERARCHY_LEVELS];
} PAPI_mh_info_t;

typedef struct _papi_hw_info {
	int ncpu;		/* in a NUMA node */
	int threads;		/* in a core */
	int cores;		/* in a socket */
	int sockets, nnodes, totalcpus;
	int vendor;
	char vendor_string[PAPI_MAX_STR_LEN];
	int model;
	char model_string[PAPI_MAX_STR_LEN];
	float revision;
	int cpuid_family, cpuid_model, cpuid_stepping;
	int cpu_max_mhz, cpu_min_mhz;
	PAPI_mh_info_t mem_hierarchy;
	int virtualized;
	char virtual_vendor_string[PAPI_MAX_STR_LEN];
	char virtual_vendor_version[PAPI_MAX_STR_LEN];
	float mhz;
	int clock_mhz;
	int reserved[8];
} PAPI_hw_info_t;

#define PAPI_PMU_MAX			80

typedef struct _papi_component_option {
	char name[PAPI_MAX_STR_LEN];
	char short_name[PAPI_MIN_STR_LEN];
	char description[PAPI_MAX_STR_LEN];
	char version[PAPI_MIN_STR_LEN];
	char support_version[PAPI_MIN_STR_LEN];
	char kernel_version[PAPI_MIN_STR_LEN];
	char disabled_reason[PAPI_HUGE_STR_LEN];
	int disabled, initialized, CmpIdx;
	int num_cntrs, num_mpx_cntrs, num_preset_events, num_native_events;
	int default_domain, available_domains;
	int default_granularity, available_granularities;
	int hardware_intr_sig, component_type;
	char *pmu_names[PAPI_PMU_MAX];
	int reserved[8];
	unsigned int hardware_intr:1, precise_intr:1, posix1b_timers:1;
	unsigned int kernel_profile:1, kernel_multiplex:1;
	unsigned int fast_counter_read:1, fast_real_timer:1, fast_virtual_timer:1;
	unsigned int attach:1, attach_must_ptrace:1;
	unsigned int cntr_umasks:1, cpu:1, inherit:1;
	unsigned int reserved_bits:19;
} PAPI_component_info_t;

typedef struct _papi_address_map {
	char name[PAPI_HUGE_STR_LEN];
	vptr_t text_start, text_end, data_start, data_end, bss_start, bss_end;
} PAPI_address_map_t;

typedef struct _papi_program_info {
	char fullname[PAPI_HUGE_STR_LEN];
	PAPI_address_map_t address_info;
} PAPI_exe_info_t;

typedef struct _papi_shared_lib_info {
	PAPI_address_map_t *map;
	int count;
} PAPI_shlib_info_t;

/* In KiB, except @pagesize. */
typedef struct _dmem_t {
	long long peak, size, resident, high_water_mark, shared, text;
	long long library, heap, locked, stack, pagesize, pte;
} PAPI_dmem_info_t;

const PAPI_hw_info_t *PAPI_get_hardware_info(void);
const PAPI_exe_info_t *PAPI_get_executable_info(void);
const PAPI_shlib_info_t *PAPI_get_shared_lib_info(void);
int PAPI_get_dmem_info(PAPI_dmem_info_t *info);

int PAPI_num_components(void);
const PAPI_component_info_t *PAPI_get_component_info(int component);
int PAPI_get_component_index(const char *name);
int PAPI_disable_component(int component);
int PAPI_disable_component_by_name(const char *name);
int PAPI_num_hwctrs(void);
int PAPI_num_cmp_hwctrs(int component);

long long PAPI_get_real_cyc(void);
long long PAPI_get_real_nsec(void);
long long PAPI_get_real_usec(void);
long long PAPI_get_virt_cyc(void);
long long PAPI_get_virt_nsec(void);
long long PAPI_get_virt_usec(void);

/* These return PAPI_ENOSUPP. */
int PAPI_enum_dev_type(int modifier, void **handle);
int PAPI_get_dev_type_attr(void *handle, PAPI_dev_type_attr_e attribute, void *value);
int PAPI_get_dev_attr(void *handle, int id, PAPI_dev_attr_e attribute, void *value);

/* ---- Options ---- */

#define PAPI_DETACH			1
#define PAPI_DEBUG			2
#define PAPI_MULTIPLEX			3
#define PAPI_DEFDOM			4
#define PAPI_DOMAIN			5
#define PAPI_DEFGRN			6
#define PAPI_GRANUL			7
#define PAPI_DEF_MPX_NS			8
#define PAPI_MAX_MPX_CTRS		11
#define PAPI_PROFIL			12
#define PAPI_PRELOAD			13
#define PAPI_CLOCKRATE			14
#define PAPI_MAX_HWCTRS			15
#define PAPI_HWINFO			16
#define PAPI_EXEINFO			17
#define PAPI_MAX_CPUS			18
#define PAPI_ATTACH			19
#define PAPI_SHLIBINFO			20
#define PAPI_LIB_VERSION		21
#define PAPI_COMPONENTINFO		22
#define PAPI_DATA_ADDRESS		23
#define PAPI_INSTR_ADDRESS		24
#define PAPI_DEF_ITIMER			25
#define PAPI_DEF_ITIMER_NS		26
#define PAPI_CPU_ATTACH			27
#define PAPI_INHERIT			28
#define PAPI_USER_EVENTS_FILE		29

#define PAPI_DOM_USER			0x1
#define PAPI_DOM_KERNEL			0x2
#define PAPI_DOM_OTHER			0x4
#define PAPI_DOM_SUPERVISOR		0x8
#define PAPI_DOM_ALL			0xf
#define PAPI_DOM_MIN			PAPI_DOM_USER
#define PAPI_DOM_MAX			PAPI_DOM_ALL
#define PAPI_DOM_HWSPEC			0x80000000

#define PAPI_GRN_THR			0x01
#define PAPI_GRN_PROC			0x02
#define PAPI_GRN_PROCG			0x04
#define PAPI_GRN_SYS			0x08
#define PAPI_GRN_SYS_CPU		0x10
#define PAPI_GRN_MIN			PAPI_GRN_THR
#define PAPI_GRN_MAX			PAPI_GRN_SYS_CPU

#define PAPI_MULTIPLEX_DEFAULT		0
#define PAPI_MULTIPLEX_FORCE_SW		1

#define PAPI_INHERIT_NONE		0
#define PAPI_INHERIT_ALL		1

typedef int (*PAPI_debug_handler_t)(int code);
typedef char *PAPI_user_defined_events_file_t;

typedef struct _papi_preload_option {
	char lib_preload_env[PAPI_MAX_STR_LEN];
	char lib_preload_sep;
	char lib_dir_env[PAPI_MAX_STR_LEN];
	char lib_dir_sep;
} PAPI_preload_info_t;

typedef struct _papi_debug_option {
	int level;
	PAPI_debug_handler_t handler;
} PAPI_debug_option_t;

typedef struct _papi_inherit_option {
	int eventset, inherit;
} PAPI_inherit_option_t;

typedef struct _papi_granularity_option {
	int def_cidx, eventset, granularity;
} PAPI_granularity_option_t;

typedef struct _papi_domain_option {
	int def_cidx, eventset, domain;
} PAPI_domain_option_t;

typedef struct _papi_attach_option {
	int eventset;
	unsigned long tid;
} PAPI_attach_option_t;

typedef struct _papi_cpu_option {
	int eventset;
	unsigned int cpu_num;
} PAPI_cpu_option_t;

typedef struct _papi_multiplex_option {
	int eventset, ns, flags;
} PAPI_multiplex_option_t;

typedef struct _papi_itimer_option {
	int itimer_num, itimer_sig, ns, flags;
} PAPI_itimer_option_t;

typedef struct _papi_addr_range_option {
	int eventset;
	vptr_t start, end;
	int start_off, end_off;
} PAPI_addr_range_option_t;

typedef union {
	PAPI_preload_info_t preload;
	PAPI_debug_option_t debug;
	PAPI_inherit_option_t inherit;
	PAPI_granularity_option_t granularity, defgranularity;
	PAPI_domain_option_t domain, defdomain;
	PAPI_attach_option_t attach;
	PAPI_cpu_option_t cpu;
	PAPI_multiplex_option_t multiplex;
	PAPI_itimer_option_t itimer;
	PAPI_hw_info_t *hw_info;
	PAPI_shlib_info_t *shlib_info;
	PAPI_exe_info_t *exe_info;
	PAPI_component_info_t *cmp_info;
	PAPI_addr_range_option_t addr;
	PAPI_user_defined_events_file_t events_file;
} PAPI_option_t;

int PAPI_get_opt(int option, PAPI_option_t *value);
int PAPI_get_cmp_opt(int option, PAPI_option_t *value, int component);
int PAPI_set_opt(int option, PAPI_option_t *value);
int PAPI_set_domain(int domain);
int PAPI_set_cmp_domain(int domain, int component);
int PAPI_set_granularity(int granularity);
int PAPI_set_cmp_granularity(int granularity, int component);
int PAPI_attach(int set, unsigned long tid);
int PAPI_detach(int set);
int PAPI_multiplex_init(void);
int PAPI_set_multiplex(int set);
int PAPI_get_multiplex(int set);

/* ---- The classic calls: the state is the thread's, and needs no set-up ---- */

int PAPI_num_counters(void);
int PAPI_start_counters(int *codes, int number);
int PAPI_read_counters(long long *values, int number);	/* and start again from zero */
int PAPI_accum_counters(long long *values, int number);	/* likewise */
int PAPI_stop_counters(long long *values, int number);	/* also ends a rate */

/* Seconds and counts since the first call, and the rate since the previous one. */
int PAPI_flips(float *real_time, float *cpu_time, long long *count, float *mflips);
int PAPI_flops(float *real_time, float *cpu_time, long long *count, float *mflops);
/* PAPI 6 changed these two to intervals. Binaries built with its header keep that meaning. */
int PAPI_ipc(float *real_time, float *cpu_time, long long *count, float *ipc)
	__asm__("PAPI_classic_ipc");
int PAPI_epc(int code, float *real_time, float *cpu_time, long long *ref_cycles,
	     long long *cycles, long long *count, float *epc) __asm__("PAPI_classic_epc");

/* Seconds, counts and the rate since the previous call. */
int PAPI_flips_rate(int code, float *real_time, float *cpu_time, long long *count, float *mflips);
int PAPI_flops_rate(int code, float *real_time, float *cpu_time, long long *count, float *mflops);
int PAPI_rate_stop(void);

/* ---- Named regions, reported at exit ---- */

int PAPI_hl_region_begin(const char *name);
int PAPI_hl_read(const char *name);
int PAPI_hl_region_end(const char *name);
int PAPI_hl_stop(void);

#ifdef __cplusplus
}
#endif

#endif
