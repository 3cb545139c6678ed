// The file is cut into pieces at places that look like the border between two events. That is only a guess, but a
// piece parses as a list of objects only if the guess was right. Any other piece goes through a slower, exact scan.
#include "traces/trace_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "support/parsing.hpp"
#include "traces/event_parser.hpp"

namespace npupipe::imports {
namespace {

using TakeEvents = std::function<void(std::span<const TraceEvent>)>;
constexpr std::string_view json_blanks = " \t\r\n";
constexpr std::size_t nowhere = std::string_view::npos;

/// Follows JSON text byte by byte, and knows how deep it is. It needs no stack, so nesting has no limit.
class JsonDepth {
public:
    /// Returns whether the byte lies outside all strings.
    bool step(char letter) {
        if (is_in_string_) {
            is_in_string_ = is_escaped_ || letter != '"';
            is_escaped_ = !is_escaped_ && letter == '\\';
            return false;
        }
        is_in_string_ = letter == '"';
        if (letter == '{' || letter == '[') ++depth_;
        if (letter == '}' || letter == ']') --depth_;
        return !is_in_string_;
    }
    std::int64_t depth() const { return depth_; }

private:
    std::int64_t depth_ = 0;
    bool is_in_string_ = false;
    bool is_escaped_ = false;
};

/// Reads up to and including the bracket that opens the events. What was read beyond that stays in `rest`.
std::string read_opening(InputFile& file, std::string& rest) {
    std::string text{text::without_bom(file.read(4096))};
    JsonDepth json;
    for (std::size_t at = 0; at < text.size() && at < max_event_bytes; ++at) {
        if (json.step(text[at]) && text[at] == '[') {
            const std::string_view before = std::string_view{text}.substr(0, at);
            const bool is_named =
                before.substr(0, before.find_last_not_of(": \t\r\n") + 1).ends_with("\"traceEvents\"");
            if (json.depth() == 1 || (json.depth() == 2 && is_named)) {
                rest = text.substr(at + 1);
                return json.depth() == 1 ? "" : text.substr(0, at + 1);
            }
        }
        if (at + 1 == text.size()) text += file.read(65536);
    }
    refuse(file.path(), "this JSON file has no list of trace events");
}

/// The place of the last comma that stands between "}" and "{".
std::size_t last_border(std::string_view text) {
    for (std::size_t open = text.rfind('{'); open != nowhere && open > 0; open = text.rfind('{', open - 1)) {
        const std::size_t comma = text.find_last_not_of(json_blanks, open - 1);
        if (comma == nowhere || comma == 0 || text[comma] != ',') continue;
        const std::size_t close = text.find_last_not_of(json_blanks, comma - 1);
        if (close != nowhere && text[close] == '}') return comma;
    }
    return nowhere;
}

struct Piece {
    enum class State : std::uint8_t { unparsed, parsing, whole, unclear };

    std::string list;  ///< "[", the piece's text, and "]" in place of the comma at its border
    bool ends_at_border = false;
    State state = State::whole;
    EventParser parser;
};

/// Reads pieces ahead, and parses them on two threads. It hands them out in order.
class Pieces {
public:
    Pieces(InputFile& file, std::string first_text, std::size_t piece_bytes)
        : file_{file}, piece_bytes_{piece_bytes}, rest_{std::move(first_text)} {}
    Pieces(const Pieces&) = delete;
    Pieces& operator=(const Pieces&) = delete;
    ~Pieces() {
        {
            const std::scoped_lock lock{mutex_};
            is_closing_ = true;
        }
        changed_.notify_all();
        helper_.join();
    }

    /// Null at the end. The piece lasts until the next call.
    const Piece* next() {
        while (read_ - taken_ < ring_.size() && !has_ended_) read_piece();
        if (taken_ == read_) return nullptr;
        const Piece& piece = ring_[taken_++ % ring_.size()];
        std::unique_lock lock{mutex_};
        while (piece.state == Piece::State::unparsed || piece.state == Piece::State::parsing) {
            if (!parse_one(lock)) changed_.wait(lock);
        }
        return &piece;
    }

private:
    void read_piece() {
        Piece& piece = ring_[read_ % ring_.size()];
        std::string& list = piece.list;
        const std::size_t kept = 1 + rest_.size();
        list.resize(kept + piece_bytes_);
        list[0] = '[';
        rest_.copy(&list[1], rest_.size());
        const std::size_t count = file_.read(&list[kept], piece_bytes_);
        list.resize(kept + count);

        const std::size_t border = last_border(list);
        piece.ends_at_border = border != nowhere;
        rest_.assign(list, piece.ends_at_border ? border + 1 : list.size());
        list.resize(std::min(border, list.size()));
        list += ']';
        has_ended_ = count == 0 && rest_.empty();
        const std::scoped_lock lock{mutex_};
        piece.state = Piece::State::unparsed;
        ++read_;
        changed_.notify_all();
    }

