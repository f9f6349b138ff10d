// SPDX-License-Identifier: MIT
/* Makes the host's file tree the guest's root, and does the little that udev would. */
#include <errno.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "init.h"

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define SHARE_OPTIONS		"trans=virtio,version=9p2000.L,cache=loose,msize=512000"
#define DEVICE			"/dev/pmcshim"

static gid_t device_group;

static const struct {
	const char *type, *path, *options;
	bool optional;
} filesystems[] = {
	{ "proc", "/proc", NULL, false },
	{ "sysfs", "/sys", NULL, false },
	{ "devtmpfs", "/dev", NULL, false },
	{ "tmpfs", "/dev/shm", NULL, false },
	{ "tmpfs", "/run", "mode=755", false },
	{ "tmpfs", "/run/tmp", NULL, false },
	{ "devpts", "/dev/pts", "ptmxmode=666", true },
	{ "debugfs", "/sys/kernel/debug", NULL, true },
	{ "tracefs", "/sys/kernel/tracing", NULL, true },
	{ "securityfs", "/sys/kernel/security", NULL, true },
};

static const char *const links[][2] = {
	{ "/proc/self/fd", "/dev/fd" },
	{ "/proc/self/fd/0", "/dev/stdin" },
	{ "/proc/self/fd/1", "/dev/stdout" },
	{ "/proc/self/fd/2", "/dev/stderr" },
};

int load_module(const char *path)
{
	int fd = open(path, O_RDONLY), status, error;

	if (fd < 0)
		die("cannot open %s", path);
	status = syscall(SYS_finit_module, fd, "", 0);
	error = errno;
	close(fd);
	errno = error;
	return status;
}

/* Errors show when the directory is used: on the read-only root it has to exist already. */
static void make_directories(const char *path)
{
	char prefix[4096];

	for (const char *end = path; *end;) {
		end = strchrnul(end + 1, '/');
		snprintf(prefix, sizeof(prefix), "%.*s", (int)(end - path), path);
		mkdir(prefix, 0755);
	}
}

static void copy_file(int directory, const char *from, const char *to, mode_t mode)
{
	int in = openat(directory, from, O_RDONLY), out = open(to, O_WRONLY | O_CREAT, mode);
	char data[4096];
	ssize_t size;

	if (in < 0 || out < 0)
		die("cannot create %s", to);
	while ((size = read(in, data, sizeof(data))) > 0)
		if (write(out, data, size) != size)
			die("cannot write %s", to);
	close(in);
	close(out);
}

static void loopback_up(void)
{
	struct ifreq request = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	int fd = socket(AF_INET, SOCK_DGRAM, 0);

	/* A small kernel may have no IP. */
	if (fd < 0)
		return;
	if (ioctl(fd, SIOCSIFFLAGS, &request))
		die("cannot bring the loopback interface up");
	close(fd);
}

static void mount_guest_filesystems(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(filesystems); i++) {
		mkdir(filesystems[i].path, 0755);
		if (mount(filesystems[i].type, filesystems[i].path, filesystems[i].type, 0,
			  filesystems[i].options) && !filesystems[i].optional)
			die("cannot mount %s", filesystems[i].path);
	}
	for (size_t i = 0; i < ARRAY_SIZE(links); i++)
		if (symlink(links[i][0], links[i][1]))
			die("cannot create %s", links[i][1]);
}

void system_enter_host(const char *directory)
{
	char **drivers = read_words("/drivers"), **settings = read_words("/settings");
	int initramfs = open("/", O_RDONLY | O_DIRECTORY);
	bool at_root = !strcmp(directory, "/");

	for (char **driver = drivers; *driver; driver++)
		if (load_module(*driver))
			die("cannot load %s", *driver);
	mkdir("/host", 0755);
	if (mount(at_root ? "work" : "host", "/host", "9p", at_root ? 0 : MS_RDONLY, SHARE_OPTIONS))
		die("cannot mount the host's files");
	if (chdir("/host") || mount(".", "/", NULL, MS_MOVE, NULL) || chroot(".") || chdir("/"))
		die("cannot switch to the host's files");
	mount_guest_filesystems();

	/* modprobe -d /run/rig finds the guest kernel's modules; the wrapper passes that option. */
	make_directories("/run/rig/bin");
	make_directories("/run/rig/lib/modules");
	copy_file(initramfs, "modprobe", "/run/rig/bin/modprobe", 0755);
	copy_file(initramfs, "group", "/run/rig/group", 0644);
	device_group = strtoul(settings[0], NULL, 10);
	if (symlink(settings[1], settings[2]) || symlink(settings[3], "/run/rig/bin/rigctl") ||
	    mount("/run/rig/group", "/etc/group", NULL, MS_BIND, NULL))
		die("cannot fill /run/rig");
	close(initramfs);

	make_directories(directory);
	if (!at_root && mount("work", directory, "9p", 0, SHARE_OPTIONS))
		die("cannot mount %s", directory);
	if (chdir(directory))
		die("cannot enter %s", directory);
	loopback_up();
}

/* A socket that becomes readable when a device appears, or -1. */
int device_watch(void)
{
	struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_groups = 1 };
	int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK,
			NETLINK_KOBJECT_UEVENT);

	if (fd >= 0 && bind(fd, (struct sockaddr *)&address, sizeof(address)))
		die("cannot listen for devices");
	return fd;
}

/* The module sets the mode. The device comes and goes with it, so its absence is no error. */
void device_grant(void)
{
	if (chown(DEVICE, 0, device_group) && errno != ENOENT)
		die("cannot give " DEVICE " to its group");
}
