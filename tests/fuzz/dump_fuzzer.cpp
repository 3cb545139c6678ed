// Fuzzes the parser of GE dumps, and the self time of what it finds.
#include <array>
#include <cstdlib>
#include <functional>
#include <string>

#include "answers/self_time.hpp"
#include "scopes/dump_parser.hpp"

namespace npupipe::test {
namespace {

using actors::DumpParser;

void require(bool holds) {
    if (!holds) std::abort();
}

/// Some bytes stand for the format's phrases, so that a run without a corpus gets past the header at once.
std::string expand(std::string_view input) {
    constexpr std::array phrases{"\nProfiler version: 1.0, dump start, records num: ",
                                 "\nProfiling dump end",
                                 "\nToo many records(",
                                 "), the records after ",
                                 " 7 [a] [T] Start\n",
                                 " 7 [a] [T] End\n",
                                 " Start\n",
                                 " End\n",
                                 " UNKNOWN(-1)",
                                 "] [",
                                 "1668242317038543090",
                                 "9223372036854775807"};
    std::string text;
    for (const char byte : input) {
        const std::size_t index = static_cast<unsigned char>(byte) - std::size_t{0x80};
        text += index < 4 * phrases.size() ? phrases[index % phrases.size()] : std::string_view{&byte, 1};
    }
    return text;
}

struct Checker final : DumpParser::Listener {
    actors::SelfTime self{8};
    std::size_t digest = 0;

    void mix(std::size_t value) { digest = digest * 1'000'003 + value; }

    void on_span(const actors::DumpSpan& span) override {
        require(span.start_ns >= 0 && span.start_ns <= span.end_ns);
        const std::int64_t self_ns = self.add(span.start_ns, span.end_ns).ns;
        require(self_ns >= 0 && self_ns <= span.end_ns - span.start_ns);
        for (const std::string_view text : {span.name, span.type}) mix(std::hash<std::string_view>{}(text));
        mix(span.start_ns);
        mix(span.end_ns);
    }

    void on_problem(const core::Reason& reason, std::uint64_t count, std::uint64_t line) override {
        require(count > 0 && line > 0);
        mix(std::hash<std::string_view>{}(reason.name));
        mix(count);
        mix(line);
    }
};

std::size_t parse(std::string_view text, std::size_t piece) {
    Checker checker;
    DumpParser parser{checker};
    for (std::size_t at = 0; at < text.size(); at += piece) parser.feed(text.substr(at, piece));
    parser.finish();
    return checker.digest;
}

}  // namespace
}  // namespace npupipe::test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* input, std::size_t size) {
    using namespace npupipe::test;
    const std::string text = expand({reinterpret_cast<const char*>(input), size});
    require(parse(text, text.size()) == parse(text, 1 + size % 61));
    return 0;
}
