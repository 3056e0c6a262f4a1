#include "call.hpp"

#include <algorithm>

// No size that is not wild is larger.
constexpr size_t PAGE = 4096;

size_t Choices::below(size_t bound) {
  size_t value = 0;
  for (size_t reach = 1; reach < bound && !rest.empty(); reach <<= 8, rest = rest.subspan(1))
    value += reach * rest[0];
  return value % bound;
}

bool has_any(std::string_view text, Words words) {
  return std::ranges::any_of(words, [&](auto word) { return text.find(word) != text.npos; });
}

Call::Call(World &world, Choices &choices, std::string_view function, std::string_view parameters)
    : world(world), choices(choices), function(function), later_parameters(parameters.substr(1)),
      is_wild(choices.below(4) == 3),
      may_wait(has_any(function, {"Finish", "EventWait", "WaitForEvents", "Release", "Free",
                                  "Destroy", "Update", "ContextMemcpy", "TearDown"})) {}

void Call::next_parameter() {
  size_t end = 0;
  for (int depth = 0; end < later_parameters.size(); ++end) {
    const char letter = later_parameters[end];
    depth += (letter == '(') - (letter == ')');
    if (letter == ',' && depth == 0)
      break;
  }
  parameter = later_parameters.substr(0, end);
  later_parameters.remove_prefix(std::min(end + 1, later_parameters.size()));
}

void Call::before() {
  if (may_wait)
    world.end_user_events(choices.of({CL_COMPLETE, -1}));
}

void Call::after(int result) {
  judge(function, result);
  require(result != 0 || !has_false_handle, function, "accepted what never was such a handle");
  for (const auto &collect : collectors)
    collect();
}

// Mostly a recent one of the type, which may have been released or belong to another context.
void *Call::handle(std::type_index type) {
  const std::vector<void *> &seen = world.seen[type];
  const bool is_optional = is({"optional", "pool_handle_t pool", "pool_handle_t pPool"});
  if (seen.empty() || (is_optional && choices.below(4) < 3))
    return nullptr;
  const size_t choice = choices.below(256);
  // The first memory object is an image.
  if (choice < 128 && has_any(function, {"Image"}) && is({"mage", "Memory"}))
    return seen.front();
  if (choice < 240)
    return seen[seen.size() - 1 - (choice < 128 ? 0 : choice % seen.size())];
  static void *of_another_driver[8];
  void *wrong = choices.of<void *>({nullptr, any_handle(), of_another_driver,
                                    reinterpret_cast<void *>(0x1230),
                                    static_cast<char *>(seen.back()) + 8});
  // The calls for native handles take devices and adapters that they have no use for.
  has_false_handle |= wrong && !has_any(function, {"NativeHandle"}) &&
                      std::ranges::find(seen, wrong) == seen.end();
  return wrong;
}

void *Call::any_handle() {
  const auto &seen = std::next(world.seen.begin(), choices.below(world.seen.size()))->second;
  return seen.empty() ? nullptr : seen[choices.below(seen.size())];
}

// Mostly an OpenCL object of the kind that the function is named after.
void *Call::native_handle() {
  static const std::pair<const char *, std::type_index> kinds[]{
      {"urPlatform", typeid(cl_platform_id)}, {"urDevice", typeid(cl_device_id)},
      {"urContext", typeid(cl_context)},      {"urQueue", typeid(cl_command_queue)},
      {"urMem", typeid(cl_mem)},              {"urSampler", typeid(cl_sampler)},
      {"urProgram", typeid(cl_program)},      {"urKernel", typeid(cl_kernel)},
      {"urEvent", typeid(cl_event)}};
  for (const auto &[start, type] : kinds)
    if (function.starts_with(start))
      return handle(type);
  return any_handle();
}

