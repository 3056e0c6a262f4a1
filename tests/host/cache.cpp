// Shared caches, and caches in every bad state. No build fails, and no result is wrong.
#include <algorithm>
#include <fcntl.h>
#include <random>
#include <sys/stat.h>

#include "client.hpp"

constexpr uid_t NOBODY = 65534;

static std::vector<uint32_t> factors(size_t count) {
  std::vector<uint32_t> all(count);
  std::iota(all.begin(), all.end(), 1000);
  return all;
}

static void build_and_run(uint32_t factor) { Client(factor, FEW).run(); }

static void build_and_run_all(size_t count) {
  for (uint32_t factor : factors(count))
    build_and_run(factor);
}

// Builds them in a new process, and says whether it had to compile any.
static bool compiles_any(size_t count) {
  in_child([&] {
    setenv("URSA_LOG", "info", true);
    CHECK(dup2(open("log", O_WRONLY | O_CREAT | O_TRUNC, 0600), STDERR_FILENO) >= 0);
    build_and_run_all(count);
  });
  return contents("log").find("ursa: compiled ") != std::string::npos;
}

static std::vector<fs::path> entries() {
  std::vector<fs::path> found;
  for (const fs::path &path : fs::recursive_directory_iterator("cache"))
    if (path.extension() == ".ursa")
      found.push_back(path);
  return found;
}

// Sizes: processes, kernels, and a seed. Every other process is killed, at a random moment after it
// has started on a random kernel. Half go through the kernels in step, and half in any order.
CASE(processes_fill_one_cache_while_some_are_killed) {
  const size_t processes = size_or(0, 8), kernels = size_or(1, 20);
  const size_t seed = size_or(2, std::random_device()());
  std::printf("seed %zu\n", seed);
  std::vector<pid_t> children;
  for (size_t number = 0; number < processes; ++number)
    children.push_back(start_child([&] {
      std::mt19937 random(seed + number);
      std::vector<uint32_t> order = factors(kernels);
      if (number % 4 >= 2)
        std::shuffle(order.begin(), order.end(), random);
      const bool is_victim = number % 2;
      const uint32_t fatal = order[random() % kernels];
      for (uint32_t factor : order) {
        if (is_victim && factor == fatal)
          std::thread([delay = random() % 20000] {
            usleep(delay);
            raise(SIGKILL);
          }).detach();
        build_and_run(factor);
      }
      while (is_victim)
        pause();
    }));
  for (size_t number = 0; number < processes; ++number)
    CHECK(status_of(children[number]) == (number % 2 ? 128 + SIGKILL : 0));
  CHECK(!compiles_any(kernels));
  std::printf("%zu of %zu processes killed; the others ran all %zu kernels rightly; %zu entries\n",
              processes / 2, processes, kernels, entries().size());
}

static std::atomic<int> writes_before_death{-1};

// Takes the C library's place for Ursa too.
extern "C" ssize_t write(int file, const void *bytes, size_t count) {
  static const auto write_through = FIND(RTLD_NEXT, write);
  if (writes_before_death >= 0 && writes_before_death-- == 0) {
    write_through(file, bytes, count / 2);
    raise(SIGKILL);
  }
  return write_through(file, bytes, count);
}

CASE(a_writer_is_killed_in_the_middle_of_each_write) {
  int writes = 0;
  for (;; ++writes) {
    fs::remove_all("cache");
    const int status = status_of(start_child([&] {
      writes_before_death = writes;
      build_and_run_all(1);
    }));
    if (status == 0)
      break;
    CHECK(status == 128 + SIGKILL && compiles_any(1) && !compiles_any(1));
  }
  CHECK(writes > 0);
}

CASE(damaged_and_foreign_entries_are_replaced) {
  const size_t kernels = size_or(0, 2);
  CHECK(compiles_any(kernels + 1));
  const std::vector<fs::path> others = entries();
  fs::rename("cache", "others");
  CHECK(compiles_any(kernels));
  const auto is_unused = [](const fs::path &path) { return !fs::exists(path); };
  const fs::path unused = *std::find_if(others.begin(), others.end(), is_unused);
  const std::string foreign = contents("others" / unused.lexically_relative("cache"));

  using Path = const fs::path &;
  std::vector<std::function<void(Path)>> damages = {
      [](Path entry) { fs::resize_file(entry, 0); },
      [](Path entry) { fs::resize_file(entry, fs::file_size(entry) - 1); },
      [](Path entry) { fs::resize_file(entry, uint64_t{1} << 34); },
      [](Path entry) { std::fstream(entry).seekp(fs::file_size(entry) / 2) << "damage"; },
      [&](Path entry) { std::ofstream(entry) << foreign; },
      [](Path entry) { fs::permissions(entry, fs::perms::all); },
      [](Path entry) { CHECK(fs::remove(entry) && mkfifo(entry.c_str(), 0600) == 0); },
      [](Path entry) { CHECK(fs::remove(entry) && symlink("/dev/zero", entry.c_str()) == 0); },
  };
  if (geteuid() == 0)
    damages.push_back([](Path entry) { CHECK(chown(entry.c_str(), NOBODY, NOBODY) == 0); });
  for (const auto &damage : damages) {
    for (Path entry : entries())
      damage(entry);
    CHECK(compiles_any(kernels) && !compiles_any(kernels));
  }
}

