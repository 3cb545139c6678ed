// Two parts of the timeline sinks whose edges no profile at hand reaches.
#include <gtest/gtest.h>
#include <protozero/pbf_builder.hpp>

#include <deque>
#include <random>

#include "perfetto/field_writer.hpp"
#include "support/files.hpp"
#include "timeline/note_spool.hpp"

namespace npupipe::test {
namespace {

enum class Field : protozero::pbf_tag_type { low = 1, high = 300 };

TEST(FieldWriter, WritesTheBytesThatProtozeroDoes) {
    std::mt19937_64 random{1};
    for (int round = 0; round < 2000; ++round) {
        const std::uint64_t number = random() >> (round % 2 == 0 ? random() % 64 : random() % 10);
        const std::string text(random() % (round % 10 == 0 ? 20'000 : 200), 'x');

        std::string expected;
        protozero::pbf_builder<Field> outer{expected};
        outer.add_uint64(Field::high, number);
        {
            protozero::pbf_builder<Field> inner{outer, Field::low};
            inner.add_uint64(Field::low, number);
            inner.add_double(Field::high, 0.25);
            inner.add_string(Field::low, text);
        }

        std::string room(text.size() + 5 * perfetto::FieldWriter::max_field, '\0');
        perfetto::FieldWriter writer{room.data()};
        writer.time(Field::high, number);
        writer.message(Field::low, [&] {
            writer.varint(Field::low, number);
            writer.real(Field::high, 0.25);
            writer.bytes(Field::low, text);
        });
        ASSERT_EQ(std::string(room.data(), writer.end()), expected) << number;
    }
}

TEST(NoteSpool, GivesNotesOfAnySizeBackInOrderWhileMoreCome) {
    const TempDir dir;
    std::mt19937 random{1};
    timeline::NoteSpool spool{dir.path()};
    std::deque<std::string> waiting;
    for (int i = 0; i < 20'000; ++i) {
        const unsigned growth = i / 2500 % 2 == 0 ? 3 : 1;  // of four
        if (waiting.empty() || random() % 4 < growth) {
            waiting.push_back(std::to_string(i) + std::string(random() % (i % 500 == 0 ? 200'000 : 100), '.'));
            spool.put({.label = "label", .name = waiting.back(), .details = {{.text = waiting.back()}}});
        } else {
            const timeline::Note note = spool.take();
            ASSERT_EQ(note.name, waiting.front());
            ASSERT_EQ(note.details.at(0).text, waiting.front());
            waiting.pop_front();
        }
        ASSERT_EQ(spool.empty(), waiting.empty());
    }
}

}  // namespace
}  // namespace npupipe::test
