#include "provider/families/listed_pools.h"

#include <gmock/gmock.h>

namespace provider {
namespace {

class Listed : public testing::Test {
 protected:
  void List(std::vector<PoolSummary> pools, const std::set<PoolId>& ours,
            absl::Duration complete_until = absl::ZeroDuration()) {
    listed_.OnListing(here_, std::move(pools), ours, start_ + complete_until);
  }
  bool RefuseAt(int second) {
    return listed_.OnRefusal(pool_.id, start_ + absl::Seconds(second), absl::Seconds(20));
  }
  bool Has() const { return listed_.Find(pool_.id).has_value(); }
  bool IsMissing() const { return listed_.IsMissing(here_, pool_.id); }

  const absl::Time start_ = absl::FromUnixSeconds(1000);
  const ListScope here_{PoolKind::kNodePool, ocisdk::CompartmentId("c")};
  const PoolSummary pool_{.id = PoolId("p"), .compartment = here_.second};
  ListedPools listed_;
};

TEST_F(Listed, ForgetsAPoolThatIsNotOursWithTheNextListing) {
  List({pool_}, {});
  EXPECT_TRUE(Has());
  List({}, {});
  EXPECT_TRUE(IsMissing());
}

TEST_F(Listed, CarriesAPoolOfOursOverAsItWasLastRead) {
  List({pool_}, {pool_.id});
  EXPECT_FALSE(listed_.OnRead(here_, pool_)) << "the listing shows it";
  List({}, {pool_.id});
  PoolSummary grown = pool_;
  grown.size = 3;
  EXPECT_TRUE(listed_.OnRead(here_, grown));
  List({}, {pool_.id});
  EXPECT_EQ(listed_.Find(pool_.id), grown);
}

TEST_F(Listed, DropsAPoolOfOursOnceReadsHaveBeenRefusedForTheReadLag) {
  List({pool_}, {pool_.id});
  for (const int second : {0, 1, 19}) {
    List({}, {pool_.id});
    EXPECT_FALSE(RefuseAt(second));
    EXPECT_TRUE(Has());
  }
  EXPECT_TRUE(RefuseAt(20));
  EXPECT_TRUE(IsMissing());

  listed_.CarryOver(here_, pool_.id);
  EXPECT_TRUE(listed_.OnRead(here_, pool_));
  EXPECT_TRUE(Has());
}

TEST_F(Listed, ForgetsRefusalsWhenAReadOrAListingShowsThePool) {
  List({pool_}, {pool_.id});
  List({}, {pool_.id});
  EXPECT_FALSE(RefuseAt(0));
  listed_.OnRead(here_, pool_);
  List({}, {pool_.id});
  EXPECT_FALSE(RefuseAt(30));
  List({pool_}, {pool_.id});
  EXPECT_FALSE(RefuseAt(60));
  List({}, {pool_.id});
  EXPECT_FALSE(RefuseAt(90));
  EXPECT_TRUE(Has());
}

TEST_F(Listed, DropsAPoolThatHasMovedToAnotherCompartment) {
  List({pool_}, {pool_.id});
  List({}, {pool_.id});
  const ListScope there{PoolKind::kNodePool, ocisdk::CompartmentId("d")};
  EXPECT_TRUE(listed_.OnRead(there, pool_));
  EXPECT_TRUE(IsMissing());
}

TEST_F(Listed, DoesNotMissAPoolThatAnotherCompartmentShows) {
  List({}, {pool_.id});
  listed_.OnListing({PoolKind::kNodePool, ocisdk::CompartmentId("d")}, {pool_}, {pool_.id}, start_);
  EXPECT_FALSE(IsMissing());
}

TEST_F(Listed, NeverMissesANewPoolOfOursThatListingsLagBehind) {
  listed_.Expect(pool_, start_);
  List({}, {pool_.id}, absl::Seconds(-1));
  EXPECT_TRUE(listed_.expected().contains(pool_.id));
  EXPECT_FALSE(IsMissing());
  List({}, {pool_.id}, absl::Seconds(1));
  EXPECT_TRUE(listed_.expected().empty());
  EXPECT_TRUE(Has());
}

TEST_F(Listed, TakesNoEvidenceFromAListingThatFailedOrIsYetToCome) {
  listed_.Watch(here_);
  EXPECT_FALSE(IsMissing());
  List({pool_}, {});
  listed_.OnFailure(here_, absl::UnavailableError("down"));
  EXPECT_FALSE(Has());
  EXPECT_FALSE(listed_.IsMissing(here_, PoolId("other")));
  EXPECT_THAT(listed_.listings().at(here_), testing::ElementsAre(pool_));
}

TEST_F(Listed, KeepsABrokenPoolFromItsMember) {
  List({pool_}, {});
  listed_.Expect(pool_, start_);
  listed_.OnBroken(pool_.id);
  EXPECT_TRUE(listed_.listings().at(here_).at(0).broken);
  EXPECT_TRUE(listed_.expected().empty());
}

TEST_F(Listed, CarriesNothingOverInAScopeThatIsNoLongerWatched) {
  List({pool_}, {pool_.id});
  List({}, {pool_.id});
  listed_.ForgetAllBut({});
  EXPECT_FALSE(listed_.OnRead(here_, pool_));
  EXPECT_TRUE(listed_.listings().empty());
  EXPECT_TRUE(listed_.outcomes().empty());
}

}  // namespace
}  // namespace provider
