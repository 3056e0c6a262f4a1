#include <gtest/gtest.h>
#include <set>
#include <thread>
#include <ursa/enforce.hpp>

namespace {

template <class Code> std::string message_for(Code code) {
  try {
    URSA_ENFORCE(code);
  } catch (const std::exception &error) {
    return error.what();
  }
  return "no exception";
}

void expect_part(const std::string &text, const std::string &part) {
  EXPECT_NE(text.find(part), std::string::npos) << '"' << text << "\" lacks \"" << part << '"';
}

TEST(Enforce, SuccessThrowsNothingAndEvaluatesOnce) {
  int calls = 0;
  URSA_ENFORCE((++calls, UR_RESULT_SUCCESS));
  URSA_ENFORCE((++calls, int32_t{0}));
  EXPECT_EQ(calls, 2);
}

TEST(Enforce, AFailureGivesCallPlaceNameExplanationAndCause) {
  const int line = __LINE__ + 2;
  try {
    URSA_ENFORCE(urQueueFinish(nullptr));
    FAIL() << "no exception";
  } catch (const ursa::Error &error) {
    EXPECT_EQ(error.code(), UR_RESULT_ERROR_INVALID_NULL_HANDLE);
    expect_part(error.what(), "urQueueFinish(nullptr)");
    expect_part(error.what(), "enforce.cpp:" + std::to_string(line));
    expect_part(error.what(), "UR_RESULT_ERROR_INVALID_NULL_HANDLE");
    expect_part(error.what(), "a required handle is null");
    expect_part(error.what(), "the queue handle is null");
  }
}

TEST(Enforce, ACauseBelongsToOneCodeAndOneThread) {
  ur_result_t result = urQueueFinish(nullptr);
  expect_part(message_for(result), "Cause");
  EXPECT_EQ(message_for(UR_RESULT_ERROR_INVALID_SIZE).find("Cause"), std::string::npos);
  std::thread([=] { EXPECT_EQ(message_for(result).find("Cause"), std::string::npos); }).join();
}

TEST(Enforce, OpenClCodesAreNamed) {
  expect_part(message_for(int32_t{-30}), "CL_INVALID_VALUE");
  expect_part(message_for(int32_t{-11}), "CL_BUILD_PROGRAM_FAILURE");
  expect_part(message_for(int32_t{-11}), ursaClResultExplanation(-11));
}

TEST(Enforce, UnknownCodesKeepTheirNumber) {
  expect_part(message_for(static_cast<ur_result_t>(31337)), "an unknown code (31337)");
  expect_part(message_for(int32_t{-31337}), "an unknown code (-31337)");
}

TEST(Enforce, EveryCodeHasItsOwnNameAndExplanation) {
  std::vector<int> codes{0x1000, 0x1001, 0x1002, 0x1003, UR_RESULT_ERROR_UNKNOWN};
  for (int code = UR_RESULT_SUCCESS; code <= UR_RESULT_ERROR_INVALID_SPEC_ID; ++code)
    codes.push_back(code);
  std::set<std::string> texts;
  for (int code : codes)
    for (auto describe : {ursaResultName, ursaResultExplanation}) {
      const char *text = describe(static_cast<ur_result_t>(code));
      ASSERT_NE(text, nullptr) << code;
      EXPECT_TRUE(texts.insert(text).second) << text;
    }
}

} // namespace
