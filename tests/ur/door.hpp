// The tests reach Ursa through one of two doors: linked, or through a dlopened adapter's tables.
// In namespace `test` each function's name means an `Entry`, which forwards to the open door.
#pragma once

#include <ur_ddi.h>

namespace test {

// What the tests have seen of one function.
struct Tally {
  const char *name;
  void *function;
  bool succeeded, failed;

  ur_result_t record(ur_result_t result) {
    succeeded |= result == UR_RESULT_SUCCESS;
    failed |= result != UR_RESULT_SUCCESS;
    return result;
  }
};

template <class Signature> struct Entry;

template <class... Parameters> struct Entry<ur_result_t(Parameters...)> : Tally {
  using Function = ur_result_t (*)(Parameters...);

  void bind(Function target) { function = reinterpret_cast<void *>(target); }

  ur_result_t operator()(Parameters... arguments) {
    return record(reinterpret_cast<Function>(function)(arguments...));
  }

  // Calls with `Source::make<T>()` for each parameter of type T.
  template <class Source> ur_result_t call_with() {
    return (*this)(Source::template make<Parameters>()...);
  }
};

#define FUNCTION(name) inline Entry<decltype(::name)> name{{#name}};
#include "functions.inc"
#undef FUNCTION

// Binds every entry. Each executable defines it for its own door.
void open_door();

} // namespace test