static bool squashes_owners;

// Takes the C library's place for Ursa too: as on NFS, every file of the cache is nobody's.
extern "C" int statx(int file, const char *path, int flags, unsigned mask,
                     struct statx *status) noexcept {
  static const auto statx_through = FIND(RTLD_NEXT, statx);
  const int result = statx_through(file, path, flags, mask, status);
  if (result == 0 && squashes_owners && file >= 0 &&
      fs::read_symlink("/proc/self/fd/" + std::to_string(file)).string().find(".ursa") !=
          std::string::npos)
    status->stx_uid = NOBODY - 1;
  return result;
}

CASE(squashed_owners_keep_the_cache_but_trust_no_other_writer) {
  mount_privately("/var/tmp", "");
  CHECK(compiles_any(1));
  squashes_owners = true;
  // Anyone could have written that entry.
  CHECK(compiles_any(1) && !compiles_any(1));
  const fs::path secret = *fs::directory_iterator("/var/tmp");
  std::fstream(secret) << "another user's";
  CHECK(compiles_any(1) && !compiles_any(1));
  setenv("TMPDIR", "/var/tmp", true);
  fs::permissions(secret, fs::perms::others_read, fs::perm_options::add);
  CHECK(compiles_any(1) && compiles_any(1));
}

CASE(a_missing_or_vanishing_folder) {
  setenv("URSA_CACHE_DIR", "cache/not/yet/there", true);
  CHECK(compiles_any(1) && !compiles_any(1));
  Meanwhile cleaner([] {
    std::error_code is_being_filled;
    fs::remove_all("cache", is_being_filled);
    usleep(100);
  });
  build_and_run_all(size_or(0, 10));
}

CASE(a_read_only_folder) {
  CHECK(compiles_any(1));
  const size_t before = entries().size();
  const bool is_root = geteuid() == 0;
  const auto hand_over = [&](fs::perms folders) {
    std::vector<fs::path> paths{fs::recursive_directory_iterator("."), {}};
    paths.push_back(".");
    for (const fs::path &path : paths) {
      CHECK(!is_root || chown(path.c_str(), NOBODY, NOBODY) == 0);
      if (fs::is_directory(path))
        fs::permissions(path, folders);
    }
  };
  hand_over(fs::perms::owner_read | fs::perms::owner_exec);
  in_child([&] {
    load_ursa();
    CHECK(!is_root || setuid(NOBODY) == 0);
    CHECK(!compiles_any(1) && compiles_any(2));
  });
  hand_over(fs::perms::owner_all);
  CHECK(entries().size() == before);
}

CASE(a_full_disk) {
  fs::create_directory("cache");
  mount_privately("cache", "size=12k");
  CHECK(compiles_any(4) && compiles_any(4) && !compiles_any(1));
  for (const fs::path &path : fs::recursive_directory_iterator("cache"))
    CHECK(path.extension() != ".ursa-partial");
}

CASE(a_limit_on_the_size_of_files) {
  set_limit(RLIMIT_FSIZE, 200);
  build_and_run_all(1);
}

CASE(the_cache_is_private_whatever_the_umask) {
  umask(0);
  build_and_run_all(1);
  run_source(1);
  std::vector<fs::path> paths{fs::recursive_directory_iterator("cache"), {}};
  paths.push_back("cache");
  CHECK(!entries().empty());
  for (const fs::path &path : paths)
    CHECK((fs::status(path).permissions() & ~fs::perms::owner_all) == fs::perms::none);
}

// Each of the 256 folders starts with a sparse file as large as the whole cache may be.
CASE(old_entries_make_way_and_the_command_clears_the_rest) {
  for (int shard = 0; shard < 256; ++shard) {
    char folder[16];
    std::snprintf(folder, sizeof folder, "cache/%02x", shard);
    const fs::path old = fs::path(folder) / (shard % 2 ? "old.ursa" : "old.ursa-partial");
    fs::create_directories(folder);
    std::ofstream{old};
    fs::resize_file(old, 1 << 30);
  }
  const auto old_ones = [] {
    return std::count_if(fs::recursive_directory_iterator("cache"), {},
                         [](const fs::path &path) { return path.stem() == "old"; });
  };
  // About one write in 16 trims its folder.
  for (uint32_t factor = 0; old_ones() == 256; ++factor) {
    CHECK(factor < 500);
    build_and_run(factor);
  }
  CHECK(std::system("'" COMMAND "' cache clear") == 0);
  CHECK(entries().empty() && old_ones() == 0);
}
