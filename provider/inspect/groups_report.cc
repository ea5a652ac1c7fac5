#include "provider/inspect/groups_report.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "provider/inspect/check.h"
#include "provider/inspect/render.h"

namespace provider {

Report GroupsReport(const Survey& survey) {
  using ocisdk::JsonText;
  std::vector<Row> rows = {
      {"NAME", "KIND", "SHAPE", "MIN", "MAX", "SIZE", "GPUS", "PRICE/H", "PROBLEMS"}};
  std::vector<JsonText> entries;
  for (const PoolStatus& pool : survey.fleet.pools) {
    const std::string id = ocisdk::Printable(pool.spec.id.str());
    const char* kind = NameOf(*KindOf(pool.spec.id));
    const GpuHardware gpus = pool.description.ok()
                                 ? survey.policy->catalog.GpusOf(pool.description->shape)
                                 : GpuHardware();
    const std::optional<double> price = pool.hourly_price();
    const std::vector<std::string> problems = ProblemsOf(pool);
    rows.push_back({pool.view ? pool.view->name : id, kind,
                    pool.description.ok() ? pool.shape() : "-", absl::StrCat(pool.spec.min),
                    absl::StrCat(pool.spec.max), pool.view ? absl::StrCat(pool.view->target) : "-",
                    gpus.cards > 0 ? absl::StrCat(gpus.cards, " ", gpus.type) : "-",
                    price ? absl::StrFormat("%.3f", *price) : "-", absl::StrJoin(problems, " | ")});
    entries.push_back(
        JsonText::Object({{"id", id},
                          {"name", pool.view ? pool.view->name : JsonText()},
                          {"kind", kind},
                          {"shape", pool.description.ok() ? pool.shape() : JsonText()},
                          {"min", pool.spec.min},
                          {"max", pool.spec.max},
                          {"size", pool.view ? pool.view->target : JsonText()},
                          {"gpus", gpus.cards},
                          {"gpuType", gpus.type.empty() ? JsonText() : gpus.type},
                          {"hourlyPrice", price},
                          {"problems", problems}}));
  }
  // Without these, a short list would pass for a whole one.
  std::vector<std::string> warnings = survey.fleet.warnings;
  bool failed = false;
  for (const DiscoverySpec& spec : survey.policy->settings.discovery) {
    const std::optional<absl::Status>& listing =
        survey.fleet.listings.at({spec.kind, spec.compartment});
    if (listing && listing->ok()) continue;
    warnings.push_back(absl::StrCat("discovery failed: ",
                                    listing ? listing->message() : "OCI did not answer in time"));
    failed = true;
  }
  std::string text = Table(rows);
  for (const std::string& warning : warnings)
    absl::StrAppend(&text, "warning: ", ocisdk::Printable(warning, 2000), "\n");
  return {text, JsonText::Object({{"groups", entries}, {"warnings", warnings}}), failed};
}

}  // namespace provider
