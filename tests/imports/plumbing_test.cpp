// Numbers, the sorter and the store of texts, which all readers share.
#include <gmock/gmock.h>

#include <random>

#include "spill/blob_store.hpp"
#include "support/sorter.hpp"
#include "text/decimal.hpp"

namespace npupipe::imports {
namespace {

std::optional<std::int64_t> ns_in_text(std::string_view us, DecimalMark usual = DecimalMark::none) {
    const std::optional<Decimal> number = read_spreadsheet_decimal(us, usual);
    return number ? number->scaled(3) : std::nullopt;
}

TEST(Decimals, KeepEveryDigitOfATimestamp) {
    EXPECT_EQ(ns_in_text("1780496172764284.271"), 1'780'496'172'764'284'271);
    EXPECT_EQ(ns_in_text("1.780496172764284271e+15"), 1'780'496'172'764'284'271);
    EXPECT_EQ(ns_in_text("1.69512E+15"), 1'695'120'000'000'000'000);
    EXPECT_EQ(ns_in_text("128.54000000000002000000001"), 128'540);
    EXPECT_EQ(ns_in_text("828.33653125"), 828'337);
    EXPECT_EQ(ns_in_text("-2"), -2000);
    EXPECT_EQ(ns_in_text("1e-30"), 0);
}

TEST(Decimals, RefuseWhatIsNoNumberOrDoesNotFit) {
    for (const char* text :
         {"", ".", "-", "N/A", "1e", "12x", "1.2.3", "1,23,4", "1e99", "9999999999999999999", "####"}) {
        EXPECT_EQ(ns_in_text(text), std::nullopt) << text;
    }
}

TEST(Decimals, ReadSeparatorsOfThousandsAndDecimalCommas) {
    for (const char* text : {"1892.92", "1892,92", "1,892.92", "1.892,92", "1 892,92", "1\u00A0892,92", "1'892.92"}) {
        EXPECT_EQ(ns_in_text(text, DecimalMark::either), 1'892'920) << text;
    }
    EXPECT_EQ(ns_in_text("1,234", DecimalMark::comma), 1234);
    EXPECT_EQ(ns_in_text("1,234", DecimalMark::point), 1'234'000);
    EXPECT_EQ(ns_in_text("1,234", DecimalMark::either), std::nullopt);
}

struct Numbered {
    std::int64_t key;
    std::int64_t position;

    bool operator==(const Numbered&) const = default;
};
SortKey key_of_numbered(const Numbered& item) { return {item.key}; }

TEST(Sorter, IsStableWhateverTheDisorderAndTheMemory) {
    std::mt19937 random{1};
    for (const std::uint32_t disorder : {1, 5, 300, 100'000}) {
        for (const std::size_t memory : {1, 1000, 1 << 20}) {
            Sorter<Numbered, key_of_numbered> sorter{memory};
            std::vector<Numbered> expected;
            for (std::int64_t i = 0; i < 3000; ++i) {
                sorter.add(expected.emplace_back(Numbered{i / 3 + static_cast<std::int64_t>(random() % disorder), i}));
            }
            std::stable_sort(expected.begin(), expected.end(), [](Numbered a, Numbered b) { return a.key < b.key; });
            for (int pass = 0; pass < 2; ++pass) {
                std::vector<Numbered> sorted;
                for (auto cursor = sorter.read(); cursor; cursor.pop()) sorted.push_back(*cursor);
                EXPECT_TRUE(sorted == expected) << disorder << " in " << memory;
            }
        }
    }
}

TEST(BlobStore, GivesBackWhatHasGoneToDisk) {
    BlobStore store;
    std::vector<Blob> blobs;
    const auto text = [](std::size_t i) { return std::to_string(i) + std::string(i * 37 % 20'000, 'x'); };
    blobs.reserve(1500);
    for (std::size_t i = 0; i < 1500; ++i) blobs.push_back(store.add_repeated(text(i)));
    for (std::size_t i = 0; i < blobs.size(); ++i) ASSERT_EQ(store.read(blobs[i * 7 % 1500]), text(i * 7 % 1500));
    EXPECT_EQ(std::uint64_t{store.add_repeated(text(1499)).offset}, std::uint64_t{blobs.back().offset});
}

}  // namespace
}  // namespace npupipe::imports
