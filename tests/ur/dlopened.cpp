#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>

#include "door.hpp"

namespace {

void *symbol(const char *name) {
  static void *adapter = dlopen(ADAPTER, RTLD_NOW | RTLD_LOCAL);
  if (void *address = adapter ? dlsym(adapter, name) : nullptr)
    return address;
  std::fprintf(stderr, "%s: %s\n", name, dlerror());
  std::exit(1);
}

template <class Table> Table fetch(const char *getter) {
  Table table{};
  auto get = reinterpret_cast<ur_result_t (*)(ur_api_version_t, Table *)>(symbol(getter));
  if (get(UR_API_VERSION_CURRENT, &table) == UR_RESULT_SUCCESS)
    return table;
  std::fprintf(stderr, "%s failed\n", getter);
  std::exit(1);
}

} // namespace

void test::open_door() {
#define BEGIN_TABLE(Table)                                                                         \
  {                                                                                                \
    using Current = Table;                                                                         \
    auto bind_all = [](Current table) {
#define SLOT(name, field) name.bind(table.field);
#define END_TABLE(getter)                                                                          \
  }                                                                                                \
  ;                                                                                                \
  bind_all(fetch<Current>(#getter));                                                               \
  }
#include "slots.inc"

  // A loader's own calls are in no table.
#define FUNCTION(name)                                                                             \
  if (!std::strncmp(#name, "urLoader", 8) || !std::strcmp(#name, "urDeviceGetSelected"))           \
    name.function = symbol(#name);
#include "functions.inc"
}
