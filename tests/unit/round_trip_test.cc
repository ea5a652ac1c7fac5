// Seeded properties: what is written reads back the same.
#include <random>

#include "absl/strings/str_join.h"
#include "base/json.h"
#include "base/json_text.h"
#include "provider/config/settings.h"
#include "provider/gpu/inventory.h"
#include "provider/server/wire.h"
#include "tests/support/status.h"

namespace provider {
namespace {

using testing_support::Must;

class RoundTrip : public testing::Test {
 protected:
  static constexpr int kCases = 3000;

  // From 0 to 2^bits - 1, with every magnitude equally likely.
  int64_t Number(int bits) { return static_cast<int64_t>(random_() >> (63 - random_() % bits)); }

  std::string Letters(absl::string_view alphabet, size_t longest) {
    std::string text(random_() % (longest + 1), ' ');
    for (char& c : text) c = alphabet[random_() % alphabet.size()];
    return text;
  }

  std::string Name() { return "a" + Letters("abZ09-_.", 20) + "z"; }
  std::string Hostile() { return Letters({"a\"\\/\n\r\t,:{}[]\x01\x7f\0", 17}, 30); }

 private:
  std::mt19937_64 random_{1};  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
};

TEST_F(RoundTrip, Quantities) {
  for (int i = 0; i < kCases; ++i) {
    for (const Quantity amount : {Quantity::Milli(Number(40)), Quantity::Units(Number(50)),
                                  Quantity::Kibi(Number(40)), Quantity::Mebi(Number(30))}) {
      for (const char* resource : {"cpu", "memory"}) {
        ASSERT_EQ(Must(Quantity::Parse(amount.Format(resource))).milli(), amount.milli());
      }
    }
  }
}

TEST_F(RoundTrip, DurationsReachBothGenerationsOfTheWire) {
  for (int i = 0; i < kCases; ++i) {
    const int64_t nanos = 1 + Number(54);
    const std::string text = absl::FormatDuration(absl::Nanoseconds(nanos));
    ASSERT_EQ(Must(ParseInterval(text)), absl::Nanoseconds(nanos));
    pb::NodeGroupAutoscalingOptions wire;
    ToWire(Must(ParseOptions({{"scaleDownUnneededTime", text}})), {}, wire);
    ASSERT_EQ(wire.scaledownunneededtime().duration(), nanos);
    ASSERT_EQ(wire.scaledownunneededduration().seconds(), nanos / 1'000'000'000);
    ASSERT_EQ(wire.scaledownunneededduration().nanos(), nanos % 1'000'000'000);
  }
}

TEST_F(RoundTrip, Taints) {
  const std::vector<std::string> effects = {"NoSchedule", "PreferNoSchedule", "NoExecute"};
  for (int i = 0; i < kCases; ++i) {
    Taints taints;
    for (int64_t left = Number(3); left > 0; --left) {
      taints[{(Number(1) == 0 ? "example.com/" : "") + Name(), effects[Number(8) % 3]}] =
          Number(1) == 0 ? "" : Name();
    }
    const std::string text = absl::StrJoin(
        taints, ",", [](std::string* out, const auto& taint) { *out += FormatTaint(taint); });
    ASSERT_EQ(Must(ParseTaints(text)), taints) << text;
  }
}

TEST_F(RoundTrip, HamiInventories) {
  for (int i = 0; i < kCases; ++i) {
    const auto count = [&](int bits) { return static_cast<int>(Number(bits)); };
    const InventoryCard card{Hostile(), 0, count(10), count(20), count(8), Hostile(), Hostile()};
    std::vector<InventoryCard> cards(count(3), card);
    for (int index = 0; index < std::ssize(cards); ++index) {
      cards[index].index = index;
      cards[index].id += std::to_string(index);
    }
    ASSERT_EQ(Must(ParseInventory(EncodeInventory(card, static_cast<int>(cards.size())))), cards);
  }
}

TEST_F(RoundTrip, AnyTextStaysOneJsonValue) {
  for (int i = 0; i < kCases; ++i) {
    const std::map<std::string, std::string> members = {{Hostile(), Hostile()},
                                                        {Hostile(), Hostile()}};
    ASSERT_EQ(Must(base::Json::Parse(base::JsonText(members).str())).StringMap(), members);
  }
}

TEST(JsonText, IsUtf8WhateverBytesItIsGiven) {
  EXPECT_EQ(base::JsonText("café 训练 😀").str(), "\"café 训练 😀\"");
  EXPECT_EQ(base::JsonText("caf\xE9 é\xFF").str(), "\"caf\uFFFD é\uFFFD\"");
  // RFC 3629 rules out overlong forms, surrogates, and what lies beyond U+10FFFF.
  EXPECT_EQ(base::JsonText("\xE0\x80\xAF").str(), "\"\uFFFD\uFFFD\uFFFD\"");
  EXPECT_EQ(base::JsonText("\xED\xA0\x80").str(), "\"\uFFFD\uFFFD\uFFFD\"");
  EXPECT_EQ(base::JsonText("\xF4\x90\x80\x80").str(), "\"\uFFFD\uFFFD\uFFFD\uFFFD\"");
}

}  // namespace
}  // namespace provider
