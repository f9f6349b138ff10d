// SPDX-License-Identifier: MIT
/* The checks of pmcread doctor. Each looks at one thing, and says what would fix it. */
#include <cpuid.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "cmd/doctor/diagnose.h"
#include "measure/loops.h"
#include "sys/hardware.h"
#include "sys/watchdog.h"
#include "util/json.h"
#include "util/memory.h"
#include "util/text.h"

#define CPUID_1_ECX_HYPERVISOR	(1U << 31)
#define CPUID_HYPERVISOR_NAME	0x40000000
#define USER_RDPMC		"/sys/module/pmcshim/parameters/user_rdpmc"
#define MAX_GENERAL_COUNTERS	16
#define TRIAL_ROUNDS		1000000ULL

enum status { OK, NOTE, PROBLEM };

static const char *const status_names[] = { "ok", "note", "problem" };

struct trial {
	bool rdpmc;
	const char *failure;	/* NULL if it counts */
};

struct doctor {
	struct json json;	/* its file takes the text too */
	bool as_json;
	const char *check;	/* the name of the one under way */

	/* Found out beforehand, since several checks depend on each. */
	struct hardware hardware;
	bool loaded;
	bool privileged;
	const char *lockdown;	/* NULL if the kernel does not say */
	struct trial module;
	struct trial perf;
};

/* Print the verdict of the check under way. One that does not apply says nothing. */
static void print_verdict(struct doctor *doctor, enum status status, const char *fix,
			  const char *finding)
{
	struct json *json = &doctor->json;

	if (!doctor->as_json) {
		text_line(json->file, "%-8s %-15s %s", status_names[status], doctor->check, finding);
		if (fix)
			text_line(json->file, "%24s -> %s", "", fix);
		return;
	}
	json_map(json, NULL);
	json_text(json, "name", doctor->check);
	json_text(json, "status", status_names[status]);
	json_text(json, "finding", finding);
	json_text(json, "fix", fix);
	json_end(json);
}

#define say(doctor, status, fix, ...)	print_verdict(doctor, status, fix, textf(__VA_ARGS__))

static struct trial try_backend(enum pmcshim_backend backend)
{
	struct pmcshim_error err;
	struct pmcshim_set *set = open_set("instructions:u", backend, 0, &err);
	uint64_t before = 0, after = 0, count;
	struct trial trial = {};
	int ret;

	if (!set)
		return (struct trial){ .failure = textf("%s", err.message) };
	ret = pmcshim_read(set, &before, 1);
	workload_loop(TRIAL_ROUNDS);
	ret = ret ?: pmcshim_read(set, &after, 1);
	count = after - before;
	trial.rdpmc = pmcshim_uses_rdpmc(set);
	pmcshim_close(set);

	if (ret)
		trial.failure = textf("a trial count failed: %s",
				      ret < 0 ? strerror(-ret) : pmcshim_status_name(ret));
	else if (count < 2 * TRIAL_ROUNDS || count > 2 * TRIAL_ROUNDS * 101 / 100)
		trial.failure = textf("a loop of %llu instructions counted as %llu; 'pmcread quirks' looks closer",
				      2 * TRIAL_ROUNDS, (unsigned long long)count);
	return trial;
}

/* The module tests only the counters that it borrows, so ask for as many as can be had. */
static void try_counters(void)
{
	struct pmcshim_error err = { .reason = PMCSHIM_REASON_TOO_MANY };

	for (int n = MAX_GENERAL_COUNTERS; n >= 0 && err.reason != PMCSHIM_REASON_PMU_BROKEN; n--) {
		const char *events = "instructions:u";

		/* Instructions again, each time with another threshold. */
		for (int i = 1; i <= n; i++)
			events = textf("%s,r%x0000c0:u", events, i);
		if (can_open(events, PMCSHIM_BACKEND_MODULE, 0, &err))
			return;
	}
}

/* The file's first line, or "" if it cannot be read. */
static const char *setting(const char *path)
{
	char line[128];

	pmcshim_sysfs_text(path, line, sizeof(line));
	return textf("%s", line);
}

static void gather_facts(struct doctor *doctor)
{
	/* The file lists the modes, with the present one in brackets. */
	const char *mode = strchr(setting("/sys/kernel/security/lockdown"), '[');

	doctor->lockdown = mode ? textf("%.*s", (int)strcspn(mode + 1, "]"), mode + 1) : NULL;
	doctor->perf = try_backend(PMCSHIM_BACKEND_PERF);
	doctor->module = try_backend(PMCSHIM_BACKEND_MODULE);
	try_counters();

	doctor->loaded = !access("/sys/module/pmcshim", F_OK);
	if (!hardware_open(&doctor->hardware, NULL))
		doctor->privileged = doctor->hardware.module->flags & PMCSHIM_INFO_PRIVILEGED;
}