    bool parse_one(std::unique_lock<std::mutex>& lock) {
        if (claimed_ == read_) return false;
        Piece& piece = ring_[claimed_++ % ring_.size()];
        piece.state = Piece::State::parsing;
        lock.unlock();
        const bool is_whole = piece.ends_at_border && piece.parser.parse(piece.list);
        lock.lock();
        piece.state = is_whole ? Piece::State::whole : Piece::State::unclear;
        changed_.notify_all();
        return true;
    }

    void help() {
        std::unique_lock lock{mutex_};
        while (!is_closing_) {
            if (!parse_one(lock)) changed_.wait(lock);
        }
    }

    InputFile& file_;
    std::size_t piece_bytes_;
    std::string rest_;  ///< after the latest border
    bool has_ended_ = false;
    std::array<Piece, 6> ring_;
    std::size_t taken_ = 0;

    std::mutex mutex_;  ///< guards the states of the pieces, and the three members below
    std::size_t read_ = 0;
    std::size_t claimed_ = 0;
    bool is_closing_ = false;
    std::condition_variable changed_;
    std::thread helper_{[this] { help(); }};
};

/// Finds each event's end exactly, and parses the event alone, so that a corrupt one costs no other.
class ExactScan {
public:
    ExactScan(const InputFile& file, const TakeEvents& take, TraceOutline& outline)
        : file_{file}, take_{take}, outline_{outline} {}

    bool is_between_events() const { return json_.depth() == 0 && !has_closed_; }
    bool has_closed() const { return has_closed_; }
    /// All from the bracket that closes the events.
    const std::string& closing() const { return text_; }

    void add(std::string_view text) {
        for (const char letter : text) add(letter);
        if (text_.size() > max_event_bytes) {
            refuse(file_.path(),
                   fmt::format("an event, or what follows the events, is longer than {} MiB", max_event_bytes >> 20));
        }
    }

private:
    void add(char letter) {
        if (is_between_events()) {
            has_closed_ = letter == ']';
            if (letter != '{' && !has_closed_) return skip(letter);
            text_ = has_closed_ ? "" : "[";
            is_in_garbage_ = false;
        }
        text_ += letter;
        if (!has_closed_ && json_.step(letter) && json_.depth() == 0) parse_event();
    }

    void skip(char letter) {
        if (letter == ',' || json_blanks.find(letter) != nowhere || is_in_garbage_) return;
        is_in_garbage_ = true;
        ++outline_.corrupt_events;
    }

    void parse_event() {
        text_ += ']';
        if (!parser_.parse(text_)) {
            // Kineto copies names into its traces as they are, even those that are not valid in JSON.
            for (char& letter : text_) {
                const auto byte = static_cast<unsigned char>(letter);
                if (byte < ' ' || byte > '~') letter = byte < ' ' ? ' ' : '?';
            }
            if (!parser_.parse(text_)) ++outline_.corrupt_events;
        }
        take_(parser_.events());
    }

    const InputFile& file_;
    const TakeEvents& take_;
    TraceOutline& outline_;
    EventParser parser_;
    JsonDepth json_;
    std::string text_;
    bool is_in_garbage_ = false;
    bool has_closed_ = false;
};

}  // namespace

TraceOutline read_trace_file(InputFile& file, const TakeEvents& take, std::size_t piece_bytes) {
    std::string rest;
    TraceOutline outline{.properties = read_opening(file, rest)};
    ExactScan scan{file, take, outline};
    Pieces pieces{file, std::move(rest), piece_bytes};
    while (const Piece* piece = pieces.next()) {
        if (piece->state == Piece::State::whole && scan.is_between_events()) {
            take(piece->parser.events());
            continue;
        }
        scan.add(std::string_view{piece->list}.substr(1, piece->list.size() - 2));
        if (piece->ends_at_border) scan.add(",");
    }

    const std::string_view closing = scan.has_closed() ? std::string_view{scan.closing()} : "";
    const bool is_object = !outline.properties.empty();
    JsonDepth json;
    for (const char letter : closing) json.step(letter);
    const bool is_closed = is_object ? json.depth() == -2 : scan.has_closed();
    if (is_object) outline.properties += is_closed ? closing : "]}";
    if (!is_object && closing.find_first_not_of(json_blanks, 1) != nowhere) ++outline.corrupt_events;
    outline.is_cut_short = !is_closed || file.is_broken();
    return outline;
}

}  // namespace npupipe::imports
