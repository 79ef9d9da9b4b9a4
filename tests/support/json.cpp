#include "tests/support/json.hpp"

#include <simdjson.h>

namespace portent::test {

struct Json::State {
  simdjson::dom::parser parser;
  simdjson::dom::element root;

  simdjson::dom::element at(std::string_view pointer) const { return root.at_pointer(pointer).value(); }
};

Json::Json(const std::string& text) : state_(std::make_shared<State>()) {
  state_->root = state_->parser.parse(text).value();
}

double Json::number(std::string_view pointer) const { return state_->at(pointer).get_double().value(); }

std::string Json::text(std::string_view pointer) const { return std::string(state_->at(pointer).get_string().value()); }

bool Json::is_null(std::string_view pointer) const { return state_->at(pointer).is_null(); }

std::size_t Json::size(std::string_view pointer) const { return state_->at(pointer).get_array().value().size(); }

}  // namespace portent::test
