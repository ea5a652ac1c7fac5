// Changes a Node's maps, which the provider itself only ever reads. Pure functions.
#pragma once

#include <optional>
#include <string>

#include "base/interned_map.h"

namespace provider {

// Without a value, the key is taken out.
inline void Put(base::InternedMap& map, const std::string& key,
                const std::optional<std::string>& value) {
  base::InternedMap::Plain plain = map.ToPlain();
  plain.erase(key);
  if (value) plain[key] = *value;
  map = plain;
}

}  // namespace provider
