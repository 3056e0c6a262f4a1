#include "fixture.hpp"

namespace test {

// After a full run, every function must have met bad arguments, and good ones if it is supported.
struct NoFunctionIsMissed : testing::Environment {
  void TearDown() override {
    const testing::UnitTest &run = *testing::UnitTest::GetInstance();
    if (run.test_to_run_count() != run.total_test_count())
      return;
    for (const Tally *tally : tallies()) {
      EXPECT_TRUE(tally->failed) << tally->name << " was never given bad arguments";
      EXPECT_TRUE(tally->succeeded || is_unsupported(tally->name))
          << tally->name << " never succeeded";
    }
  }
};

} // namespace test

int main(int argc, char **argv) {
  testing::InitGoogleTest(&argc, argv);
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  test::open_door();
  testing::AddGlobalTestEnvironment(new test::NoFunctionIsMissed);
  return RUN_ALL_TESTS();
}
