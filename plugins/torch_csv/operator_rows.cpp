#include "torch_csv/operator_rows.hpp"

#include "output/digits.hpp"
#include "output/torch_lists.hpp"

namespace npupipe::torch_csv {
namespace {

using output::TextWriter;
using output::write;

char* write_python_time(char* out, std::int64_t ns) {
    return output::keep_one_decimal(output::write_thousandths(out, ns));
}

}  // namespace

std::string OperatorRows::list_cell(std::string_view list) {
    std::string escaped;
    bool needs_quotes = list.find(';') != std::string_view::npos || list.find(',') != std::string_view::npos;
    if (!output::needs_no_escape(list) || csv::looks_like_formula(list)) {
        list = escaped = csv::text_cell(list);
        needs_quotes &= !escaped.starts_with('"');
    }
    return needs_quotes ? '"' + output::as_lines(list, "\r\n") + '"' : output::as_lines(list, "\r\n");
}

void OperatorRows::add(Span span, SortedRows& rows) {
    const npupipe_framework_detail* detail = span.raw().detail;
    if (detail == nullptr || (span.level() != "torch" && span.level() != "range")) return;
    char* out = rows.room(TextWriter::room_for(span.raw().name) + TextWriter::room_for(detail->input_shapes) +
                          TextWriter::room_for(detail->call_stack) + 7 * output::max_integer);
    out = names_.write(out, span.raw().name);
    for (const npupipe_text* list : {detail->input_shapes, detail->call_stack})
        out = lists_.write(write(out, ","), list);
    for (const std::int64_t ns : {detail->host_self_ns, span.duration().count()})
        out = write_python_time(write(out, ","), ns);
    for (const std::int64_t ns :
         {detail->device_self_ns, detail->device_total_ns, detail->ai_core_self_ns, detail->ai_core_total_ns})
        out = ns == 0 ? write(out, ",0") : write_python_time(write(out, ","), ns);
    rows.commit(span.raw().start_ns, write(out, "\r\n"));
}

}  // namespace npupipe::torch_csv
