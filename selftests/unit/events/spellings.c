// SPDX-License-Identifier: MIT
/* What people type, and the encoding or the refusal that it must give. */
#include <sys/mman.h>

#include "events-fixture.h"
#include "harness.h"

/* @expected is in the form of show(), or '!' and a piece of the refusal. */
struct row {
	const char *cpu, *text, *expected;
};

static void check_row(struct __test_metadata *_metadata, const struct pmcshim_machine *machine,
		      const struct row *row, unsigned int flags)
{
	char shown[SHOWN_SIZE];
	int ret = show(shown, machine, row->text, flags);

	EXPECT_TRUE(*row->expected == '!' ? ret && strstr(shown, row->expected + 1) :
					    !ret && !strcmp(shown, row->expected))
		TH_LOG("%s on %s: expected %s, saw %s", row->text, row->cpu, row->expected, shown);
}

static void check(struct __test_metadata *_metadata, const struct row *rows, size_t n,
		  unsigned int flags)
{
	for (const struct row *row = rows; row < rows + n; row++) {
		struct pmcshim_machine machine = machine_named(row->cpu);

		check_row(_metadata, &machine, row, flags);
	}
}

#define CHECK(rows, flags) check(_metadata, rows, ARRAY_SIZE(rows), flags)

static const struct row dialects[] = {
	{ "skl", "cycles,cpu-cycles,UNHALTED_CORE_CYCLES,perf::CYCLES,PAPI_TOT_CYC", "3c,3c,3c,3c,3c" },
	{ "skl", "CPU_CLK_UNHALTED.THREAD,CPU_CLK_UNHALTED.THREAD_P", "3c,3c" },
	{ "spr", "CPU_CLK_UNHALTED.THREAD,CPU_CLK_UNHALTED.THREAD_P", "3c,3c" },
	{ "skl", "CPU_CLK_UNHALTED_CORE:FIXC1,CPU_CLOCK_UNHALTED_THREAD_P", "3c@fixed1,3c" },
	{ "zen3", "cycles,CYCLES_NOT_IN_HALT,CPU_CLOCKS_UNHALTED,PAPI_TOT_CYC", "76,76,76,76" },
	{ "skl", "instructions,INSTRUCTION_RETIRED,INST_RETIRED:ANY_P,PAPI_TOT_INS", "c0,c0,c0,c0" },
	{ "skl", "INSTR_RETIRED_ANY:FIXC0,INST_RETIRED.ANY,INST_RETIRED.ANY_P", "c0@fixed0,c0,c0" },
	{ "nhm", "INST_RETIRED.ANY,INST_RETIRED.ANY_P", "c0,c0" },
	{ "spr", "INST_RETIRED.ANY,INST_RETIRED.ANY_P", "c0,c0" },
	{ "zen4", "instructions,RETIRED_INSTRUCTIONS,PAPI_TOT_INS", "c0,c0,c0" },
	{ "skl", "ref-cycles,UNHALTED_REFERENCE_CYCLES,PAPI_REF_CYC", "300,300,300" },
	{ "skl", "CPU_CLK_UNHALTED_REF:FIXC2,CPU_CLK_UNHALTED.REF_TSC", "300@fixed2,300" },
	{ "skl", "bus-cycles", "13c" },
	{ "zen3", "ref-cycles", "!no event for reference cycles" },
	{ "zen3", "PAPI_REF_CYC", "!has no events that make up PAPI_REF_CYC" },
	{ "skl", "branches,branch-instructions,BRANCH_INSTRUCTIONS_RETIRED,PAPI_BR_INS", "c4,c4,c4,c4" },
	{ "skl", "BR_INST_RETIRED_ALL_BRANCHES,BR_INST_RETIRED.ALL_BRANCHES", "c4,c4" },
	{ "zen3", "branches,RETIRED_BRANCH_INSTRUCTIONS,PAPI_BR_INS,branch-misses", "c2,c2,c2,c3" },
	{ "skl", "branch-misses,MISPREDICTED_BRANCH_RETIRED", "c5,c5" },
	{ "skl", "BR_MISP_RETIRED_ALL_BRANCHES,BR_MISP_RETIRED.ALL_BRANCHES", "c5,c5" },
	{ "hsw", "PAPI_BR_MSP", "1c5" },
	{ "gnr", "PAPI_BR_MSP", "11c5" },
	{ "zen4", "PAPI_BR_MSP", "c3" },
	{ "skl", "cache-references,LLC_REFERENCES,PAPI_L3_TCA,PAPI_L2_TCM", "4f2e,4f2e,4f2e,4f2e" },
	{ "skl", "LONGEST_LAT_CACHE.REFERENCE,LONGEST_LAT_CACHE.MISS", "4f2e,412e" },
	{ "skl", "cache-misses,LLC_MISSES,PAPI_L3_TCM", "412e,412e,412e" },
	{ "zen3", "cache-references,cache-misses", "ff60,964" },
	{ "shanghai", "cache-references,cache-misses", "77d,77e" },
	{ "skl", "L1-dcache-load-misses,L1D:REPLACEMENT,PAPI_L1_DCM,L1D.REPLACEMENT", "151,151,151,151" },
	{ "skl", "L1D_REPLACEMENT:PMC0", "151@pmc0" },
	{ "lnl_lnc", "L1D.REPLACEMENT,L1-dcache-load-misses", "551,e124" },
	{ "skl", "LLC-load-misses,llc-misses,PERF_COUNT_HW_CACHE_LL,perf::PERF_COUNT_HW_CACHE_LL:READ:MISS",
	  "1b7/3ffc020001,1b7/3ffc020001,1b7/3ffc020001,1b7/3ffc020001" },
	{ "skl", "l1d-write-refs,PERF_COUNT_HW_CACHE_L1D:ACCESS:WRITE:u,Data-TLB-miss-store", "82d0,82d0:u,e49" },
	{ "alderlake", "dTLB-load-misses,L1-icache-loads", "e12|e08,-|380" },
	{ "skl", "mem_load_retired.l1_miss,MEM_LOAD_RETIRED:L1_MISS,MEM_LOAD_RETIRED_L1_MISS", "8d1,8d1,8d1" },
	{ "skl", "mem_inst_retired.all_loads,MEM_INST_RETIRED:ALL_LOADS,PAPI_LD_INS", "81d0,81d0,81d0" },
	{ "spr", "slots,TOPDOWN.SLOTS,TOPDOWN_SLOTS:FIXC3", "400,400,400@fixed3" },
	{ "skl", "slots", "!since Ice Lake" },
	{ "zen4", "slots", "!since Ice Lake" },
	{ "skl", "task-clock,page-faults,context-switches,cs:u,cpu-migrations", "sw0,sw1,sw4,sw4,sw5" },
	{ "skl", "page-faults:k", "!cannot be counted alone" },
	{ "none", "task-clock", "sw0" },
	{ "none", "cycles", "!'cycles': the CPU called none has no PMU" },
	{ "none", "task-clok", "!did you mean task-clock?" },
	/* Names move. */
	{ "skl", "UOPS_ISSUED.ANY,BR_INST_RETIRED.COND", "10e,1c4" },
	{ "icl", "BR_INST_RETIRED.COND", "11c4" },
	{ "spr", "UOPS_ISSUED.ANY", "1ae" },
	{ "adl_grt", "UOPS_ISSUED.ANY,BR_INST_RETIRED.COND", "e,7ec4" },
	{ "skx", "FP_ARITH_INST_RETIRED.8_FLOPS", "60c7" },
	{ "zen5", "RETIRED_SSE_AVX_FLOPS:ANY,PAPI_FP_OPS", "f03,f03" },
};

