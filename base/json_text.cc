#include "base/json_text.h"

#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"

namespace base {

struct JsonText::Value {
  nlohmann::ordered_json json;
};

JsonText::JsonText(Value value) : value_(std::make_shared<const Value>(std::move(value))) {}
JsonText::JsonText() : JsonText(Value{nullptr}) {}
JsonText::JsonText(const std::string& text) : JsonText(Value{text}) {}
JsonText::JsonText(bool value) : JsonText(Value{value}) {}
JsonText::JsonText(int value) : JsonText(Value{value}) {}
// Stored hashes are of text in which a whole number has no decimal point.
JsonText::JsonText(double value) : JsonText(Raw(absl::StrFormat("%.12g", value))) {}

JsonText::JsonText(const std::vector<JsonText>& items) {
  nlohmann::ordered_json::array_t list;
  list.reserve(items.size());
  for (const JsonText& item : items) list.push_back(item.value_->json);
  *this = JsonText(Value{std::move(list)});
}

JsonText JsonText::Object(const Members& members) {
  nlohmann::ordered_json::object_t object;
  object.reserve(members.size());
  for (const auto& [key, member] : members) object.emplace_back(key, member.value_->json);
  return JsonText(Value{std::move(object)});
}

JsonText JsonText::SparseObject(Members members) {
  std::erase_if(members, [](const auto& member) { return member.second.value_->json.is_null(); });
  return Object(members);
}

JsonText JsonText::Raw(const std::string& text) {
  auto json = nlohmann::ordered_json::parse(text, nullptr, false);
  return json.is_discarded() ? JsonText() : JsonText(Value{std::move(json)});
}

std::string JsonText::str() const {
  return value_->json.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

}  // namespace base
