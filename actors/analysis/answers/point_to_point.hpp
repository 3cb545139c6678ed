// Tells the communication operators that join two ranks from those that join a whole group.
#pragma once

#include <string_view>

namespace npupipe::actors {

/// Such as hcom_send_, HcomReceive and hcom_batchSendRecv_.
inline bool is_point_to_point(std::string_view name) {
    for (const std::string_view word : {"send", "Send", "receive", "Receive", "recv", "Recv"}) {
        if (name.find(word) != std::string_view::npos) return true;
    }
    return false;
}

}  // namespace npupipe::actors
