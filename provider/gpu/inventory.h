// HAMi's list of a node's cards, which it keeps in an annotation. Pure functions.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "provider/model/kube/quantity.h"

namespace provider {

inline constexpr char kNvidiaInventory[] = "hami.io/node-nvidia-register";
inline constexpr char kBirenInventory[] = "hami.io/node-biren-register";

struct InventoryCard {
  std::string id;
  int index = 0;
  // How many pods may share it.
  int count = 0;
  int memory_mib = 0;
  // In percent.
  int cores = 0;
  std::string type;
  std::string mode;
  bool healthy = true;

  bool operator==(const InventoryCard&) const = default;
};

// `cards` copies of `card`, numbered from 0, in the JSON form of HAMi 2.8 and later.
std::string EncodeInventory(const InventoryCard& card, int cards);

// Takes the JSON form, and the older ones of seven or nine fields a card.
absl::StatusOr<std::vector<InventoryCard>> ParseInventory(const std::string& text);

// The memory and cores of the healthy cards, as the resources that HAMi's pods ask for.
Resources InventoryTotals(const std::vector<InventoryCard>& cards, int memory_factor);

// Empty unless a real node has less than the template's inventory; then what to tell the user.
std::string InventoryShortfall(const std::string& promised, const std::string& real);

}  // namespace provider
