// What both targets need: a device, a module, and a judge of each call's result.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>
#include <ur_api.h>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

// Ends the process, which is how a fault is reported.
void require(bool holds, std::string_view fault, std::string_view detail = "");

// For the calls that set the scene.
#define OK(...) require((__VA_ARGS__) == 0, #__VA_ARGS__)

// Counts a result of either API. A failure must have left its cause, which must not be a panic.
void judge(std::string_view function, int result);
inline size_t successes, refusals;

struct Engine {
  ur_adapter_handle_t adapter;
  ur_platform_handle_t platform;
  ur_device_handle_t device;
  // No random call is given this context.
  ur_context_handle_t context;
  std::vector<uint8_t> module;
};

const Engine &engine();