void *Call::pointer() {
  if (choices.rarely())
    return nullptr;
  if (is({"pIL", " il"}))
    return const_cast<uint8_t *>(engine().module.data());
  if (is({"buffer_create_info"}))
    return array<cl_buffer_region>();
  // These never touch the memory, so the address may be stale.
  if (has_any(function, {"Free", "Unmap", "Virtual", "Prefetch", "Advise", "Migrate", "Import",
                         "USMRelease"}) ||
      (has_any(function, {"AllocInfo"}) && is({"pMem"}))) {
    if (!is({"Value"})) {
      const auto &seen = world.seen[typeid(void *)];
      char *address = static_cast<char *>(seen[seen.size() - 1 - choices.below(seen.size())]);
      return address + (choices.rarely() ? choices.of<size_t>({1, PAGE}) : 0);
    }
  }
  const bool is_transfer = has_any(function, {"Enqueue", "Append", "ContextMemcpy"}) &&
                           !has_any(function, {"Native"});
  if (is_wild && !is_transfer)
    return nullptr;
  if (is({"Value", "_value"})) {
    void **block = zeroed<void *>(PAGE / sizeof(void *));
    // A query for binaries follows the pointers that it finds in its answer's place.
    if (is({"ArgValue", "arg_value"}))
      block[0] = choices.of({world.seen[typeid(cl_mem)].back(), any_handle(), {}});
    return block;
  }
  const bool is_optional = is({"host_ptr", "pHost"});
  return is_optional && choices.below(2) == 0 ? nullptr
                                              : arena() + choices.of({0, 1 << 20, 1, 4, 128});
}

const char *Call::text() {
  if (is({"ptions"}))
    return choices.of<const char *>({nullptr, "", "-create-library", "-cl-kernel-arg-info", "-?"});
  if (is({"ernel", "Function"}) && !choices.rarely())
    return choices.of({"function", "memory", "image", "bare"});
  if (is({"strings"}))
    return choices.of<const char *>({"kernel void bare() {}", "", nullptr});
  return choices.of<const char *>(
      {"variable", "bare", "memory", "image", "function", "spir64", "-O2", "", "\xff", nullptr});
}

uint64_t Call::size() {
  if (is({"length", "Length"}))
    return (has_any(function, {"Binary"}) ? world.binary : engine().module).size() >> choices.rarely();
  if (is_wild && !is({"attern"}) && choices.below(3) == 2) {
    // A range that is only very large would rightly run for ever.
    const size_t least = has_any(function, {"Kernel"}) ? 63 : 44;
    const uint64_t power = uint64_t{1} << (63 - choices.below(64 - least));
    return choices.of({power, power + 1, ~uint64_t{0}, 0 - uint64_t{PAGE}, 0 - uint64_t{4}});
  }
  if (is({"propSize", "param_value_size"}) && choices.below(2) == 0)
    return 256;
  if (is({"ffset", "rigin", "itch"}) && choices.below(4) < 3)
    return 0;
  if (has_any(function, {"VirtualMem", "PhysicalMem"}) && !is({"propSize"}) && !choices.rarely())
    return PAGE * choices.of({1, 2, 16});
  if (is({"region", "ork_size", "WorkSize"}) || has_any(function, {"Image2D", "Image3D"}))
    return choices.of({1, 1, 1, 1, 1, 2, 4, 4, 3, 16, 0});
  return choices.of<uint64_t>({4, 8, 8, 16, 1, 2, 3, 12, 24, 64, 128, 256, 1000, PAGE, PAGE, 0});
}

uint64_t Call::flags() {
  const auto bit = [&](size_t bound) { return uint64_t{1} << choices.below(bound); };
  return choices.rarely() ? bit(64) : choices.of<uint64_t>({0, 1, bit(4), bit(4) | bit(12)});
}

