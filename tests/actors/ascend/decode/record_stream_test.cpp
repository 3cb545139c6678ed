// Cutting bytes into records, whatever happened to them.
#include "decode/record_stream.hpp"

#include <gmock/gmock.h>

#include "capture/byte_queue.hpp"

namespace npupipe::actors {
namespace {

using testing::ElementsAre;

constexpr RecordFormat format{16, 8, 0xFFFF, 0x5A5A};

std::string records(std::initializer_list<std::uint64_t> times) {
    std::string bytes;
    for (const std::uint64_t time : times) {
        bytes += "ZZ......";
        bytes.append(reinterpret_cast<const char*>(&time), sizeof time);
    }
    return bytes;
}

struct Reading {
    std::vector<std::uint64_t> times;
    Reasons dropped;
};

Reading read(const std::string& bytes, std::size_t piece = 1 << 20) {
    core::Account account;
    auto source = std::make_unique<ByteQueue>("file");
    ByteQueue& queue = *source;
    const TickClock clock;
    RecordStream stream{std::move(source), format, clock, 0, account};
    for (std::size_t at = 0; at < bytes.size(); at += piece) {
        queue.append(std::as_bytes(std::span{bytes}).subspan(at, std::min(piece, bytes.size() - at)));
        stream.safe_until(0);
    }
    queue.close();
    Reading reading;
    const std::span<const std::byte> taken = stream.take(stream.safe_until(core::end_of_time));
    for (std::size_t at = 0; at < taken.size(); at += format.size) {
        reading.times.push_back(static_cast<std::uint64_t>(stream.time_of(&taken[at])));
    }
    for (const core::Account::Entry& entry : account.settle()) {
        reading.dropped[std::string{entry.reason->name}] += entry.dropped;
    }
    return reading;
}

TEST(RecordStream, GivesTheSameRecordsWhereverReadsAreCut) {
    for (std::size_t piece = 1; piece < 40; ++piece) {
        const Reading reading = read(records({1, 2, 3, 4, 5}), piece);
        EXPECT_THAT(reading.times, ElementsAre(1, 2, 3, 4, 5));
        EXPECT_EQ(reading.dropped, Reasons{});
    }
}

TEST(RecordStream, SortsStragglersAndDropsRepeats) {
    const Reading reading = read(records({1, 3, 3, 4, 2, 5}));
    EXPECT_THAT(reading.times, ElementsAre(1, 2, 3, 4, 5));
    EXPECT_EQ(reading.dropped, (Reasons{{"record_repeated", 1}}));
}

TEST(RecordStream, FindsItsWayBackAfterGarbageOfAnyLength) {
    for (std::size_t length = 1; length < 40; ++length) {
        const Reading reading = read(records({1, 2}) + std::string(length, 'x') + records({3, 4}));
        EXPECT_THAT(reading.times, ElementsAre(1, 2, 3, 4));
        EXPECT_EQ(reading.dropped, (Reasons{{"record_corrupt", (length + 15) / 16}}));
    }
}

TEST(RecordStream, NeverCompletesACutRecordWithTheNextOnesBytes) {
    const Reading reading = read(records({1, 2}).substr(0, 16 + 10) + records({3, 4}) + "ZZ");
    EXPECT_THAT(reading.times, ElementsAre(1, 3, 4));
    EXPECT_EQ(reading.dropped, (Reasons{{"record_corrupt", 1}, {"record_cut", 1}}));
}

TEST(RecordStream, HoldsMoreRecordsBackOnceOneHasAskedForAWiderWindow) {
    // An endless file that gives one record at a time.
    struct Pieces final : ByteSource {
        Read read(std::span<std::byte> into) override {
            const std::string next = records({++time});
            std::memcpy(into.data(), next.data(), next.size());
            return {next.size(), Next::data};
        }
        std::string name() const override { return "file"; }
        std::uint64_t time = 0;
    };
    RecordFormat widening = format;
    widening.reorder_window = 4;
    widening.window_after = [](const std::byte* record) -> std::size_t {
        return wire::read<std::uint64_t>(record + format.time_offset) == 50 ? 100 : 0;
    };
    auto source = std::make_unique<Pieces>();
    const std::uint64_t& last_read = source->time;
    core::Account account;
    const TickClock clock;
    RecordStream stream{std::move(source), widening, clock, 0, account};

    for (std::uint64_t taken = 0; taken < 300;) {
        taken += stream.take(stream.safe_until(core::end_of_time)).size() / format.size;
        // Two more records are read, to see that the one before them is whole.
        EXPECT_EQ(last_read - taken, (taken + 4 < 50 ? 4U : 100U) + 2) << taken;
    }
}

}  // namespace
}  // namespace npupipe::actors