TEST(same_event_in_each_dialect)
{
	CHECK(dialects, PMCSHIM_OPEN_MULTIPLEX);
}

static const struct row syntax[] = {
	{ "skl", "r1a8,r01a8,cpu/r1a8/,cpu/r0x1a8/,R1A8", "1a8,1a8,1a8,1a8,1a8" },
	{ "skl", "r5101c4,r5301cb", "1c4,1cb" },
	{ "zen3", "0x43F960", "f960" },
	{ "zen3", "r20000038f,r328f,cpu/event=0x28f,umask=3/", "20000038f,328f,20000038f" },
	{ "skl", "r2005101c4", "2000001c4" },
	{ "nhm", "r2005101c4", "!not allowed" },
	{ "skl", "r2000c0", "!any-thread" },
	{ "skl", "rffffffffffffffff", "!not allowed" },
	{ "skl", "r1ffffffffffffffff", "!up to 16 hexadecimal digits" },
	{ "skl", "1a8", "!write r1a8" },
	{ "skl", "cpu/event=0xc3,umask=0x1,edge=1,cmask=1/u", "10401c3:u" },
	{ "skl", "cpu/event=0xc3, umask = 1,edge,cmask=1/:u,cycles", "10401c3:u,3c" },
	{ "skl", "cpu/event=0x0e,umask=1,inv,cmask=1/,cpu/event=192/", "180010e,c0" },
	{ "skl", "cpu/event=c0/", "!hexadecimal after 0x" },
	{ "skl", "cpu/event=0x1a8/", "!write r1a8" },
	{ "skl", "cpu/event=1,umask=0x100/", "!end at 0xff" },
	{ "skl", "cpu/event=1,cmask=256/", "!at most 0xff" },
	{ "skl", "cpu/event=1,event=2/", "!given as both" },
	{ "skl", "cpu/umask=1/", "!names no event" },
	{ "skl", "cpu/event=0xc0", "!closing '/' is missing" },
	{ "skl", "cpu/name='a/", "!closing '/' is missing" },
	{ "skl", "cpu/evnt=0xc0/", "!did you mean event" },
	{ "skl", "cpu/cycles,event=0xc0/", "!both a name and an event number" },
	{ "skl", "cpu/config=0x5301b7,config1=0x1f84000001/", "1b7/1f84000001" },
	{ "skl", "cpu/event=0xc6,umask=1,frontend=0x11/", "1c6/11" },
	{ "skl", "cpu/event=0xc6,umask=1/", "!second MSR" },
	{ "skl", "cpu/event=0xcd,umask=1,ldlat=0x80/", "!PEBS" },
	{ "skl", "cpu/event=0xc0,ldlat=0x80/", "!load-latency event alone" },
	{ "skl", "cpu/event=0xc0,name=x/,cpu/name='a,/b',event=0xc4/k", "c0,c4:k" },
	{ "skl", "uops_issued.any/cmask=1,inv/u", "180010e:u" },
	{ "zen3", "cpu/event=0xc0,config1=1/", "!only Intel" },
	{ "skl", "{instructions,cycles},branches", "c0&3c,c4" },
	{ "skl", "{instructions,cycles}:u,{ branches , }", "c0:u&3c:u,c4" },
	{ "skl", "{instructions:k,cycles}:u", "c0&3c:u" },
	{ "skl", "{cycles", "!not closed" },
	{ "skl", "{cycles,{branches}}", "!nested" },
	{ "skl", "cycles}", "!closes no group" },
	{ "skl", "{}", "!empty" },
	{ "skl", "cycles:u,cycles:k,cycles:uk,cycles:ku,cycles:u:k", "3c:u,3c:k,3c,3c,3c" },
	{ "skl", " Cycles:U , INSTRUCTIONS , papi_br_ins,", "3c:u,c0,c4" },
	{ "skl", "cycles,,instructions", "!event 2 of the list is empty" },
	{ "skl", "", "!names no event" },
	{ "skl", "cycles instructions", "!separate events with commas" },
	{ "skl", "branch\xe2\x80\x93misses", "!'branch\\xe2\\x80\\x93misses': an event is plain ASCII" },
	{ "skl", "\033[2Jx", "!'\\x1b[2Jx'" },
	{ "skl", "cycles:", "!missing after" },
	{ "skl", "cycles:x", "!not a modifier" },
	{ "skl", "cycles:u=0:k=0", "!neither user nor kernel" },
	{ "zen3", "cycles:p", "!precise samples" },
	{ "zen3", "r0C1:p", "!precise samples" },
	{ "zen4", "ibs_op//", "!IBS takes samples" },
	{ "zen4", "ibs_fetch/rand_en=1/", "!IBS takes samples" },
	{ "skl", "cpu/event=0xc0,period=5000/", "!period is for sampling" },
	{ "skl", "skl::UNHALTED_CORE_CYCLES,ix86arch::LLC_MISSES,perf::CACHE-MISSES", "3c,412e,412e" },
	{ "skl", "skl::INST_RETIRED:ANY_P:e=0:i=0:c=0:t=0:intx=0:intxcp=0:u=1:k=0", "c0:u" },
	{ "skl", "nhm::UNHALTED_CORE_CYCLES", "!nhm is not the PMU of Skylake" },
	{ "zen3", "ix86arch::LLC_MISSES", "!not the PMU of Zen 3" },
	{ "zen3", "REQUESTS_TO_L2_GROUP1:RD_BLK_L:RD_BLK_X", "c060" },
	{ "skl", "UOPS_ISSUED:ANY:c=1:i,UOPS_ISSUED.ANY:c1:i1,UOPS_ISSUED.STALL_CYCLES", "180010e,180010e,180010e" },
	{ "skl", "UOPS_ISSUED:ANY:C=1:I,UOPS_ISSUED.ANY.c=1.i", "180010e,180010e" },
	{ "skl", "UOPS_ISSUED_ANY:PMC0:THRESHOLD=0x1:INVERT", "180010e@pmc0" },
	{ "skl", "UOPS_ISSUED_ANY:THRESHOLD=10", "!ambiguous" },
	{ "skl", "CYCLE_ACTIVITY.STALLS_TOTAL,MACHINE_CLEARS.COUNT", "40004a3,10401c3" },
	{ "skl", "INST_RETIRED.ANY_P:USER,INST_RETIRED.ANY_P:SUP,L1D.REPLACEMENT:c1:e1", "c0:u,c0:k,1040151" },
	{ "skl", "LONGEST_LAT_CACHE.REFERENCE:u0x41", "412e" },
	{ "lnl_lnc", "UOPS_ISSUED.ANY:c2:eq1", "10020001ae" },
	{ "skl", "UOPS_ISSUED.ANY:c2:eq1", "!a field that this CPU lacks" },
	{ "skl", "GENERIC_EVENT:PMC0:CONFIG=0x05:UMASK=0x78", "7805@pmc0" },
	{ "skl", "GENERIC_EVENT:CONFIG=05:UMASK=78", "7805" },
	{ "skl", "A8H:01H,A8H with 01H,a8h 01h:u", "1a8,1a8,1a8:u" },
	{ "skl", "A8H,01H", "!A8H:01H" },
	{ "zen3", "PMCx080,PMCx18E:0x1f", "80,100001f8e" },
	{ "skl", "PMCx080", "!AMD's" },
	{ "skl", "PAPI_TOT_CYC=instant,PAPI_TOT_INS=delta", "3c,c0" },
	{ "skl", "rapl:::PACKAGE_ENERGY:PACKAGE0", "!rapl component is not the core PMU" },
	{ "skl", "msr/tsc/", "!msr is not the core PMU" },
	{ "skl", "power/energy-pkg/u", "!for the whole package" },
	{ "skl", "dram-read-bytes:k", "!for the whole package" },
	{ "skl", "dram-read-bytes//k", "!for the whole package" },
	{ "skl", "dram-read-bytes/u/", "!for the whole package" },
	{ "skl", "dram-read-bytes/umask=3/", "!none of the core PMU's modifiers" },
	{ "skl", "{uncore_imc/event=4/}:umask=3", "!none of the core PMU's modifiers" },
	{ "skl", "{power/energy-pkg/}:PMC0", "!none of the core PMU's modifiers" },
	{ "skl", "{power/energy-pkg/,cycles}:u", "sw0&3c:u" },
	{ "skl", "uncore_imc//", "!names no event" },
	{ "skl", "sched:sched_switch", "!tracepoints" },
	{ "zen4", "LLC-load-misses", "!Zen 4 has no event for it" },
	{ "skl", "iTLB-stores", "!Skylake has no event for it" },
	{ "skl", "LLC-load-mises", "!did you mean LLC-load-misses" },
	{ "skl", "@events.txt", "!-e @FILE" },
};

