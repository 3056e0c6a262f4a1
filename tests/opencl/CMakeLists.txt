# The OpenCL tests, which reach the driver through the system's ICD loader.
find_package(OpenCL REQUIRED)

add_custom_command(OUTPUT scale.spv DEPENDS scale.spvasm
                   COMMAND "${SPIRV_AS}" --target-env spv1.2
                           "${CMAKE_CURRENT_SOURCE_DIR}/scale.spvasm" -o scale.spv)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(opencl ${sources} scale.spv)
set_target_properties(opencl PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_definitions(opencl PRIVATE SCALE_SPV="${CMAKE_CURRENT_BINARY_DIR}/scale.spv")
target_link_libraries(opencl GTest::gtest_main OpenCL::OpenCL "${loader}")

add_test(NAME opencl COMMAND "${URSA_DIST}/bin/ursa" run -- $<TARGET_FILE:opencl> --gtest_brief=1
                             --gtest_filter=-Gpus.*)
add_test(NAME opencl_gpus COMMAND "${URSA_DIST}/bin/ursa" run --devices 2 -- $<TARGET_FILE:opencl>
                                  --gtest_brief=1 --gtest_filter=Gpus.*)
set_tests_properties(opencl opencl_gpus PROPERTIES
                     ENVIRONMENT "URSA_CACHE_DIR=${PROJECT_BINARY_DIR}/cache;URSA_THREADS=2")
