// Cases, checks and child processes. Nothing here loads Ursa.
#pragma once

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <sched.h>
#include <string>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

// A case has a process of its own, with an empty working directory that holds its cache.
#define CASE(name)                                                                                 \
  static void name();                                                                              \
  static const bool name##_is_listed = cases.emplace(#name, name).second;                          \
  static void name()

#define CHECK(...) ((__VA_ARGS__) ? void() : fail(__FILE__, __LINE__, #__VA_ARGS__))

namespace fs = std::filesystem;
using Action = std::function<void()>;

constexpr int SKIPPED = 77;
inline std::map<std::string, void (*)()> cases;
inline std::vector<size_t> sizes;

// A number from the command line, or else the one that suits a quick run.
inline size_t size_or(size_t position, size_t quick) {
  return position < sizes.size() ? sizes[position] : quick;
}

[[noreturn]] inline void fail(const char *file, int line, const std::string &what) {
  std::printf("%s:%d: %s\n", file, line, what.c_str());
  _exit(EXIT_FAILURE);
}

[[noreturn]] inline void skip(const char *need) {
  std::printf("skipped: this needs %s\n", need);
  _exit(SKIPPED);
}

// A child that runs `body` and then its exit handlers. It does not outlive the calling thread.
inline pid_t start_child(const Action &body) {
  const pid_t child = fork();
  CHECK(child >= 0);
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    body();
    std::exit(EXIT_SUCCESS);
  }
  return child;
}

// As a shell gives it.
inline int status_of(pid_t child) {
  int status;
  CHECK(waitpid(child, &status, 0) == child);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

inline void in_child(const Action &body) {
  if (const int status = status_of(start_child(body)))
    fail(__FILE__, __LINE__, "a child ended with status " + std::to_string(status));
}

// Repeats an action on another thread for as long as this lives.
class Meanwhile {
  std::atomic<bool> is_over{false};
  std::thread thread;

public:
  explicit Meanwhile(Action action)
      : thread([this, action] {
          while (!is_over)
            action();
        }) {}
  ~Meanwhile() {
    is_over = true;
    thread.join();
  }
};

inline void await(const std::function<bool()> &condition) {
  while (!condition())
    usleep(200);
}

inline void set_limit(int resource, rlim_t value) {
  rlimit limit;
  CHECK(getrlimit(resource, &limit) == 0);
  limit.rlim_cur = std::min(value, limit.rlim_max);
  CHECK(setrlimit(resource, &limit) == 0);
}

// Covers a folder with an empty file system, which only this process and its children see.
inline void mount_privately(const char *folder, const char *options) {
  if (unshare(CLONE_NEWNS) || mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) ||
      mount("tmpfs", folder, "tmpfs", 0, options))
    skip("the right to mount");
}

inline std::string contents(const fs::path &path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

// A field of /proc/self/status, such as "VmSize".
inline long status_kib(const std::string &field) {
  const std::string status = contents("/proc/self/status");
  return std::stol(status.substr(status.find("\n" + field + ":") + field.size() + 2));
}

// The ids of the threads that Ursa has started.
inline std::vector<pid_t> workers() {
  std::vector<pid_t> found;
  for (const fs::path &task : fs::directory_iterator("/proc/self/task"))
    if (contents(task / "comm").rfind("ursa-", 0) == 0)
      found.push_back(std::stoi(task.filename()));
  return found;
}