TEST(syntax_of_each_tool)
{
	CHECK(syntax, PMCSHIM_OPEN_MULTIPLEX);
}

static const struct row traps[] = {
	{ "skl", "cycles:e", "!edge to libpfm4, and exclusive to perf" },
	{ "skl", "UOPS_ISSUED:ANY:e", "!ambiguous" },
	{ "skl", "UOPS_ISSUED:ANY:c=1:e", "104010e" },
	{ "skl", "cycles:I", "!non-idle" },
	{ "skl", "UOPS_ISSUED:ANY:i", "!without a threshold" },
	{ "skl", "cycles:h", "!hypervisor" },
	{ "zen3", "RETIRED_INSTRUCTIONS:h=1", "!ambiguous" },
	{ "skl", "cycles:G", "!guest" },
	{ "skl", "INST_RETIRED:ANY_P:t=1", "!any-thread" },
	{ "skl", "cycles:u41", "!u0x41 for a unit mask" },
	{ "skl", "INSTR_RETIRED_ANY:KERNEL", "c0" },
	{ "hsw", "L2_LINES_IN:E,l2_lines_in.i", "4f1,1f1" },
	{ "hsw", "L2_LINES_IN:ALL:e", "!ambiguous" },
	{ "skl", "L1D_REPLACEMENT:PMC4", "!only on pmc0-pmc3" },
	{ "skl", "L1D_REPLACEMENT:FIXC0", "!cannot go on fixed0" },
	{ "hsw", "L1D_PEND_MISS_PENDING:PMC0", "!only on pmc2" },
	{ "nhm", "cycels", "!did you mean cycles?" },
	{ "nhm", "PAPI_TOT_CYCLES", "!did you mean PAPI_TOT_CYC" },
	{ "nhm", "FP_COMP_OPS_EXE:X78", "!did you mean X87?" },
	{ "nhm", "FP_COMP_OPS_EXEC.X87", "!did you mean FP_COMP_OPS_EXE:X87" },
	{ "nhm", "FP_COMP_OPS_EXE", "!needs a unit mask, after a colon: MMX," },
	{ "ix86arch", "instructions,r01d1,LLC_MISSES,PAPI_BR_INS", "c0,1d1,412e,c4" },
	{ "ix86arch", "MEM_LOAD_RETIRED.L1_HIT", "!$PMCSHIM_EVENTS_PATH" },
};