static void check_cpu(struct doctor *doctor)
{
	const struct pmcshim_processor *processor = doctor->hardware.processor;
	char *titles = NULL;
	bool known = true;

	if (!doctor->hardware.nr_types) {
		say(doctor, PROBLEM, "software events, 'pmcread list --cpu' and 'pmcread explain --cpu' work without one",
		    "no PMU: %s", processor->no_pmu);
		return;
	}
	for (unsigned int i = 0; i < doctor->hardware.nr_types; i++) {
		text_append(&titles, " and ", "%s", format_core_type(processor->core_types[i]));
		known &= !!processor->core_types[i]->model;
	}
	say(doctor, known ? OK : NOTE,
	    known ? NULL : "portable and raw events work; for names, point PMCSHIM_EVENTS_PATH at the vendor's JSON",
	    "%s", (char *)xkeep(titles));
}

static void check_counters(struct doctor *doctor)
{
	uint64_t foreign = 0, broken = 0;
	char *usable = NULL;

	for (unsigned int i = 0; i < doctor->hardware.nr_types; i++) {
		const struct pmcshim_core *core = &doctor->hardware.processor->core_types[i]->core;

		foreign |= core->foreign;
		broken |= core->broken;
		text_append(&usable, " and ", "%s", format_counters(usable_counters(core)));
	}
	xkeep(usable);
	if (broken)
		say(doctor, PROBLEM, "update the hypervisor or the firmware; the others are used meanwhile",
		    "%s failed its test, which leaves %s", format_counters(broken), usable);
	else if (foreign)
		say(doctor, NOTE, "look for a firmware setting on power or utilization monitoring",
		    "firmware or another driver uses %s, which leaves %s", format_counters(foreign),
		    usable);
	else if (usable)
		say(doctor, OK, NULL, "%s", usable);
}

static void check_hypervisor(struct doctor *doctor)
{
	unsigned int regs[4], name[4] = {};

	__cpuid(1, regs[0], regs[1], regs[2], regs[3]);
	if (!(regs[2] & CPUID_1_ECX_HYPERVISOR)) {
		say(doctor, OK, NULL, "none");
		return;
	}
	__cpuid(CPUID_HYPERVISOR_NAME, regs[0], name[0], name[1], name[2]);
	if (doctor->hardware.nr_types)
		say(doctor, NOTE, "'pmcread quirks' shows how faithful its PMU is",
		    "'%s', with a virtual PMU", (const char *)name);
	else
		say(doctor, PROBLEM,
		    "QEMU: -cpu host; VMware: virtual CPU performance counters; Hyper-V: Set-VMProcessor -Perfmon pmu; a cloud: a bare-metal or PMU-enabled instance",
		    "'%s', without a virtual PMU", (const char *)name);
}

static void check_module(struct doctor *doctor)
{
	if (doctor->loaded)
		say(doctor, OK, NULL, "loaded");
	else if (!doctor->hardware.nr_types)
		say(doctor, NOTE, NULL, "not loaded, and it cannot load without a PMU");
	else
		say(doctor, PROBLEM,
		    "sudo modprobe pmcshim, or sudo insmod build/pmcshim.ko in the source tree",
		    "not loaded");
}

static void check_signature(struct doctor *doctor)
{
	if (doctor->loaded && strchr(setting("/sys/module/pmcshim/taint"), 'E'))
		say(doctor, OK, NULL, "unsigned, which was allowed");
	else if (doctor->loaded)
		say(doctor, OK, NULL, "accepted");
	else if (*setting("/sys/module/module/parameters/sig_enforce") == 'Y' ||
		 (doctor->lockdown && strcmp(doctor->lockdown, "none") != 0))
		say(doctor, PROBLEM,
		    "sign it with 'make sign-module' or through DKMS, then 'sudo mokutil --import /var/lib/dkms/mok.pub' and reboot",
		    "this kernel loads only modules signed with an enrolled key");
	else
		say(doctor, OK, NULL, "not demanded");
}

static void check_lockdown(struct doctor *doctor)
{
	const char *mode = doctor->lockdown;

	if (!mode)
		say(doctor, OK, NULL, "not reported by this kernel");
	else if (!strcmp(mode, "none"))
		say(doctor, OK, NULL, "none");
	else
		say(doctor, NOTE, "to lift it, boot without Secure Boot and without lockdown=",
		    "%s: --allow-refused is forbidden%s", mode,
		    strcmp(mode, "integrity") ? ", as are kernel mode and physical addresses" : "");
}

