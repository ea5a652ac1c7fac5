// Gives each target its seeds, so that they are run, and under the sanitizers, without libFuzzer.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "tests/fuzz/targets.h"

namespace {

TEST(FuzzSeeds, EachTargetHasSomeAndSurvivesThem) {
  for (const auto& [name, target] : FuzzTargets()) {
    int seeds = 0;
    for (const auto& seed :
         std::filesystem::directory_iterator(SOURCE_DIR "/tests/fuzz/seeds/" + name)) {
      std::ostringstream input;
      input << std::ifstream(seed.path(), std::ios::binary).rdbuf();
      target(input.str());
      ++seeds;
    }
    EXPECT_GT(seeds, 0) << name;
  }
}

}  // namespace