TEST(traps_and_hints)
{
	CHECK(traps, 0);
}

static const struct row masks[] = {
	{ "nhm", "FP_COMP_OPS_EXE:X87:SSE_FP", "110+410" },
	{ "wsm", "fp_comp_ops_exe.x87.mmx:sse_fp:u", "110:u+210:u+410:u" },
	{ "nhm", "SSEX_UOPS_RETIRED:PACKED_SINGLE:SCALAR_SINGLE", "1c7+2c7" },
	{ "nhm", "FP_COMP_OPS_EXE:X87:X87", "110" },
	{ "nhm", "FP_COMP_OPS_EXE:SSE_FP:SSE_FP_PACKED", "!SSE_FP and SSE_FP_PACKED cannot share a counter, and they overlap" },
	{ "nhm", "FP_COMP_OPS_EXE:X87:SSE_FP_SCALAR:SSE_DOUBLE_PRECISION", "!SSE_FP_SCALAR and SSE_DOUBLE_PRECISION" },
	{ "nhm", "FP_COMP_OPS_EXE:X87:SSE_FP:c=1", "!with a threshold do not add up" },
	{ "nhm", "UOPS_RETIRED:ACTIVE_CYCLES:STALL_CYCLES", "!ACTIVE_CYCLES and STALL_CYCLES have different thresholds" },
	{ "nhm", "r0510", "!write FP_COMP_OPS_EXE:X87:SSE_FP" },
	{ "nhm", "FP_COMP_OPS_EXE:0x05", "!write FP_COMP_OPS_EXE:X87:SSE_FP" },
	{ "nhm", "cpu/event=0x10,umask=5/", "!write FP_COMP_OPS_EXE:X87:SSE_FP" },
	{ "nhm", "r1410", "!FP_COMP_OPS_EXE:SSE_FP,FP_COMP_OPS_EXE:SSE_FP_PACKED" },
	{ "nhm", "SSEX_UOPS_RETIRED:0x0f", "!cannot share a counter" },
	{ "nhm", "FP_COMP_OPS_EXE:0x04", "410" },
	{ "nhm", "FP_COMP_OPS_EXE:X87:0x04", "!both by name and by number" },
	{ "nhm", "L1D_CACHE_LD:I_STATE:S_STATE:E_STATE:M_STATE", "f40" },
	{ "nhm", "OFFCORE_RESPONSE_0:DMND_RFO:LOCAL_DRAM", "1b7/4002" },
	{ "atom", "L2_RQSTS:SELF:ANY:S_STATE", "722e" },
	{ "icx", "FP_ARITH_INST_RETIRED:SCALAR_DOUBLE:SCALAR_SINGLE", "3c7" },
	{ "spr", "OCR.DEMAND_RFO.L3_MISS,OCR:DEMAND_RFO_L3_MISS", "12a/3f3fc00002,12a/3f3fc00002" },
	{ "skx", "FRONTEND_RETIRED:IDQ_4_BUBBLES:fe_thres=16", "1c6/401006" },
	{ "skx", "FRONTEND_RETIRED:DSB_MISS:ITLB_MISS", "!DSB_MISS and ITLB_MISS" },
	{ "shanghai", "RETIRED_SSE_OPERATIONS:SINGLE_MUL_OPS:DOUBLE_MUL_OPS:OP_TYPE", "5203" },
	/* On Zen 4 this unit mask is a number: 1 | 2 would count multiplications. */
	{ "zen4", "RETIRED_FP_OPS_BY_TYPE:SCALAR_ADD:SCALAR_SUB", "!SCALAR_ADD and SCALAR_SUB" },
};

