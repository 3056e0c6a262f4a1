// Makes up the arguments of one call, from their types and their declarations.
//
// Handles, sizes, flags and names may be anything. What no library can check is kept true: a
// pointer is null or valid, and an array or block is as long as its count says.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <tuple>
#include <utility>

#include "world.hpp"

// The fuzzer's input. Once it is used up every choice is 0, which is the most ordinary one.
struct Choices {
  std::span<const uint8_t> rest;

  size_t below(size_t bound);
  bool rarely() { return below(16) == 15; }
  template <class T> T of(std::initializer_list<T> all) { return all.begin()[below(all.size())]; }
};

template <class T>
concept Handle = std::is_class_v<std::remove_pointer_t<T>> &&
                 !requires { sizeof(std::remove_pointer_t<T>); };

using Words = std::initializer_list<std::string_view>;
bool has_any(std::string_view text, Words words);

class Call {
public:
  Call(World &world, Choices &choices, std::string_view function, std::string_view parameters);

  template <class Result, class... Parameters> void run(Result (*target)(Parameters...)) {
    std::tuple<Parameters...> arguments{(next_parameter(), make<Parameters>())...};
    before();
    if constexpr (std::is_void_v<Result>) {
      std::apply(target, arguments);
    } else if constexpr (std::is_pointer_v<Result>) {
      const Result made = world.add(std::apply(target, arguments));
      if constexpr (std::is_same_v<Result, cl_event>)
        world.user_events.push_back(made);
      if (error_code)
        after(*error_code);
    } else {
      after(std::apply(target, arguments));
    }
  }

private:
  // The length of every array, and so the largest count.
  static constexpr size_t ITEMS = 4;

  World &world;
  Choices &choices;
  std::string_view function, parameter, later_parameters;
  // Sizes may be far larger than any memory.
  bool is_wild;
  bool may_wait, has_false_handle = false;
  size_t last_count = 1;
  cl_int *error_code = nullptr;
  std::vector<std::shared_ptr<void>> storage;
  std::vector<std::function<void()>> collectors;

  void next_parameter();
  void before();
  void after(int result);
  bool is(Words words) const { return has_any(parameter, words); }

  void *handle(std::type_index type);
  void *any_handle();
  void *native_handle();
  void *pointer();
  const char *text();
  uint64_t size();
  uint64_t flags();
  uint32_t name();
  uint32_t count();
  uint64_t number(size_t bytes);
  void fill_properties(uint64_t *list);

  template <class T> T *zeroed(size_t length) {
    return static_cast<T *>(storage.emplace_back(new T[length](), std::default_delete<T[]>()).get());
  }

  template <class T> T make() {
    using Target = std::remove_const_t<std::remove_pointer_t<T>>;
    if constexpr (Handle<T>)
      return static_cast<T>(handle(typeid(T)));
    else if constexpr (std::is_enum_v<T>)
      return static_cast<T>(name());
    else if constexpr (std::is_integral_v<T>)
      return static_cast<T>(number(sizeof(T)));
    else if constexpr (std::is_same_v<T, const char *>)
      return text();
    else if constexpr (std::is_same_v<T, const uint8_t *>)
      return choices.rarely() ? nullptr : world.binary.data();
    else if constexpr (!std::is_pointer_v<T>)
      return structure<T>();
    else if constexpr (std::is_void_v<Target>)
      return pointer();
    else if constexpr (std::is_function_v<Target>)
      return choices.rarely() ? nullptr : callback(T{});
    else
      return array<Target>();
  }

  template <class Result, class... Parameters> static auto callback(Result (*)(Parameters...)) {
    return +[](Parameters...) { return Result(); };
  }

  // Whatever handles and addresses the call leaves in it join the world.
  template <class T> T *array() {
    const bool is_list = is({"ait_list", "WaitList", "Alternatives", "event_list", "header"});
    if (choices.rarely() || (is_list && last_count == 0))
      return nullptr;
    T *items = zeroed<T>(ITEMS + 1);
    const bool had_false_handle = has_false_handle;
    if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
      if (is({"properties"}))
        return fill_properties(reinterpret_cast<uint64_t *>(items)), items;
      if (is({"lengths", "Lengths"}) && has_any(function, {"Source"}))
        return nullptr;
    }
    if constexpr (std::is_same_v<T, cl_int>)
      return is({"errcode_ret"}) ? error_code = items : items;
    for (size_t index = 0; index < ITEMS; ++index) {
      const bool is_repeat = index > 0 && !std::is_integral_v<T> && (index > 1 || !is({"const"}));
      const T before = items[index] = is_repeat ? items[index - 1] : make<T>();
      if constexpr (Handle<T> || std::is_same_v<T, void *>)
        collectors.push_back([this, before, item = items + index] {
          if (*item != before)
            world.add(*item);
        });
    }
    has_false_handle = had_false_handle;
    return items;
  }

  template <class T> void set(T &field, std::string_view declaration) {
    const std::string_view outer = std::exchange(parameter, declaration);
    field = make<T>();
    parameter = outer;
  }

  template <class T> T structure();
};

// A member that is not named here stays zero.
template <class T> T Call::structure() {
  T made{};
  if constexpr (std::is_same_v<T, ur_image_desc_t>)
    made.stype = UR_STRUCTURE_TYPE_IMAGE_DESC;
#define MEMBER(member, declaration)                                                                \
  if constexpr (requires { made.member; })                                                         \
  set(made.member, declaration)
#include "members.inc"
#undef MEMBER
  return made;
}
