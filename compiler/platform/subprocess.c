#include "subprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    CHILD_SOCKET = 3,
    OUT_OF_MEMORY_STATUS = 77,
    POLL_INTERVAL_MICROSECONDS = 200000,
    TIMEOUT_PER_CPU_SECOND = 24 // in elapsed seconds, to allow for a loaded machine
};

// ---- Messages ----

// Returns whether to continue a transfer after send or recv returned `byte_count`.
static bool can_continue_transfer(tn_channel *channel, ssize_t byte_count) {
    channel->has_timed_out = byte_count < 0 && errno == EAGAIN;
    return byte_count > 0 || (byte_count < 0 && errno == EINTR);
}

static bool send_all(tn_channel *channel, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t byte_count =
            send(channel->socket, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (!can_continue_transfer(channel, byte_count)) {
            return false;
        }
        done += byte_count > 0 ? (size_t)byte_count : 0;
    }
    return true;
}

static bool receive_all(tn_channel *channel, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t byte_count = recv(channel->socket, (char *)bytes + done, size - done, 0);
        if (!can_continue_transfer(channel, byte_count)) {
            return false;
        }
        done += byte_count > 0 ? (size_t)byte_count : 0;
    }
    return true;
}

bool tn_send_message(tn_channel *channel, tn_message message) {
    uint64_t header[] = {message.kind, message.bytes.length};
    return send_all(channel, header, sizeof header) &&
           send_all(channel, message.bytes.data, message.bytes.length);
}

bool tn_receive_message(tn_channel *channel, tn_arena *arena, uint64_t max_size,
                        tn_message *message) {
    uint64_t header[2];
    if (!receive_all(channel, header, sizeof header)) {
        return false;
    }
    if (header[1] > max_size) {
        channel->has_overflowed = true;
        return false;
    }
    size_t size = (size_t)header[1];
    char *bytes = tn_arena_allocate(arena, size + 1);
    bytes[size] = '\0';
    *message = (tn_message){(uint32_t)header[0], {bytes, size}};
    return receive_all(channel, bytes, size);
}

// ---- In the child ----

// Sets only the soft limit, so that a later task can raise it.
static void set_limit(int resource, uint64_t soft_limit) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0) {
        limit.rlim_cur = soft_limit < limit.rlim_max ? (rlim_t)soft_limit : limit.rlim_max;
        setrlimit(resource, &limit);
    }
}

void tn_begin_task(tn_child_context *self) {
    tn_arena_clear(&self->arena);
    self->task_start = (uint32_t)(clock() / CLOCKS_PER_SEC) + 1;
}

void tn_limit_task(const tn_child_context *self, tn_resource_limits limits) {
    set_limit(RLIMIT_CPU, self->task_start + limits.seconds);
    if (self->initial_size > 0) {
        set_limit(RLIMIT_AS, self->initial_size + limits.bytes);
    }
}

[[noreturn]] void tn_exit_out_of_memory() {
    _exit(OUT_OF_MEMORY_STATUS);
}

// Returns the virtual memory size, or 0 except on Linux. RLIMIT_AS includes inherited memory.
static uint64_t get_process_size() {
    char pages[32] = "";
    int file = open("/proc/self/statm", O_RDONLY);
    if (file < 0) {
        return 0;
    }
    bool is_read = read(file, pages, sizeof pages - 1) > 0;
    close(file);
    return is_read ? strtoull(pages, nullptr, 10) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
}

// These signals must terminate the child without running the host's crash handler. All others stay
// blocked.
static void reset_fatal_signals() {
    static const int FATAL_SIGNALS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGXCPU};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < TN_COUNT_OF(FATAL_SIGNALS); i++) {
        signal(FATAL_SIGNALS[i], SIG_DFL);
        sigaddset(&signals, FATAL_SIGNALS[i]);
    }
    sigprocmask(SIG_UNBLOCK, &signals, nullptr);
}

