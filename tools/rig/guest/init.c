// SPDX-License-Identifier: MIT
/* Sets the guest up, runs the command, and hands its status and the kernel's log to the host. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/klog.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "channel.h"
#include "init.h"

#define SYSLOG_READ_ALL		3
#define SYSLOG_BUFFER_SIZE	10

static void __attribute__((noreturn)) finish(int status)
{
	int size = klogctl(SYSLOG_BUFFER_SIZE, NULL, 0);
	char *log = size > 0 ? malloc(size) : NULL;

	sync();
	size = log ? klogctl(SYSLOG_READ_ALL, log, size) : 0;
	if (size > 0)
		relay_text(RIG_KERNEL_LOG, log, size);
	rig_call(RIG_EXIT, NULL, status);
	abort();
}

void die(const char *format, ...)
{
	char what[1024], message[1280];
	int error = errno;
	va_list args;

	va_start(args, format);
	vsnprintf(what, sizeof(what), format, args);
	va_end(args);
	snprintf(message, sizeof(message), "rig: %s: %s\n", what, strerror(error));
	relay_text(RIG_STDERR, message, strlen(message));
	finish(RIG_FAILURE);
}

/* A file of NUL-terminated strings, as an array that ends with NULL. */
char **read_words(const char *path)
{
	int fd = open(path, O_RDONLY);
	size_t count = 0;
	char *text, **words;
	struct stat file;

	if (fd < 0 || fstat(fd, &file))
		die("cannot open %s", path);
	text = calloc(file.st_size + 1, 1);
	words = calloc(file.st_size + 1, sizeof(*words));
	if (!text || !words || read(fd, text, file.st_size) != file.st_size)
		die("cannot read %s", path);
	close(fd);
	for (char *word = text; word < text + file.st_size; word += strlen(word) + 1)
		words[count++] = word;
	if (!count) {
		words[0] = NULL;
		free(text);
	}
	return words;
}

static bool has_option(char **options, const char *name)
{
	while (*options && strcmp(*options, name) != 0)
		options++;
	return *options;
}

int main(void)
{
	char **argv = read_words("/argv"), **envp = read_words("/envp");
	char **options = read_words("/options"), **paths = read_words("/paths");
	const char *directory = paths[0], *module = paths[1];
	int uevents;

	system_enter_host(directory);
	uevents = device_watch();
	if (has_option(options, "load") && load_module(module) &&
	    !has_option(options, "may-refuse"))
		die("cannot load %s (--log FILE keeps the kernel's reason)", module);
	device_grant();
	finish(relay_command(argv, envp, has_option(options, "one-output"), uevents));
}