TEST(unit_masks)
{
	static const struct row unsplit[] = {
		{ "nhm", "FP_COMP_OPS_EXE:X87:SSE_FP", "!splitting is switched off" },
		{ "nhm", "PAPI_FP_OPS", "410+110" },
	};
	static const struct row overridden[] = {
		{ "nhm", "r0510,FP_COMP_OPS_EXE:SSE_FP:SSE_FP_PACKED", "510,1410" },
		{ "nhm", "L1D_REPL:PMC3", "151@pmc3" },
		{ "nhm", "r2000c0", "!not allowed" },
	};

	CHECK(masks, 0);
	CHECK(unsplit, PMCSHIM_OPEN_NO_SPLIT);
	CHECK(overridden, PMCSHIM_OPEN_ALLOW_REFUSED);
}

TEST(hybrid)
{
	static const struct row rows[] = {
		{ "alderlake", "instructions,BR_INST_RETIRED.COND,PAPI_BR_CN", "c0|c0,11c4|7ec4,11c4|7ec4" },
		{ "alderlake", "cpu_core/cycles/,cpu_atom/instructions:u/", "3c|-,-|c0:u" },
		{ "alderlake", "adl_grt::UOPS_ISSUED:ANY", "-|e" },
		{ "alderlake", "slots,FP_ARITH_INST_RETIRED.SCALAR,TOPDOWN_BE_BOUND.ALL", "400|-,3c7|-,-|74" },
		{ "alderlake", "PAPI_DP_OPS", "1c7|-+2*4c7|-+4*10c7|-" },
		{ "alderlake", "cpu_atom/slots/", "!since Ice Lake" },
		{ "alderlake", "cpu_atom/FP_ARITH_INST_RETIRED.SCALAR/", "!E-core does not have it" },
		{ "arrowlake", "cpu_lowpower/cycles/", "-|-|3c" },
		{ "skl", "cpu_atom/cycles/", "!has no cpu_atom cores" },
	};

	CHECK(rows, 0);
}

/* Event 0 stands for a fixed counter on Intel alone, and must not reach a general one. */
TEST(pseudo_codes)
{
	static const struct row rows[] = {
		{ "shanghai", "DISPATCHED_FPU:OPS_ADD,DISPATCHED_FPU:OPS_MULTIPLY,r0100", "100,200,100" },
		{ "bulldozer", "DISPATCHED_FPU_OPS:OPS_PIPE0", "100" },
		{ "zen1", "fpu_pipe_assignment.total0,fpu_pipe_assignment.total1", "100,200" },
		{ "lnl_skt", "TOPDOWN_BAD_SPECULATION.ALL,TOPDOWN_FE_BOUND.ALL,TOPDOWN_RETIRING.ALL", "73,19c,2c2" },
		{ "arl_skt", "r0500,r0600,r0700,TOPDOWN_RETIRING.ALL:FIXC6", "73,19c,2c2,2c2@fixed6" },
		{ "skl", "r0100,r0200,r1000100,r0200:c=2", "c0,3c,10000c0,200003c" },
		{ "skl", "r0500", "!has none of that number" },
		{ "spr", "slots,slots:c=1,ref-cycles,ref-cycles:c=1", "400,10001a4,300,100013c" },
		{ "spr", "MISC_RETIRED.LBR_INSERTS", "!last branch record" },
		{ "zen4", "ref-cycles,PAPI_REF_CYC", "100000120,100000120" },
		{ "zen5", "ref-cycles", "100000120" },
	};

	CHECK(rows, 0);
}

TEST(reference_cycles_while_firmware_holds_their_counter)
{
	struct pmcshim_machine spr = machine_named("spr"), skl = machine_named("skl");
	char shown[SHOWN_SIZE];

	spr.types[0].core.foreign = 1ULL << (PMCSHIM_FIXED_BASE + 2);
	show(shown, &spr, "ref-cycles,PAPI_REF_CYC,CPU_CLK_UNHALTED.REF_TSC", 0);
	EXPECT_STREQ("13c,13c,13c", shown);

	/* Here 0x013c follows the crystal, at some hundredth of the TSC's rate. */
	skl.types[0].core.foreign = spr.types[0].core.foreign;
	EXPECT_EQ(-EINVAL, show(shown, &skl, "ref-cycles", 0));
	EXPECT_NE(NULL, strstr(shown, "it needs fixed2"));
}

