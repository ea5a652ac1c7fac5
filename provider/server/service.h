// The CloudProvider service: each RPC as a call on the fleet. Thread-safe.
#pragma once

#include "provider/fleet/fleet.h"
#include "provider/fleet/mover.h"
#include "provider/fleet/offering_book.h"
#include "provider/fleet/stand_in_keeper.h"
#include "provider/server/method.h"

namespace provider {

// Those that change what the autoscaler is told. Each is null unless the settings ask for it.
struct Advisers {
  OfferingBook* offerings = nullptr;
  // It needs the offers.
  Mover* mover = nullptr;
  StandInKeeper* stand_ins = nullptr;
};

// `fleet`, `policy` and the advisers must outlive the result.
Methods MakeService(Fleet& fleet, const Advisers& advisers, const Config& config,
                    NodeObserver observer);

}  // namespace provider