// An inherited descriptor would keep the host's pipes open and its locks held.
static void close_other_descriptors(int socket) {
    dup2(socket, CHILD_SOCKET);
    for (int file = 0; file < CHILD_SOCKET; file++) {
        close(file);
    }
    closefrom(CHILD_SOCKET + 1);
}

static void exit_if_orphaned(int) {
    int saved_errno = errno;
    if (send(CHILD_SOCKET, "", 0, MSG_NOSIGNAL | MSG_DONTWAIT) < 0 && errno == EPIPE) {
        _exit(EXIT_FAILURE);
    }
    errno = saved_errno;
}

// Polls the socket on a timer: a killed parent can't terminate its child, which may be blocked.
static void start_parent_watchdog() {
    struct sigaction action = {.sa_handler = exit_if_orphaned, .sa_flags = SA_RESTART};
    struct timeval interval = {.tv_usec = POLL_INTERVAL_MICROSECONDS};
    sigset_t timer;
    sigemptyset(&action.sa_mask);
    sigaction(SIGALRM, &action, nullptr);
    sigemptyset(&timer);
    sigaddset(&timer, SIGALRM);
    sigprocmask(SIG_UNBLOCK, &timer, nullptr);
    setitimer(ITIMER_REAL, &(struct itimerval){interval, interval}, nullptr);
}

[[noreturn]] static void run_child(int socket, void (*serve)(tn_child_context *, const void *),
                                   const void *context) {
    reset_fatal_signals();
    close_other_descriptors(socket);
    start_parent_watchdog();
    jmp_buf out_of_memory;
    tn_child_context self = {.channel.socket = CHILD_SOCKET,
                             .arena.out_of_memory = &out_of_memory,
                             .initial_size = get_process_size()};
    tn_memory_init(&self.arena.memory, nullptr);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0});
    if (setjmp(out_of_memory) != 0) {
        tn_exit_out_of_memory();
    }
    serve(&self, context);
    _exit(EXIT_SUCCESS); // exit would run the host's atexit handlers and flush its streams
}

// ---- In the parent ----

bool tn_start_child(tn_child *child, void (*serve)(tn_child_context *self, const void *context),
                    const void *context) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return false;
    }
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t id = fork();
    if (id == 0) {
        run_child(ends[1], serve, context);
    }
    int error_number = errno;
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    close(ends[1]);
    if (id < 0) {
        close(ends[0]);
        errno = error_number;
        return false;
    }
    *child = (tn_child){id, {.socket = ends[0]}};
    return true;
}

void tn_set_child_timeout(const tn_child *child, tn_resource_limits limits) {
    struct timeval timeout = {.tv_sec = (time_t)limits.seconds * TIMEOUT_PER_CPU_SECOND};
    setsockopt(child->channel.socket, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    setsockopt(child->channel.socket, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
}

// Returns the wait status, or 0 if the host has reaped the child. Its pid may then be reused, so it
// is killed only if waitpid shows that it is running. An exiting child keeps its status.
static int kill_and_reap(pid_t id) {
    int status = 0;
    if (waitpid(id, &status, WNOHANG) == 0) {
        kill(id, SIGKILL);
        while (waitpid(id, &status, 0) < 0 && errno == EINTR) {
        }
    }
    return status;
}

tn_exit_cause tn_terminate_child(tn_child *child) {
    tn_child ended = *child;
    *child = (tn_child){};
    if (ended.id == 0) {
        return TN_CHILD_CRASHED;
    }
    int status = kill_and_reap(ended.id);
    close(ended.channel.socket);
    if (ended.channel.has_timed_out || (WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU)) {
        return TN_CHILD_TIMED_OUT;
    }
    bool is_out_of_memory = WIFEXITED(status) && WEXITSTATUS(status) == OUT_OF_MEMORY_STATUS;
    return is_out_of_memory || ended.channel.has_overflowed ? TN_CHILD_OUT_OF_MEMORY
                                                            : TN_CHILD_CRASHED;
}
