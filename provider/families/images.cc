#include "provider/families/images.h"

#include <re2/re2.h>

#include <optional>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/status.h"

namespace provider {
namespace {

// Only its name tells what an image is for, as in
// Oracle-Linux-8.10-aarch64-2024.09.30-0-OKE-1.31.1-748.
struct ImageName {
  int release = 0;
  ImageKind kind;
  std::string date;
  // Empty for a platform image.
  std::string kubernetes;
  int build = 0;
};

std::optional<ImageName> ParseImageName(const std::string& text) {
  static const RE2 kForm(
      R"(Oracle-Linux-(\d+)\.\d+-(aarch64-)?(Gen2-GPU-)?([\d.]+-\d+)(-OKE-.*)?)");
  static const RE2 kSuffix(R"(-OKE-([\d.]+)-(\d+))");
  ImageName name;
  std::string arm;
  std::string gpu;
  std::string suffix;
  if (!RE2::FullMatch(text, kForm, &name.release, &arm, &gpu, &name.date, &suffix) ||
      (!suffix.empty() && !RE2::FullMatch(suffix, kSuffix, &name.kubernetes, &name.build))) {
    return std::nullopt;
  }
  name.kind = {!arm.empty(), !gpu.empty()};
  return name;
}

}  // namespace

absl::StatusOr<ocisdk::NodeImage> MatchingImage(const ocisdk::NodePool& base, ImageKind kind,
                                                const std::vector<ocisdk::NodeImage>& offered) {
  const std::string wanted =
      absl::StrCat(kind.arm ? "Arm" : "x86", kind.gpu ? " GPU" : "", " image");
  const std::optional<ImageName> own = ParseImageName(base.image_name);
  if (!own) {
    return absl::NotFoundError(
        absl::StrCat("the base's image is not one of OKE's Oracle Linux images, so no ", wanted,
                     " is known to match it"));
  }
  const absl::string_view version = absl::StripPrefix(base.kubernetes_version, "v");
  const ocisdk::NodeImage* best = nullptr;
  std::tuple<bool, std::string, int> best_rank;
  for (const ocisdk::NodeImage& image : offered) {
    const std::optional<ImageName> name = ParseImageName(image.name);
    if (!name || name->kind != kind || name->release != own->release || name->kubernetes != version)
      continue;
    const std::tuple rank(name->date == own->date, name->date, name->build);
    if (best != nullptr && rank <= best_rank) continue;
    best = &image;
    best_rank = rank;
  }
  if (best != nullptr) return *best;
  return absl::NotFoundError(absl::StrCat("OKE offers no ", wanted, " of Oracle Linux ",
                                          own->release, " for Kubernetes ",
                                          base::Printable(version)));
}

}  // namespace provider
