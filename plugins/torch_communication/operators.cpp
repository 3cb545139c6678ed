#include "torch_communication/operators.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include "support/saturated_sum.hpp"

namespace npupipe::torch_communication {
namespace {

using cells::text_of;

constexpr std::array<std::string_view, 5> links{"RDMA", "HCCS", "PCIE", "SDMA", "SIO"};

double ratio_to_sum(std::int64_t ns, std::int64_t other_ns) {
    const double sum = static_cast<double>(ns) + static_cast<double>(other_ns);
    return sum == 0 ? 0 : std::round(static_cast<double>(ns) / sum * 1e4) / 1e4;
}

/// The key is the size in MB as Python prints it, since clients join the files of ranks by that text.
std::string size_key(std::int64_t bytes) {
    std::array<char, output::max_real> digits{};
    const auto format = bytes > 0 && bytes < 100 ? std::chars_format::scientific : std::chars_format::fixed;
    std::string key{digits.data(),
                    std::to_chars(digits.data(), digits.data() + digits.size(), millions(bytes), format).ptr};
    if (bytes % 1'000'000 == 0) key += ".0";
    return '"' + key + "\":";
}

/// A total has no start, and neither bandwidths nor their shares.
void write_figures(output::JsonWriter& json, std::string_view key, const Figures& figures,
                   std::optional<std::int64_t> start_ns) {
    constexpr std::array time_keys{R"j("Elapse Time(ms)":)j", R"j("Transit Time(ms)":)j", R"j("Wait Time(ms)":)j",
                                   R"j("Synchronization Time(ms)":)j", R"j("Idle Time(ms)":)j"};
    json.open(key, '{');
    json.open(R"("Communication Time Info":)", '{');
    if (start_ns) {
        json.custom(R"j("Start Timestamp(us)":)j", output::max_integer,
                    [&](char* out) { return output::write_thousandths(out, *start_ns); });
    }
    for (std::size_t i = 0; i < time_keys.size(); ++i) write_millions(json, time_keys[i], figures.times[i]);
    json.real(R"("Wait Time Ratio":)", ratio_to_sum(figures.times[2], figures.times[1]));
    json.real(R"("Synchronization Time Ratio":)", ratio_to_sum(figures.times[3], figures.times[1]));
    json.close('}');

    json.open(R"("Communication Bandwidth Info":)", '{');
    for (std::size_t i = 0; i < links.size(); ++i) {
        const Figures::Link& link = figures.links[i];
        json.open('"' + std::string{links[i]} + "\":", '{');
        write_millions(json, R"j("Transit Size(MB)":)j", link.bytes);
        write_millions(json, R"j("Transit Time(ms)":)j", link.ns);
        if (start_ns) {
            json.real(R"j("Bandwidth(GB/s)":)j", link.gb_per_s);
            json.real(R"("Large Packet Ratio":)", link.large_share);
        }
        json.open(R"("Size Distribution":)", '{');
        for (const auto& [bytes, packets] : link.sizes) {
            json.open(size_key(bytes), '[');
            json.integer("", packets.count);
            write_millions(json, "", packets.ns);
            json.close(']');
        }
        json.close('}');
        json.close('}');
    }
    json.close('}');
    json.close('}');
}

std::string full_name(const npupipe_cell& name, const npupipe_cell& group) {
    return std::string{text_of(name)}.append("@").append(text_of(group));
}

}  // namespace

void Figures::operator+=(const Figures& more) {
    for (std::size_t i = 0; i < times.size(); ++i) times[i] = saturated_sum(times[i], more.times[i]);
    for (std::size_t i = 0; i < links.size(); ++i) {
        links[i].bytes = saturated_sum(links[i].bytes, more.links[i].bytes);
        links[i].ns = saturated_sum(links[i].ns, more.links[i].ns);
        for (const auto& [bytes, packets] : more.links[i].sizes) {
            Packets& sum = links[i].sizes[bytes];
            sum = {sum.count + packets.count, saturated_sum(sum.ns, packets.ns)};
        }
    }
}

void Operators::add_bandwidth(Table table) {
    const auto add = [this](const auto& row) {
        const auto& [device, name, group, kind, bytes, ns, speed, large, size, count, packets_ns] = row;
        const std::size_t place = std::find(links.begin(), links.end(), text_of(kind)) - links.begin();
        Figures::Link& link = waiting_[{device.value.integer, full_name(name, group)}].links.at(place);
        link.bytes = bytes.value.integer;
        link.ns = ns.value.integer;
        link.gb_per_s = speed.value.real;
        link.large_share = large.value.real;
        if (!cells::is_empty(size)) link.sizes[size.value.integer] = {count.value.integer, packets_ns.value.integer};
    };
    cells::for_each_row(table,
                        {"device_id", "name", "group_id", "link", "bytes", "transit_ns", "gb_per_s", "large_share",
                         "packet_bytes", "packets", "packets_ns"},
                        add);
}

// The file has no place for a device, and the devices of one process give a group's operators the same names.
// So, as with the vendor, each group has the operators of its first device.
void Operators::add_times(Table table) {
    const auto add = [this](const auto& row) {
        const auto& [device_cell, step, kind, group_name, name, start, time, transit, wait, synchronization, idle] =
            row;
        const std::int64_t device = device_cell.value.integer;
        const std::string key = full_name(name, group_name);
        Figures figures;
        if (auto waited = waiting_.extract({device, key})) figures = std::move(waited.mapped());
        figures.times = {time.value.integer, transit.value.integer, wait.value.integer, synchronization.value.integer,
                         idle.value.integer};

        const Section::Group fresh{device, LongText{overflow_}, {}};
        Section::Group& group =
            file_.section(step, kind).groups.try_emplace(std::string{text_of(group_name)}, fresh).first->second;
        if (device > group.device) return;
        if (device < group.device) group = fresh;
        write_figures(json_, output::key_of(key), figures, start.value.integer);
        group.members.append(json_.take());
        group.members.append(",\n");
        group.total += figures;
    };
    cells::for_each_row(table,
                        {"device_id", "step", "kind", "group_id", "name", "start_ns", "time_ns", "transit_ns",
                         "wait_ns", "synchronization_ns", "idle_ns"},
                        add);
}

void Operators::Section::write(output::File& file) const {
    if (groups.empty()) return;
    Figures total;
    for (const auto& [name, group] : groups) {
        group.members.write(file);
        total += group.total;
    }
    output::JsonWriter json;
    write_figures(json, R"("Total Op Info":)", total, std::nullopt);
    file.append(json.take());
}

}  // namespace npupipe::torch_communication