// A value of an enumeration. OpenCL's are in runs, each with a start of its own.
uint32_t Call::name() {
  static const std::pair<const char *, uint32_t> starts[]{
      {"cl_platform_info", CL_PLATFORM_PROFILE},
      {"cl_context_info", CL_CONTEXT_REFERENCE_COUNT},
      {"cl_command_queue_info", CL_QUEUE_CONTEXT},
      {"cl_mem_info", CL_MEM_TYPE},
      {"cl_image_info", CL_IMAGE_FORMAT},
      {"cl_sampler_info", CL_SAMPLER_REFERENCE_COUNT},
      {"cl_program_info", CL_PROGRAM_REFERENCE_COUNT},
      {"cl_program_build_info", CL_PROGRAM_BUILD_STATUS},
      {"cl_kernel_info", CL_KERNEL_FUNCTION_NAME},
      {"cl_kernel_arg_info", CL_KERNEL_ARG_ADDRESS_QUALIFIER},
      {"cl_kernel_work_group_info", CL_KERNEL_WORK_GROUP_SIZE},
      {"cl_kernel_exec_info", CL_KERNEL_EXEC_INFO_SVM_PTRS},
      {"cl_kernel_sub_group_info", CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE},
      {"cl_event_info", CL_EVENT_COMMAND_QUEUE},
      {"cl_profiling_info", CL_PROFILING_COMMAND_QUEUED},
      {"cl_mem_object_type", CL_MEM_OBJECT_BUFFER},
      {"cl_buffer_create_type", CL_BUFFER_CREATE_TYPE_REGION},
      {"cl_channel_order", CL_R},
      {"cl_channel_type", CL_SNORM_INT8},
      {"cl_addressing_mode", CL_ADDRESS_NONE},
      {"cl_filter_mode", CL_FILTER_NEAREST}};
  if (choices.rarely())
    return choices.of<uint32_t>({uint32_t(choices.below(0x4400)), 0x7fffffff});
  if (is({"device_info"}))
    return choices.of({0, 0x1000, 0x2000}) + choices.below(140);
  if (is({"usm_pool_info"}))
    return choices.of({0, UR_USM_POOL_INFO_RELEASE_THRESHOLD_EXP + 0}) + choices.below(6);
  if (is({"granularity_info"}))
    return UR_VIRTUAL_MEM_GRANULARITY_INFO_MINIMUM + choices.below(2);
  if (has_any(function, {"DevicePartition"}))
    return UR_DEVICE_PARTITION_EQUALLY + choices.below(4);
  const auto start = std::ranges::find_if(starts, [&](auto each) { return is({each.first}); });
  return (start == std::end(starts) ? 0 : start->second) + choices.below(choices.of({2, 6, 16}));
}

uint32_t Call::count() {
  const bool is_mostly_empty = is({"ait_list", "WaitList", "Alternatives", "header", "list"});
  const size_t ordinary = is_mostly_empty ? 0 : 1;
  return last_count = choices.below(3) < 2 ? ordinary : choices.below(ITEMS + 1);
}

uint64_t Call::number(size_t bytes) {
  if (is({"blocking"})) {
    const bool is_blocking = choices.below(2);
    may_wait |= is_blocking;
    return is_blocking;
  }
  if (is({"native_handle"}))
    return reinterpret_cast<uintptr_t>(native_handle());
  if (is({"flags", "properties", "device_type", "alignment"}))
    return flags();
  if (is({"_info ", "_type", "_mode", "_order"}) && bytes == 4)
    return is({"callback_type"}) ? choices.below(4) : name();
  if (is({"num", "Num", "ount", "dim", "Dim"}) && (bytes == 4 || parameter == "count"))
    return count();
  if (bytes == 8 && function == "urVirtualMemReserve")
    return *world.virtual_sizes.insert(size()).first;
  if (bytes == 8)
    return size();
  return bytes == 1 ? choices.below(2) : choices.of({0, 1, 2, 3, -1});
}

// One of OpenCL's lists of names and values, which end with 0.
void Call::fill_properties(uint64_t *list) {
  for (size_t at = 0; at < ITEMS; at += 2) {
    list[at] = choices.of({0, 0, CL_CONTEXT_PLATFORM, CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE,
                           CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS,
                           CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_FILTER_MODE});
    list[at + 1] = choices.of<uint64_t>({flags(), reinterpret_cast<uintptr_t>(any_handle())});
  }
}