TEST(names_of_amd_and_of_likwid)
{
	static const struct row rows[] = {
		{ "zen3", "ex_ret_cond,op_cache_hit_miss.op_cache_hit,ls_dispatch.ld_dispatch:u", "d1,20000038f,129:u" },
		{ "zen3", "ls_dispatch.ld_dispatch.store_dispatch,cpu/ex_ret_brn_misp/k", "329,c3:k" },
		{ "zen4", "de_no_dispatch_per_slot.backend_stalls,fp_ret_sse_avx_ops.all", "100001ea0,1f03" },
		{ "zen5", "l2_request_g1.all_dc,ls_any_fills_from_sys.all_dram_io", "e060,4844" },
		{ "zen5", "ls_dmnd_fills_from_sys.far_all", "5043" },
		{ "zen2", "DATA_CACHE_ACCESSES:PMC2,retired_branch_instr:PMC3:KERNEL", "40@pmc2,c2@pmc3" },
		{ "zen2", "RETIRED_SSE_AVX_FLOPS_ALL:PMC2,ICACHE_FETCHES:u", "f03@pmc2,80:u" },
		{ "zen4", "RETIRED_SSE_AVX_FLOPS_ALL,IC_TAG_ANY", "1f03,100001f8e" },
		{ "zen4", "MERGE:PMC3", "!pmcshim programs it" },
		{ "zen4", "LS_DISPATCH_LOADS:ALL", "!not a modifier" },
		{ "zen4", "ICACHE_L2_REFILS", "!did you mean ICACHE_L2_REFILLS" },
		{ "skl", "ARITH_DIVIDER_COUNT:PMC0,UOPS_ISSUED_USED_CYCLES,L1D_M_EVICT", "1040114@pmc0,100010e,451" },
		{ "skl", "CYCLE_ACTIVITY_STALLS_LDM_PENDING,CYCLE_ACTIVITY_CYCLES_LDM_PENDING", "140014a3,100010a3" },
		{ "nhm", "ARITH_NUM_DIV", "1840114" },
		{ "gnr", "ARITH_DIV_COUNT", "10409b0" },
		{ "wsm_ex", "OFFCORE_RESPONSE_0_LOCAL_DRAM", "1b7/40ff" },
		{ "snb", "OFFCORE_RESPONSE_1_OPTIONS:PMC1:MATCH0=0x0081:MATCH1=0x1", "1bb/10081@pmc1" },
		{ "snb", "OFFCORE_RESPONSE_0_OPTIONS:MATCH0=0x10081", "!up to 0xffff" },
		{ "snb", "OFFCORE_RESPONSE_0_OPTIONS:config1=0x10001:MATCH1=2", "!given twice" },
		/* Where the tools disagree, the vendor comes first, and then the tool whose form it is. */
		{ "skl", "L2_LINES_IN_ALL", "1ff1" },
		{ "bulldozer", "DATA_CACHE_MISSES_ALL,DATA_CACHE_MISSES:ALL", "141,341" },
	};

	CHECK(rows, 0);
}

TEST(room)
{
	static const struct row exact[] = {
		{ "nhm", "instructions,cycles,ref-cycles,r1c4,r2c4,r4c4,r410", "c0,3c,300,1c4,2c4,4c4,410" },
		{ "nhm", "r1c4,r1c4,r1c4,r1c4,r1c4", "1c4,1c4,1c4,1c4,1c4" },
		{ "nhm", "r1c4,r2c4,r4c4,r410,r110", "!need 5 counters, and Nehalem has 4 general counters" },
		{ "nhm", "r1c4,r2c4,r4c4,r410,r110", "!allow multiplexing" },
		{ "hsw", "L1D_PEND_MISS.PENDING,branches,L1D_PEND_MISS.PENDING_CYCLES",
		  "!'L1D_PEND_MISS.PENDING', 'L1D_PEND_MISS.PENDING_CYCLES' can only use pmc2" },
		{ "skl", "FRONTEND_RETIRED.DSB_MISS,FRONTEND_RETIRED.L2_MISS", "!second MSR" },
		{ "zen3", "r103,r203,r403,r803", "!need 8 counters (a FLOP event takes two)" },
	};
	static const struct row in_turns[] = {
		{ "nhm", "r1c4,r2c4,r4c4,r410,r110", "1c4,2c4,4c4,410,110" },
		{ "nhm", "cycles,{r1c4,r2c4,r4c4,r410,r110}", "!a group is counted all at once" },
		{ "nhm", "SSEX_UOPS_RETIRED:PACKED_SINGLE:SCALAR_SINGLE:PACKED_DOUBLE:SCALAR_DOUBLE:VECTOR_INTEGER",
		  "!its parts must be counted together" },
	};

	CHECK(exact, 0);
	CHECK(in_turns, PMCSHIM_OPEN_MULTIPLEX);
}

static char *repeated(const char *piece, size_t n)
{
	char *text = calloc(n + 1, strlen(piece)), *end = text;

	while (text && n--)
		end = stpcpy(end, piece);
	return text;
}

