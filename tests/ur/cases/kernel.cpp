// Kernels, their arguments and their launches.

#include "../fixture.hpp"

namespace test {

using Kernel = Fixture;

TEST_F(Kernel, DescribesItself) {
  ur_program_handle_t program = build("arithmetic");
  ur_kernel_handle_t kernel = make_kernel(program, "shift");
  CHECK(query_text(urKernelGetInfo, kernel, UR_KERNEL_INFO_FUNCTION_NAME) == "shift");
  CHECK(query<uint32_t>(urKernelGetInfo, kernel, UR_KERNEL_INFO_NUM_ARGS) == 2);
  CHECK(query<ur_program_handle_t>(urKernelGetInfo, kernel, UR_KERNEL_INFO_PROGRAM) == program);
  CHECK(query_array<size_t>(urKernelGetGroupInfo, kernel, device,
                            UR_KERNEL_GROUP_INFO_COMPILE_WORK_GROUP_SIZE) ==
        std::vector<size_t>{4, 1, 1});
  CHECK(query<uint32_t>(urKernelGetSubGroupInfo, kernel, device,
                        UR_KERNEL_SUB_GROUP_INFO_MAX_SUB_GROUP_SIZE) >= 4);
  OK(urKernelRetain(own(kernel, urKernelRelease)));
  CHECK(query<uint32_t>(urKernelGetInfo, kernel, UR_KERNEL_INFO_REFERENCE_COUNT) == 2);
  FAILS(INVALID_KERNEL_NAME, urKernelCreate(program, "absent", &kernel));
}

TEST_F(Kernel, OutlivesItsProgramsRelease) {
  Bytes il = module("state");
  ur_program_handle_t program;
  OK(urProgramCreateWithIL(context, il.data(), il.size(), nullptr, &program));
  OK(urProgramBuild(context, program, nullptr));
  ur_kernel_handle_t kernel = make_kernel(program, "count");
  OK(urProgramRelease(program));
  ur_mem_handle_t result = make_buffer({0});
  OK(urKernelSetArgMemObj(kernel, 0, nullptr, result));
  OK(launch(kernel, 1));
  CHECK(read(result) == Words{41});
}

TEST_F(Kernel, ALaunchKeepsTheArgumentsThatItWasGiven) {
  uint32_t *data = make_usm(counting(4)), factor = 10;
  ur_kernel_handle_t kernel = make_scale(data, 3);
  const ur_bool_t yes = true;
  OK(urKernelSetExecInfo(kernel, UR_KERNEL_EXEC_INFO_USM_INDIRECT_ACCESS, 1, nullptr, &yes));
  OK(launch(kernel, 4));
  OK(urKernelSetArgValue(kernel, 1, sizeof factor, nullptr, &factor));
  const size_t offset = 2, items = 2;
  OK(urEnqueueKernelLaunch(queue, kernel, 1, &offset, &items, nullptr, 0, nullptr, 0, nullptr,
                           nullptr));
  CHECK(read(data, 4) == Words{0, 3, 60, 90});
}

TEST_F(Kernel, GroupsShareLocalMemory) {
  ur_kernel_handle_t kernel = make_kernel(build("arithmetic"), "reverse");
  ur_mem_handle_t data = make_buffer(counting(6));
  OK(urKernelSetArgMemObj(kernel, 0, nullptr, data));
  OK(urKernelSetArgLocal(kernel, 1, 12, nullptr));
  CHECK(query<size_t>(urKernelGetGroupInfo, kernel, device, UR_KERNEL_GROUP_INFO_LOCAL_MEM_SIZE) >=
        12);
  OK(launch(kernel, 6, 3));
  CHECK(read(data) == Words{2, 1, 0, 5, 4, 3});
  OK(urKernelSetArgLocal(kernel, 1, size_t(1) << 40, nullptr));
  FAILS(OUT_OF_RESOURCES, launch(kernel, 6, 3));
}

TEST_F(Kernel, BadArgumentsAndRangesAreRefused) {
  ur_kernel_handle_t kernel = make_kernel(build("arithmetic"), "shift");
  const uint32_t amount = 1;
  FAILS(INVALID_KERNEL_ARGUMENT_INDEX, urKernelSetArgValue(kernel, 2, 4, nullptr, &amount));
  FAILS(INVALID_KERNEL_ARGUMENT_SIZE, urKernelSetArgValue(kernel, 1, 0, nullptr, &amount));
  OK(urKernelSetArgValue(kernel, 1, 4, nullptr, &amount));
  FAILS(INVALID_KERNEL_ARGS, launch(kernel, 8, 4));
  OK(urKernelSetArgPointer(kernel, 0, nullptr, make_usm(Words(8))));
  FAILS(INVALID_WORK_GROUP_SIZE, launch(kernel, 8, 2));
  OK(launch(kernel, 6, 4)); // The last group may be smaller.
  const size_t sizes[4] = {4, 1, 1, 1};
  for (uint32_t dimensions : {0, 4})
    FAILS(INVALID_WORK_DIMENSION, urEnqueueKernelLaunch(queue, kernel, dimensions, nullptr, sizes,
                                                        nullptr, 0, nullptr, 0, nullptr, nullptr));
}

TEST_F(Kernel, TheSuggestedLocalSizeDividesTheRange) {
  const size_t offset[2] = {}, global[2] = {210, 7};
  size_t local[3] = {0, 0, 99};
  OK(urKernelGetSuggestedLocalWorkSize(make_kernel(build("arithmetic"), "scale"), queue, 2, offset,
                                       global, local));
  CHECK(local[0] && global[0] % local[0] == 0 && local[1] && global[1] % local[1] == 0 &&
        local[2] == 99);
}

TEST_F(Kernel, ACooperativeLaunchTakesNoMoreGroupsThanSuggested) {
  uint32_t *data = make_usm(Words(1 << 15, 1)), groups = 0;
  ur_kernel_handle_t kernel = make_scale(data, 7);
  const size_t local = 4;
  OK(urKernelSuggestMaxCooperativeGroupCount(kernel, device, 1, &local, 0, &groups));
  ur_kernel_launch_property_t cooperative{UR_KERNEL_LAUNCH_PROPERTY_ID_COOPERATIVE, {}};
  cooperative.value.cooperative = 1;
  const size_t most = groups * local, too_many = most + local;
  OK(urEnqueueKernelLaunch(queue, kernel, 1, nullptr, &most, &local, 1, &cooperative, 0, nullptr,
                           nullptr));
  FAILS(OUT_OF_RESOURCES, urEnqueueKernelLaunch(queue, kernel, 1, nullptr, &too_many, &local, 1,
                                                &cooperative, 0, nullptr, nullptr));
  Words words = read(data, too_many);
  CHECK(words[most - 1] == 7 && words[most] == 1);
}

TEST_F(Kernel, ItsOwnSpecialisationConstantsAddUpAndLeaveTheProgramAlone) {
  ur_program_handle_t program = build("setting");
  ur_kernel_handle_t kernel = make_kernel(program, "sum");
  uint32_t *result = make_usm({0}), value = 100;
  OK(urKernelSetArgPointer(kernel, 0, nullptr, result));
  ur_specialization_constant_info_t first{1, 4, &value}, second{2, 4, &value},
      unknown{3, 4, &value};
  OK(urKernelSetSpecializationConstants(kernel, 1, &first));
  FAILS(INVALID_SPEC_ID, urKernelSetSpecializationConstants(kernel, 1, &unknown));
  OK(urKernelSetSpecializationConstants(kernel, 1, &second));
  OK(launch(kernel, 1));
  CHECK(read(result, 1)[0] == 200 && result_of(program, "sum") == 30);
  ur_native_handle_t native;
  OK(urKernelGetNativeHandle(kernel, &native));
  FAILS(INVALID_OPERATION, urKernelSetSpecializationConstants(kernel, 1, &first));
  ur_specialization_constant_info_t beside_variables{7, 4, &value};
  FAILS(INVALID_OPERATION, urKernelSetSpecializationConstants(
                               make_kernel(build("state"), "constant"), 1, &beside_variables));
}

} // namespace test
