#include "torch_communication/matrix.hpp"

#include <utility>

namespace npupipe::torch_communication {

void Matrix::add(Table table) {
    const auto add_row = [this](const auto& row) {
        const auto& [step, kind, group, type, source, target, place, name, link, bytes, ns, speed] = row;
        json_.open('"' + std::to_string(source.value.integer) + '-' + std::to_string(target.value.integer) + "\":",
                   '{');
        json_.literal(R"("Transport Type":)", cells::is_empty(link) ? "null" : output::quote(cells::text_of(link)));
        write_millions(json_, R"j("Transit Size(MB)":)j", bytes.value.integer);
        write_millions(json_, R"j("Transit Time(ms)":)j", ns.value.integer);
        json_.cell(R"j("Bandwidth(GB/s)":)j", speed);
        json_.cell(R"("Op Name":)", name);
        json_.close('}');

        std::string key{cells::text_of(type)};
        key.append("-").append(cells::text_of(place)).append("@").append(cells::text_of(group));
        std::string& routes = file_.section(step, kind).routes[key];
        routes.append(routes.empty() ? "" : ",").append(json_.take());
    };
    cells::for_each_row(table,
                        {"step", "kind", "group_id", "type", "source_rank", "target_rank", "place", "name", "link",
                         "bytes", "transit_ns", "gb_per_s"},
                        add_row);
}

void Matrix::Section::write(output::File& file) const {
    const char* separator = "";
    for (const auto& [key, members] : routes) {
        file.append(std::exchange(separator, ",\n") + output::key_of(key) + '{');
        file.append(members);
        file.append("}");
    }
}

}  // namespace npupipe::torch_communication
