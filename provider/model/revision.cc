#include "provider/model/revision.h"

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/digest.h"

namespace provider {
namespace {

// Whatever changes which fields are hashed, or how, must change this too.
constexpr char kRevisionVersion[] = "v1:";

}  // namespace

Revision Revision::Of(absl::string_view fields) {
  return Parse(kRevisionVersion + absl::BytesToHexString(base::Sha256(fields).substr(0, 8)));
}

Revision Revision::Parse(absl::string_view text) {
  uint64_t hash = 0;
  const bool valid = absl::ConsumePrefix(&text, kRevisionVersion) && text.size() == 16 &&
                     absl::SimpleHexAtoi(text, &hash);
  return valid ? Revision(hash) : Revision();
}

std::string Revision::Format() const {
  return hash_ > kSuperseded ? absl::StrCat(kRevisionVersion, absl::Hex(hash_, absl::kZeroPad16))
                             : "";
}

}  // namespace provider
