#include "loading/arrow_stream.hpp"

#include <array>
#include <cerrno>
#include <cstring>
#include <initializer_list>
#include <new>
#include <utility>

namespace npupipe::api {
namespace {

/// What an ArrowSchema or an ArrowArray points to. A consumer may move a child out, so each owns its data.
template <class Node>
struct NodeData {
    NodeData() = default;
    NodeData(const NodeData&) = delete;
    NodeData& operator=(const NodeData&) = delete;
    ~NodeData() {
        for (Node& child : children) {
            if (child.release != nullptr) child.release(&child);
        }
    }

    std::vector<Node> children;
    std::vector<Node*> child_pointers;
    std::string name;  ///< a schema's, like `metadata`
    std::string metadata;
    std::shared_ptr<const Chunk> chunk;  ///< an array's, like all below
    std::array<const void*, 4> buffers{};
    std::int64_t text_used = 0;  ///< for utf8_view
    ZeroedBuffer offsets;        ///< for utf8, like `text`
    ZeroedBuffer text;
};

/// Completes a node, which then owns the data.
template <class Node>
Node owning(Node node, std::unique_ptr<NodeData<Node>> data) {
    for (Node& child : data->children) data->child_pointers.push_back(&child);
    node.n_children = static_cast<std::int64_t>(data->children.size());
    node.children = data->child_pointers.data();
    node.private_data = data.release();
    node.release = [](Node* released) {
        delete static_cast<NodeData<Node>*>(released->private_data);
        released->release = nullptr;
    };
    return node;
}

/// The number of pairs, and then each key and value after its length.
std::string metadata_of(std::initializer_list<std::pair<std::string_view, std::string_view>> pairs) {
    std::string bytes;
    const auto add_number = [&](std::size_t number) {
        const auto narrow = static_cast<std::int32_t>(number);
        bytes.append(reinterpret_cast<const char*>(&narrow), sizeof narrow);
    };
    add_number(pairs.size());
    for (const auto& [key, value] : pairs) {
        for (const std::string_view text : {key, value}) {
            add_number(text.size());
            bytes += text;
        }
    }
    return bytes;
}

ArrowSchema schema_of(const Field& field, bool has_text_views) {
    auto data = std::make_unique<NodeData<ArrowSchema>>();
    data->name = field.id;
    data->metadata = metadata_of({{"header", field.header}, {"unit", field.unit}, {"help", field.help}});
    const char* number_format = field.type == NPUPIPE_CELL_REAL ? "g" : "l";
    const char* text_format = has_text_views ? "vu" : "u";
    const ArrowSchema schema{.format = field.type == NPUPIPE_CELL_TEXT ? text_format : number_format,
                             .name = data->name.c_str(),
                             .metadata = data->metadata.data(),
                             .flags = ARROW_FLAG_NULLABLE};
    return owning(schema, std::move(data));
}

ArrowSchema schema_of(const Frame& frame, bool has_text_views) {
    auto data = std::make_unique<NodeData<ArrowSchema>>();
    data->children.reserve(frame.fields.size());
    for (const Field& field : frame.fields) data->children.push_back(schema_of(field, has_text_views));
    return owning(ArrowSchema{.format = "+s", .name = ""}, std::move(data));
}

/// Copies the chunk's texts one after the other, as the type utf8 has them.
void spell_out(NodeData<ArrowArray>& data, std::size_t rows) {
    const Chunk& chunk = *data.chunk;
    data.offsets = ZeroedBuffer{(rows + 1) * sizeof(std::int32_t)};
    data.text = ZeroedBuffer{chunk.text_total};
    if (chunk.text_total == 0) return;
    std::uint32_t end = 0;
    for (std::size_t row = 0; row < rows; ++row) {
        const TextView& view = chunk.values.as<TextView>()[row];
        const char* bytes = view.size <= TextView::most_inline
                                ? reinterpret_cast<const char*>(&view) + offsetof(TextView, start)
                                : chunk.text.as<char>() + view.offset;
        std::memcpy(data.text.as<char>() + end, bytes, view.size);
        end += view.size;
        data.offsets.as<std::uint32_t>()[row + 1] = end;
    }
}

ArrowArray array_of(const Field& field, const std::shared_ptr<const Chunk>& chunk, std::size_t rows,
                    bool has_text_views) {
    auto data = std::make_unique<NodeData<ArrowArray>>();
    data->chunk = chunk;
    const void* validity = chunk->valid_count == rows ? nullptr : chunk->validity.as<void>();
    ArrowArray array{.length = static_cast<std::int64_t>(rows),
                     .null_count = static_cast<std::int64_t>(rows - chunk->valid_count),
                     .buffers = data->buffers.data()};
    if (field.type != NPUPIPE_CELL_TEXT) {
        array.n_buffers = 2;
        data->buffers = {validity, chunk->values.as<void>()};
    } else if (has_text_views) {
        array.n_buffers = 4;
        data->text_used = static_cast<std::int64_t>(chunk->text_used);
        data->buffers = {validity, chunk->values.as<void>(), chunk->text.as<void>(), &data->text_used};
    } else {
        array.n_buffers = 3;
        spell_out(*data, rows);
        data->buffers = {validity, data->offsets.as<void>(), data->text.as<void>()};
    }
    return owning(array, std::move(data));
}

ArrowArray array_of(const Frame& frame, const Frame::Rows& rows, bool has_text_views) {
    auto data = std::make_unique<NodeData<ArrowArray>>();
    data->children.reserve(frame.fields.size());
    for (std::size_t i = 0; i < frame.fields.size(); ++i)
        data->children.push_back(array_of(frame.fields[i], rows.chunks[i], rows.count, has_text_views));
    const ArrowArray array{
        .length = static_cast<std::int64_t>(rows.count), .n_buffers = 1, .buffers = data->buffers.data()};
    return owning(array, std::move(data));
}

struct Cursor {
    std::shared_ptr<const Frame> frame;
    bool has_text_views;
    std::size_t next = 0;
};

Cursor& cursor_of(ArrowArrayStream* stream) { return *static_cast<Cursor*>(stream->private_data); }

int get_schema(ArrowArrayStream* stream, ArrowSchema* out) try {
    *out = schema_of(*cursor_of(stream).frame, cursor_of(stream).has_text_views);
    return 0;
} catch (const std::bad_alloc&) {
    return ENOMEM;
}

int get_next(ArrowArrayStream* stream, ArrowArray* out) try {
    Cursor& cursor = cursor_of(stream);
    *out = {};
    if (cursor.next == cursor.frame->batches.size()) return 0;
    *out = array_of(*cursor.frame, cursor.frame->batches[cursor.next], cursor.has_text_views);
    ++cursor.next;
    return 0;
} catch (const std::bad_alloc&) {
    return ENOMEM;
}

void release_stream(ArrowArrayStream* stream) {
    delete &cursor_of(stream);
    stream->release = nullptr;
}

}  // namespace

ArrowArrayStream open_stream(std::shared_ptr<const Frame> frame, bool has_text_views) {
    return {get_schema, get_next, [](ArrowArrayStream*) -> const char* { return nullptr; }, release_stream,
            new Cursor{std::move(frame), has_text_views}};
}

}  // namespace npupipe::api
