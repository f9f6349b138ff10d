// SPDX-License-Identifier: MIT
/* The socket at which record --heap hands out its log, where it must not or cannot. */
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "cmd/record/heap_socket.h"
#include "harness.h"

TEST(a_recorder_without_descriptors_stops_listening_and_leaves_nobody_waiting)
{
	struct sockaddr_un address;
	struct pollfd client = { socket(AF_UNIX, SOCK_STREAM, 0), POLLIN, 0 };
	struct heap_census census = {};
	struct heap_socket server;
	struct rlimit limit;

	heap_socket_open(&server);
	ASSERT_EQ(0, getsockname(server.listener, (struct sockaddr *)&address,
				 &(socklen_t){ sizeof(address) }));
	ASSERT_EQ(0, connect(client.fd, (struct sockaddr *)&address, sizeof(address)));
	ASSERT_EQ(0, getrlimit(RLIMIT_NOFILE, &limit));
	ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, limit.rlim_max }));
	heap_socket_serve(&server, NULL, &census);
	ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &limit));

	EXPECT_EQ(-1, server.listener);
	EXPECT_EQ(1, poll(&client, 1, 0));
	EXPECT_TRUE(client.revents & POLLHUP);
	heap_socket_close(&server);
}

TEST(another_user_is_turned_away_and_named)
{
	const struct pmcshim_entry exec = {
		.type = PMCSHIM_ENTRY_COMM, .flags = PMCSHIM_ENTRY_EXEC, .pid = getpid(),
		.comm.name = "daemon",
	};
	const int messages = memfd_create("messages", 0), errors = dup(STDERR_FILENO);
	struct heap_census census = {};
	char text[256] = "";
	bool warned;

	heap_census_see(&census, &exec);
	EXPECT_TRUE(heap_census_admit(&census, getpid(), geteuid()));
	EXPECT_FALSE(heap_census_admit(&census, getpid(), geteuid() + 1));
	dup2(messages, STDERR_FILENO);
	warned = heap_census_warn(&census, getpid());
	dup2(errors, STDERR_FILENO);

	EXPECT_TRUE(warned);
	ASSERT_GT(pread(messages, text, sizeof(text) - 1, 0), 0);
	EXPECT_TRUE(strstr(text, "from daemon") && strstr(text, "runs as another user"))
		TH_LOG("%s", text);
	heap_census_free(&census);
}

TEST_HARNESS_MAIN
