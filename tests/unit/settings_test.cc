#include "provider/cli/flags.h"
#include "tests/support/status.h"

namespace provider {
namespace {

using testing::HasSubstr;
using testing_support::Must;
using testing_support::Text;

absl::StatusOr<CommandLine> Parse(std::vector<std::string> arguments) {
  arguments.emplace_back("--nodes=1:5:ocid1.nodepool.oc1.iad.a");
  return ParseCommandLine(arguments, {});
}

TEST(Flags, ReadPoolsOfBothKinds) {
  const Settings settings =
      Must(Parse({"--address=[::1]:9", "--nodes", "0:3:ocid1.instancepool.oc1.iad.b", "--v=4"}))
          .settings;
  ASSERT_EQ(settings.pools.size(), 2);
  EXPECT_THAT(settings.pools[0],
              testing::FieldsAre(ocisdk::PoolId("ocid1.instancepool.oc1.iad.b"), 0, 3));
  EXPECT_EQ(settings.address.port, 9);
  EXPECT_EQ(settings.verbosity, 4);
}

TEST(Flags, NameTheFlagTheValueAndTheFix) {
  const auto error = [](const char* flag) { return Text(Parse({"--insecure", flag})); };
  EXPECT_THAT(error("--nodes=1:x"), HasSubstr("--nodes: \"1:x\": expected min:max:ocid"));
  EXPECT_THAT(error("--nodes=5:1:ocid1.nodepool.oc1.iad.b"), HasSubstr("min <= max"));
  EXPECT_THAT(error("--nodes=0:1:ocid1.instance.oc1.iad.b"), HasSubstr("an instance pool's or"));
  EXPECT_THAT(error("--nodes=0:1:ocid1.nodepool.oc1.iad.a"), HasSubstr("named twice"));
  EXPECT_THAT(error("--address=8086"), HasSubstr("host:port"));
  EXPECT_THAT(error("--read-lag=5"), HasSubstr("with a unit"));
  EXPECT_THAT(error("--oci-endpoint=http://oci.example"), HasSubstr("only on loopback"));
  EXPECT_THAT(error("--oci-endpoint=http://127.0.0.1.example"), HasSubstr("only on loopback"));
  EXPECT_THAT(error("--typo"), HasSubstr("--typo"));
  EXPECT_THAT(Text(ParseCommandLine({"--insecure"}, {})), HasSubstr("no pools"));
}

TEST(Flags, AreClosedByDefault) {
  EXPECT_THAT(Text(Parse({})), HasSubstr("plaintext is served only on loopback"));
  EXPECT_THAT(Text(Parse({"--cert=a", "--key-cert=b"})), HasSubstr("needs all of"));
  EXPECT_EQ(Text(Parse({"--address=localhost:1"})), "OK");
  EXPECT_EQ(Text(Parse({"--insecure"})), "OK");
}

}  // namespace
}  // namespace provider
