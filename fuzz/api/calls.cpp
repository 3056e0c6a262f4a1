// Sequences of calls to both APIs, with stale, null, foreign and wrongly typed handles.

#include <algorithm>
#include <array>
#include <random>

#include "call.hpp"

namespace {

struct Function {
  const char *name, *parameters;
  void (*run)(Call &call);
};

const Function functions[]{
#define UR(name, parameters) {#name, parameters, [](Call &call) { call.run(name); }},
#define CL(name, parameters) {#name, parameters, [](Call &call) { call.run(opencl().name); }},
#include "CL.inc"
#include "UR.inc"
};

// Each call has a record of its own, so that a change to one leaves the others as they were.
constexpr size_t RECORD_BYTES = 48;
// What picks the function, and how many of the other bytes are used.
constexpr size_t HEAD_BYTES = 3;

// A choice of 0 is the ordinary one, so most bytes are.
std::array<uint8_t, RECORD_BYTES> random_record(std::mt19937 &random) {
  std::array<uint8_t, RECORD_BYTES> record{uint8_t(random()), uint8_t(random())};
  const size_t sparseness = 1 + random() % 4;
  for (size_t at = HEAD_BYTES; at < RECORD_BYTES; ++at)
    record[at] = random() % sparseness == 0 ? random() : 0;
  return record;
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size) {
  World world;
  for (size_t at = 0; at + RECORD_BYTES <= size; at += RECORD_BYTES) {
    Choices choices{{input + at, RECORD_BYTES}};
    const Function &function = functions[choices.below(std::size(functions))];
    const size_t unused = choices.below(RECORD_BYTES - HEAD_BYTES + 1);
    choices.rest = choices.rest.first(choices.rest.size() - unused);
    Call call(world, choices, function.name, function.parameters);
    function.run(call);
  }
  return 0;
}

// Adds calls, removes one, or changes one choice.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *input, size_t size, size_t capacity,
                                          unsigned seed) {
  std::mt19937 random(seed);
  const size_t count = size / RECORD_BYTES, action = random() % 8;
  std::vector<uint8_t> calls(input, input + count * RECORD_BYTES);
  if (count == 0 || action < 4) {
    for (size_t more = 1 << random() % 5; more > 0; --more) {
      const auto record = random_record(random);
      calls.insert(calls.begin() + random() % (count + 1) * RECORD_BYTES, record.begin(),
                   record.end());
    }
  } else if (const auto record = calls.begin() + random() % count * RECORD_BYTES; action < 6) {
    record[HEAD_BYTES + random() % (1 + random() % (RECORD_BYTES - HEAD_BYTES))] = random();
  } else {
    calls.erase(record, record + RECORD_BYTES);
  }
  return std::copy_n(calls.begin(), std::min(calls.size(), capacity), input) - input;
}
