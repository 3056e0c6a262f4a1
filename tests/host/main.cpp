// Usage: host CASE [SIZE...]
#include "process.hpp"

int main(int argc, char **argv) {
  if (argc < 2 || !cases.count(argv[1])) {
    std::puts("usage: host CASE [SIZE...], where CASE is one of:");
    for (const auto &[name, run] : cases)
      std::printf("  %s\n", name.c_str());
    return 2;
  }
  for (int index = 2; index < argc; ++index)
    sizes.push_back(std::stoul(argv[index]));
  // A child must not inherit unwritten output.
  std::setvbuf(stdout, nullptr, _IONBF, 0);

  std::string folder = fs::temp_directory_path() / "ursa-host-XXXXXX";
  CHECK(mkdtemp(folder.data()));
  fs::current_path(folder);
  setenv("URSA_CACHE_DIR", "cache", true);
  setenv("URSA_THREADS", "2", false);
  const int status = status_of(start_child(cases[argv[1]]));
  fs::remove_all(folder);
  if (status > 128)
    std::printf("ended by signal %d\n", status - 128);
  return status;
}
