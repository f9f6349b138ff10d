// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "counting.h"
#include "machine.h"
#include "rig/guest/channel.h"

const char *rig(const char *format, ...)
{
	static struct rig_request request;
	char command[256];
	va_list args;

	va_start(args, format);
	vsnprintf(command, sizeof(command), format, args);
	va_end(args);
	if (rig_control(&request, command))
		return request.text;
	fprintf(stderr, "# rigctl %s: %s", command, request.text);
	return NULL;
}

long rig_accesses(void)
{
	return strtol(rig("accesses") ?: "-1", NULL, 10);
}

bool kernel_is_before(int major, int minor)
{
	struct utsname name;
	char wanted[32];

	snprintf(wanted, sizeof(wanted), "%d.%d", major, minor);
	return !uname(&name) && strverscmp(name.release, wanted) < 0;
}

bool has_lockdep(void)
{
	return !access("/proc/lockdep", F_OK);
}

long read_setting(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char text[32] = "";
	ssize_t length;

	if (fd < 0)
		return -1;
	length = read(fd, text, sizeof(text) - 1);
	close(fd);
	return length > 0 ? strtol(text, NULL, 10) : -1;
}

int module_load(void)
{
	int fd = open(getenv("PMCSHIM_KO") ?: "", O_RDONLY | O_CLOEXEC), err;

	if (fd < 0)
		return -errno;
	err = syscall(SYS_finit_module, fd, "", 0) ? -errno : 0;
	close(fd);
	return err;
}

int module_unload(void)
{
	return syscall(SYS_delete_module, "pmcshim", O_NONBLOCK) ? -errno : 0;
}

int module_info(struct pmcshim_ioc_info *info)
{
	int fd = open(PMCSHIM_DEVICE, O_RDWR | O_CLOEXEC), err;

	*info = (struct pmcshim_ioc_info){ .size = sizeof(*info) };
	if (fd < 0)
		return -errno;
	err = ioctl(fd, PMCSHIM_IOC_INFO, info) ? -errno : 0;
	close(fd);
	return err;
}

/* The kernel may leave the last close of a file to a worker. */
bool module_users_become(int users)
{
	for (int tries = 0; tries < 3000; tries++) {
		if (read_setting("/sys/module/pmcshim/refcnt") == users)
			return true;
		usleep(10000);
	}
	return false;
}

bool module_becomes_idle(void)
{
	struct pmcshim_ioc_info info;

	for (int tries = 0; tries < 1000 && !module_info(&info); tries++) {
		if (!(info.flags & PMCSHIM_INFO_LEASED))
			return true;
		usleep(10000);
	}
	return false;
}

#define RATE_LIMIT	"/sys/module/pmcshim/parameters/max_sample_rate"

static long usual_rate;

bool throttle_all_sampling(void)
{
	usual_rate = read_setting(RATE_LIMIT);
	return write_setting(RATE_LIMIT, 1);
}

void stop_throttling(void)
{
	if (usual_rate <= 0)
		return;
	write_setting(RATE_LIMIT, usual_rate);
	usual_rate = 0;
	/* A CPU's pause lasts up to 0.1 s, and would throttle the next case. */
	usleep(150000);
}

bool set_cpu_online(int cpu, bool online)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", cpu);
	return write_setting(path, online);
}

bool keep_only_caps(__u64 caps)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct data[2] = {
		{ .effective = (__u32)caps, .permitted = (__u32)caps },
		{ .effective = caps >> 32, .permitted = caps >> 32 },
	};

	return !syscall(SYS_capset, &header, data);
}

bool become_user(uid_t uid, __u64 caps)
{
	struct stat device;

	return !stat(PMCSHIM_DEVICE, &device) && !setgroups(1, &device.st_gid) &&
	       !prctl(PR_SET_KEEPCAPS, 1) && !setresgid(uid, uid, uid) &&
	       !setresuid(uid, uid, uid) && keep_only_caps(caps) && !prctl(PR_SET_DUMPABLE, 1);
}
