#include <npupipe/report.hpp>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <boost/locale/encoding_utf.hpp>

namespace npupipe {
namespace {

namespace json = boost::json;

/// Messages quote paths, which need not be UTF-8. JSON must be.
std::string as_utf8(const std::string& text) { return boost::locale::conv::utf_to_utf<char>(text); }

json::array sentences(const std::vector<std::string>& texts) {
    json::array array;
    for (const std::string& text : texts) array.emplace_back(as_utf8(text));
    return array;
}

json::object counts(const Reasons& reasons) {
    json::object object;
    for (const auto& [reason, count] : reasons) object[reason] = count;
    return object;
}

}  // namespace

std::string Report::to_json() const {
    json::object accounts;
    for (const ComponentReport& component : components) {
        accounts[as_utf8(component.name)] = json::object{
            {"type", as_utf8(component.type)},  {"in", component.in},
            {"created", component.created},     {"out", component.out},
            {"consumed", component.consumed},   {"dropped", counts(component.dropped)},
            {"noted", counts(component.noted)},
        };
    }
    return json::serialize(json::object{
        {"complete", complete()},
        {"tasks", tasks},
        {"lost", counts(lost)},
        {"warnings", sentences(warnings)},
        {"errors", sentences(errors)},
        {"components", accounts},
    });
}

}  // namespace npupipe
