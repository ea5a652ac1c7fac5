#include "provider/cluster/template_store.h"

#include <glog/logging.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/status.h"

namespace provider {
namespace {

// A later version takes a key of its own, so that a rollback finds this one as it was.
constexpr char kDataKey[] = "templates.v1.json";

}  // namespace

std::string TemplateStore::Context() const {
  return absl::StrCat("the ConfigMap of learnt templates, ", config_map_.in_namespace, "/",
                      config_map_.name);
}

absl::StatusOr<LearntTemplates> TemplateStore::Load() const {
  const auto data = access_.GetConfigMap(transport_, config_map_);
  if (absl::IsNotFound(data.status()) || (data.ok() && !data->contains(kDataKey)))
    return LearntTemplates();
  RETURN_IF_ERROR(base::WithContext(data.status(), Context()));
  return base::WithContext(ParseTemplates(data->at(kDataKey),
                                          [&](const absl::Status& why) {
                                            LOG_FIRST_N(WARNING, 10)
                                                << Context() << ": dropping an entry: "
                                                << base::Printable(why.message());
                                          }),
                           Context());
}

absl::Status TemplateStore::Write(const LearntTemplates& templates, bool dry_run) const {
  return base::WithContext(access_.ApplyConfigMap(transport_, config_map_, kDataKey,
                                                  FormatTemplates(templates), dry_run),
                           Context());
}

}  // namespace provider