TEST(limits)
{
	const struct {
		const char *piece;
		size_t n;
		int code;
	} rows[] = {
		{ "cycles,", PMCSHIM_MAX_EVENTS, 0 },
		{ "cycles,", PMCSHIM_MAX_EVENTS + 1, -E2BIG },
		{ "PAPI_FP_OPS,", PMCSHIM_MAX_EVENTS / 2, 0 },
		{ "PAPI_FP_OPS,", PMCSHIM_MAX_EVENTS / 2 + 1, -E2BIG },
		{ "x", PMCSHIM_MAX_SPELLING, -ENOENT },
		{ "x", PMCSHIM_MAX_SPELLING + 1, -E2BIG },
		{ " ", PMCSHIM_MAX_TEXT, -EINVAL },
		{ " ", PMCSHIM_MAX_TEXT + 1, -E2BIG },
		{ "{", 1 << 24, -E2BIG },
		{ "u:", MAX_WORDS + 2, -E2BIG },
	};
	struct pmcshim_machine machine = machine_named("nhm");
	char shown[SHOWN_SIZE];

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		char *text = repeated(rows[i].piece, rows[i].n);

		EXPECT_EQ(rows[i].code, show(shown, &machine, text, 0))
			TH_LOG("row %zu: %s", i, shown);
		EXPECT_EQ(rows[i].code == -E2BIG, !!strstr(shown, "limit of"));
		free(text);
	}
}

TEST(what_a_formula_and_an_error_hold)
{
	struct pmcshim_machine machine = machine_named("nhm");
	struct pmcshim_program *program;
	struct pmcshim_error err;

	ASSERT_EQ(0, pmcshim_compile(&program, &machine,
				     "{fp_comp_ops_exe.x87.sse_fp}:k, cpu/r7777,name=odd/ ,task-clock",
				     0, PMCSHIM_MODE_USER, &err));
	EXPECT_STREQ("fp_comp_ops_exe.x87.sse_fp", program->formulas[0].name);
	EXPECT_STREQ("FP_COMP_OPS_EXE:SSE_FP", program->formulas[0].terms[1].name);
	EXPECT_EQ(PMCSHIM_TRAIT_SPLIT, program->formulas[0].traits);
	EXPECT_EQ(PMCSHIM_EVENT_KERNEL | PMCSHIM_EVENT_GROUPED, program->events[1].flags);
	EXPECT_TRUE(program->formulas[0].explicit_mode);
	EXPECT_STREQ("odd", program->formulas[1].name);
	EXPECT_EQ(PMCSHIM_TRAIT_UNLISTED, program->formulas[1].traits);
	EXPECT_EQ(PMCSHIM_EVENT_USER, program->events[2].flags);
	EXPECT_FALSE(program->formulas[1].explicit_mode);
	EXPECT_EQ(PMCSHIM_TRAIT_SOFTWARE | PMCSHIM_TRAIT_NANOSECONDS, program->formulas[2].traits);
	pmcshim_program_free(program);

	EXPECT_EQ(-EINVAL, pmcshim_compile(&program, &machine, "PAPI_FP_OPS,r0510", 0, BOTH_MODES, &err));
	EXPECT_EQ(1, err.event);
	EXPECT_EQ(PMCSHIM_REASON_MASK_COMBINATION, err.reason);
	EXPECT_EQ(-ENOENT, pmcshim_compile(&program, &machine, "nonsense", 0, BOTH_MODES, NULL));
}

/* Erratum AAJ80: CPUID says that retired mispredictions are missing. */
TEST(nehalem_without_retired_mispredictions)
{
	struct pmcshim_machine machine = machine_named("nhm");
	char shown[SHOWN_SIZE];

	machine.types[0].core.absent_events |= 1U << 6;
	show(shown, &machine, "branch-misses", 0);
	EXPECT_STREQ("7f89", shown);
}

TEST(sampling)
{
	static const struct {
		const char *cpu, *text;
		unsigned int type, flags, period;
		bool explicit_clock;
		const char *refusal;
	} rows[] = {
		{ "zen4", "ibs_op//", .type = PMCSHIM_EVENT_IBS_OP },
		{ "zen4", "ibs_op/cnt_ctl=1/u", PMCSHIM_EVENT_IBS_OP, .explicit_clock = true },
		{ "zen4", "ibs_op/cnt_ctl=0,period=0x2000/", PMCSHIM_EVENT_IBS_OP,
		  PMCSHIM_SAMPLE_CYCLES, 8192, .explicit_clock = true },
		{ "zen4", "ibs_op/l3missonly=1/", PMCSHIM_EVENT_IBS_OP,
		  .flags = PMCSHIM_SAMPLE_L3_MISS },
		{ "zen4", "ibs_fetch/rand_en=1/", PMCSHIM_EVENT_IBS_FETCH,
		  .flags = PMCSHIM_SAMPLE_RANDOM },
		{ "zen3", "cycles:p", PMCSHIM_EVENT_IBS_OP, PMCSHIM_SAMPLE_CYCLES,
		  .explicit_clock = true },
		{ "zen3", "r076:upp", PMCSHIM_EVENT_IBS_OP, PMCSHIM_SAMPLE_CYCLES,
		  .explicit_clock = true },
		{ "zen3", "r0C1:p", PMCSHIM_EVENT_IBS_OP, .explicit_clock = true },
		{ "skl", "branches/period=5000/u", PMCSHIM_EVENT_HARDWARE, .period = 5000 },
		{ "zen4", "ibs_op/rand_en=1/", .refusal = "terms of ibs_op" },
		{ "zen4", "cpu/event=0x76,cnt_ctl=1/", .refusal = "belong to ibs_op" },
		{ "zen3", "instructions:p", .refusal = "IBS" },
		{ "skl", "cycles:p", .refusal = "PEBS" },
		{ "skl", "cycles,branches", .refusal = "just one" },
		{ "skl", "task-clock:u", .type = PMCSHIM_EVENT_SOFTWARE },
		{ "skl", "page-faults", .type = PMCSHIM_EVENT_SOFTWARE },
		{ "skl", "cycles:P", .type = PMCSHIM_EVENT_HARDWARE },
		{ "zen3", "instructions:uP", .type = PMCSHIM_EVENT_HARDWARE },
		{ "zen3", "cycles:P", PMCSHIM_EVENT_IBS_OP, PMCSHIM_SAMPLE_CYCLES,
		  .explicit_clock = true },
		{ "nhm", "FP_COMP_OPS_EXE:X87:SSE_FP", .refusal = "formula over 2 counters" },
		{ "nhm", "r0510", .refusal = "cannot share" },
	};
	struct pmcshim_sample_event out;
	struct pmcshim_error err;

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct pmcshim_machine machine = machine_named(rows[i].cpu);
		int ret = pmcshim_compile_sampling(&out, &machine, rows[i].text, 0, BOTH_MODES, &err);

		if (rows[i].refusal) {
			EXPECT_TRUE(ret && strstr(err.message, rows[i].refusal))
				TH_LOG("%s", rows[i].text);
			continue;
		}
		ASSERT_EQ(0, ret)
			TH_LOG("%s", err.message);
		EXPECT_TRUE(out.event.type == rows[i].type && out.flags == rows[i].flags &&
			    out.period == rows[i].period &&
			    out.explicit_clock == rows[i].explicit_clock &&
			    out.explicit_mode == (out.event.flags == PMCSHIM_EVENT_USER))
			TH_LOG("%s", rows[i].text);
	}
}

