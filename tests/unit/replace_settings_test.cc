// The `replace` block, as users write it.
#include "provider/config/replace_settings.h"
#include <gmock/gmock.h>
#include "provider/config/autoscaler_args.h"
#include "provider/config/pool_rules.h"
#include "tests/support/status.h"

namespace provider {
namespace {

using testing::HasSubstr;
using testing_support::Must;
using testing_support::Text;

absl::StatusOr<ReplacePolicy> PolicyIn(const std::string& text) {
  const Yaml yaml = Must(Yaml::Parse("replace: " + text, "f"));
  const auto policy = ReadReplace(yaml["replace"]);
  if (!yaml.status().ok()) return yaml.status();
  return policy ? absl::StatusOr<ReplacePolicy>(*policy) : absl::NotFoundError("off");
}

TEST(ReplaceSettings, TakeTheUsualSpellings) {
  EXPECT_EQ(Must(PolicyIn("true")).budget.Of(39), 3);
  EXPECT_EQ(Must(PolicyIn("{}")).budget.Of(2), 1);
  EXPECT_THAT(Text(PolicyIn("false")), HasSubstr("off"));
  EXPECT_EQ(Must(PolicyIn("{budget: 4}")).budget.Of(2), 4);
  EXPECT_EQ(Must(PolicyIn("{budget: ' 50 %'}")).budget.Of(9), 4);
  EXPECT_EQ(Must(PolicyIn("{olderThan: 30D}")).older_than, absl::Hours(720));
  EXPECT_EQ(Must(PolicyIn("{unhealthyFor: Never}")).unhealthy_for, absl::InfiniteDuration());
}

TEST(ReplaceSettings, AMistakeIsNamed) {
  for (const auto& [text, complaint] : std::map<std::string, std::string>{
           {"maybe", "true or false"},
           {"{budget: 0}", "replace: false"},
           {"{budget: 101%}", "1% to 100%"},
           {"{budget: 0.1}", "1% to 100%"},
           {"{settleFor: 10}", "with a unit"},
           {"{timeout: never}", "with a unit"},
           {"{windows: [{days: [Mon-Fri]}]}", "one by one"},
           {"{windows: [{days: []}]}", "name a day"},
           {"{windows: [{from: '25:00'}]}", "01:30"},
           {"{windows: [{from: '01:00', to: '01:00'}]}", "are the same"},
           {"{windows: [{zone: Europe/Nowhere}]}", "tz database"},
           {"{windows: [{zone: /etc/passwd}]}", "tz database"},
           {"{cheap: true}", "cheaper"}})
    EXPECT_THAT(Text(PolicyIn(text)), HasSubstr(complaint)) << text;
  EXPECT_THAT(Text(ParseAutoscalerArgs({"--cores-total=many"})), HasSubstr("does not take"));
  EXPECT_THAT(Text(ParseAutoscalerArgs({"max-nodes-total=3"})), HasSubstr("expected a flag"));
}

TEST(ReplaceSettings, AWindowFollowsItsZonesClockAndMayPassMidnight) {
  const ReplacePolicy policy = Must(PolicyIn(
      R"({windows: [{days: "saturday, SUN", from: "22:00", to: "5:00", zone: Europe/Berlin}]})"));
  // Berlin goes from UTC+1 to UTC+2 on Sunday 29 March 2026.
  for (const auto& [day, hour, open] : {std::tuple(28, 3, false),
                                        {28, 20, false},
                                        {28, 21, true},
                                        {29, 2, true},
                                        {29, 3, false},
                                        {29, 20, true},
                                        {30, 2, true},
                                        {30, 21, false}}) {
    EXPECT_EQ(
        policy.IsOpen(absl::FromCivil(absl::CivilHour(2026, 3, day, hour), absl::UTCTimeZone())),
        open)
        << day << " " << hour;
  }
}

TEST(ReplaceSettings, APoolsEntryBeatsItsFamilysWhichBeatsTheDefaults) {
  const Yaml file =
      Must(Yaml::Parse(R"({defaults: {replace: true}, families: [{name: F, replace: {budget: 7}}],
      pools: [{name: f.kept, replace: false}], moveBack: [{pools: [f.kept, x], waitAfterShortage: 1h}]})",
                       "f"));
  const auto policy_of = [&](const char* name, const ocisdk::Tags& tags) {
    std::vector<std::string> warnings;
    const PoolSummary pool{.name = name, .tags = tags};
    return WithMoveBack(Merge(LayersFor(pool, ReadPoolRules(file, file["families"]), warnings))
                            .replace.value_or(nullptr),
                        pool, ReadMoveBack(file["moveBack"], {}));
  };
  EXPECT_EQ(policy_of("plain", {})->budget.amount, 10);
  EXPECT_EQ(policy_of("f.one", {{kMemberTag, "f.one"}})->budget.amount, 7);
  const auto moves_back = policy_of("f.kept", {{kMemberTag, "f.kept"}});
  EXPECT_TRUE(moves_back->only_moves_back && !moves_back->outdated);
  EXPECT_EQ(moves_back->settle_for, absl::Hours(1));
}

}  // namespace
}  // namespace provider
