#include "ocisdk/values/tags.h"

#include "absl/strings/str_cat.h"

namespace ocisdk {

Tags ReadTags(const base::Json& resource) {
  Tags tags = resource["freeformTags"].StringMap();
  for (const auto& [space, members] : resource["definedTags"].Members()) {
    for (const auto& [key, value] : members.Members()) {
      tags[absl::StrCat(space, ".", key)] = value.is_string() ? value.String() : value.Serialize();
    }
  }
  return tags;
}

}  // namespace ocisdk