TEST(canonical_names)
{
	static const struct row rows[] = {
		{ "skl", "inst_retired.any_p:u", "INST_RETIRED:ANY_P:u" },
		{ "skl", "skl::UOPS_ISSUED_ANY:INVERT:THRESHOLD=0x1", "UOPS_ISSUED:ANY:i=1:c=1" },
		{ "skl", "papi_tot_ins=delta", "PAPI_TOT_INS" },
		{ "skl", "perf::CPU-CYCLES", "cycles" },
		{ "skl", "cpu/event=0xa8,umask=1/k", "r01a8:k" },
		{ "alderlake", "cpu_atom/cycles/u", "cpu_atom/cycles:u/" },
	};
	char name[NAME_SIZE];

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct pmcshim_machine machine = machine_named(rows[i].cpu);

		ASSERT_EQ(0, pmcshim_canonical(name, sizeof(name), &machine, rows[i].text, NULL));
		EXPECT_STREQ(rows[i].expected, name);
		EXPECT_EQ(-E2BIG, pmcshim_canonical(name, strlen(name), &machine, rows[i].text, NULL));
	}
}

TEST(decoding)
{
	static const struct {
		const char *cpu;
		struct pmcshim_encoding encoding;
		const char *name;
	} rows[] = {
		{ "nhm", { 0x410, 0 }, "FP_COMP_OPS_EXE:SSE_FP" },
		{ "nhm", { 0x510, 0 }, "FP_COMP_OPS_EXE:X87:SSE_FP" },
		{ "skl", { 0x180010e, 0 }, "UOPS_ISSUED:STALL_CYCLES" },
		{ "skl", { 0x784010e, 0 }, "UOPS_ISSUED:ANY:e=1:i=1:c=7" },
		{ "skl", { 0x1c6, 0x11 }, "FRONTEND_RETIRED:DSB_MISS" },
		{ "zen3", { 0xc4, 0 }, "RETIRED_TAKEN_BRANCH_INSTRUCTIONS" },
		{ "skl", { 0x7777, 0 }, "" },
	};
	char name[NAME_SIZE];

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct pmcshim_machine machine = machine_named(rows[i].cpu);

		EXPECT_EQ(*rows[i].name ? 0 : -ENOENT,
			  pmcshim_decode(name, sizeof(name), &machine, 0, &rows[i].encoding));
		EXPECT_STREQ(rows[i].name, name);
	}
}

/* Masks of an unknown CPU are joined only if refusals are overridden. */
TEST(the_counters_of_a_vendors_list)
{
	static const struct row overridden[] = {
		{ "ix86arch", "NEW:A:B", "30f@pmc2" },
		{ "ix86arch", "NEW:A:C", "!A and C have no counter in common" },
		{ "ix86arch", "NEW:A:PMC0", "10f@pmc0" },
	};
	struct pmcshim_machine machine = machine_named("ix86arch");
	const int file = memfd_create("events", 0);
	char path[32];

	ASSERT_GT(dprintf(file, "[{\"EventName\": \"NEW.A\", \"EventCode\": \"0x0f\", \"UMask\": 1, \"Counter\": \"1,2\"},"), 0);
	ASSERT_GT(dprintf(file, "{\"EventName\": \"NEW.B\", \"EventCode\": \"0x0f\", \"UMask\": 2, \"Counter\": \"2,3\"},"), 0);
	ASSERT_GT(dprintf(file, "{\"EventName\": \"NEW.C\", \"EventCode\": \"0x0f\", \"UMask\": 4, \"Counter\": \"0\"}]"), 0);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", file);
	setenv("PMCSHIM_EVENTS_PATH", path, 1);
	for (size_t i = 0; i < ARRAY_SIZE(overridden); i++)
		check_row(_metadata, &machine, &overridden[i], PMCSHIM_OPEN_ALLOW_REFUSED);
}

TEST_HARNESS_MAIN