static void check_watchdog(struct doctor *doctor)
{
	struct stat state;

	if (watchdog_is_on())
		say(doctor, OK, NULL, "on; it takes one counter, which --pause-watchdog frees");
	else if (!stat(WATCHDOG_STATE, &state) && state.st_size)
		say(doctor, NOTE, "if no pmcread is running: sudo pmcread --pause-watchdog true",
		    "off, paused by pmcread");
	else
		say(doctor, OK, NULL, "off");
}

static void check_permissions(struct doctor *doctor)
{
	int fd = open(PMCSHIM_DEVICE, O_RDWR | O_CLOEXEC);

	if (fd < 0 && (errno == EACCES || errno == EPERM))
		say(doctor, PROBLEM,
		    "sudo usermod -aG pmcshim $USER, and log in again; 'make install-udev' gives the device that group",
		    "you may not open %s", PMCSHIM_DEVICE);
	else if (fd < 0 && doctor->loaded)
		say(doctor, PROBLEM, "in a container, pass the device in; otherwise reload the module",
		    "%s: %s", PMCSHIM_DEVICE, strerror(errno));
	else if (fd < 0)
		say(doctor, NOTE, NULL, "there is no %s to open", PMCSHIM_DEVICE);
	else if (doctor->privileged)
		say(doctor, OK, NULL, "kernel mode, CPUs and any process");
	else
		say(doctor, NOTE, "for kernel mode, CPUs and other processes, get CAP_PERFMON or use sudo",
		    "the user mode of your own programs");
	if (fd >= 0)
		close(fd);
}

static void check_rdpmc(struct doctor *doctor)
{
	const struct trial *trial = doctor->module.failure ? &doctor->perf : &doctor->module;

	if (trial->failure)
		say(doctor, NOTE, NULL, "not tried, since nothing counts");
	else if (trial->rdpmc)
		say(doctor, OK, NULL, "reads take no system call");
	else if (trial == &doctor->module && !doctor->privileged && *setting(USER_RDPMC) == 'N')
		say(doctor, NOTE, "echo 1 | sudo tee " USER_RDPMC,
		    "switched off for users without CAP_PERFMON, so each read is a system call");
	else
		say(doctor, NOTE,
		    "echo 1 | sudo tee /sys/bus/event_source/devices/cpu*/rdpmc, and close any privileged set that 'pmcread info' lists",
		    "not granted, so each read is a system call");
}

static void check_trial(struct doctor *doctor, const char *name, const struct trial *trial)
{
	doctor->check = name;
	/* It is no problem that perf fails, as long as the module counts. */
	if (trial->failure)
		say(doctor, doctor->module.failure ? PROBLEM : NOTE, NULL, "%s", trial->failure);
	else
		say(doctor, OK, NULL, "counts a known loop correctly");
}

static const struct {
	const char *name;
	void (*run)(struct doctor *doctor);
} checks[] = {
	{ "cpu", check_cpu },
	{ "counters", check_counters },
	{ "hypervisor", check_hypervisor },
	{ "module", check_module },
	{ "signature", check_signature },
	{ "lockdown", check_lockdown },
	{ "watchdog", check_watchdog },
	{ "permissions", check_permissions },
	{ "rdpmc", check_rdpmc },
};

bool doctor_diagnose(struct output *out, enum format format)
{
	struct doctor doctor = { .json.file = out->file, .as_json = format == FORMAT_JSON };
	const char *backend;

	gather_facts(&doctor);
	backend = !doctor.module.failure ? "module" : !doctor.perf.failure ? "perf" : NULL;
	if (doctor.as_json) {
		json_document(&doctor.json);
		json_text(&doctor.json, "backend", backend);
		json_list(&doctor.json, "checks");
	}
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		doctor.check = checks[i].name;
		checks[i].run(&doctor);
	}
	check_trial(&doctor, "module-backend", &doctor.module);
	check_trial(&doctor, "perf-backend", &doctor.perf);
	if (doctor.as_json) {
		json_end(&doctor.json);
		json_end(&doctor.json);
	} else if (backend) {
		fprintf(out->file, "\nHardware events can be counted, through the %s back end.\n",
			backend);
	} else {
		fputs("\nHardware events cannot be counted.\n", out->file);
	}
	hardware_close(&doctor.hardware);
	return backend;
}
