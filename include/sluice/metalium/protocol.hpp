// What the Metalium device and its worker process say to each other: plain data, framed on a socket.
#pragma once

#include <sluice/host/serialise.hpp>

#include <poll.h>
#include <sys/socket.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <vector>

namespace sluice::detail::metalium {

using Json = nlohmann::json;
using Seconds = std::chrono::duration<double>;

/// Raised with each change to this file, so that a worker from another build is refused.
inline constexpr int protocol_version = 4;

/// The worker's descriptors. Whatever it starts inherits them, so the socket closes when the last of those has ended.
inline constexpr int worker_socket = 3;
inline constexpr int worker_log = 4;

enum class Call : std::uint8_t { open, allocate, write, read, compile, launch, release, close };
enum class Outcome : std::uint8_t { done, compile_error, device_error };

using Pair = std::array<std::uint32_t, 2>;
using Handle = std::uint64_t;  ///< A buffer or a program of the worker.

/// What `Call::allocate` takes. `Call::compile` takes a `Program`. Both travel as host/serialise.hpp describes.
struct BufferRequest {
    std::uint8_t placement = 0;
    bool dram = true;
    std::uint32_t page_bytes = 0;
    Pair page_shape{};
    Pair pages{};  ///< Down and across.
    CoreRangeSet cores;
    Pair shard_shape{};
    bool by_rows = true;
};

/// One end of the socket. A call throws `Closed` if the other end has gone, and `Late` if it is silent for too long.
class Channel {
public:
    struct Closed : std::exception {};
    struct Late : std::exception {};
    static constexpr Seconds for_ever{std::numeric_limits<double>::infinity()};

    explicit Channel(int socket, Seconds patience = for_ever, std::function<void()> poll = {})
        : socket_(socket), patience_(patience), poll_(std::move(poll)) {}

    void send_bytes(std::span<const std::byte> bytes) const {
        while (!bytes.empty()) {
            await(POLLOUT);
            bytes = bytes.subspan(moved(::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT)));
        }
    }

    void receive_bytes(std::span<std::byte> bytes) const {
        while (!bytes.empty()) {
            await(POLLIN);
            bytes = bytes.subspan(moved(::recv(socket_, bytes.data(), bytes.size(), MSG_DONTWAIT)));
        }
    }

    void send(const Json& message) const {
        const std::vector<std::uint8_t> packed = Json::to_msgpack(message);
        const std::array<std::uint64_t, 1> size{packed.size()};
        send_bytes(std::as_bytes(std::span(size)));
        send_bytes(std::as_bytes(std::span(packed)));
    }

    Json receive() const {
        std::array<std::uint64_t, 1> size{};
        receive_bytes(std::as_writable_bytes(std::span(size)));
        std::vector<std::uint8_t> packed(size[0]);
        receive_bytes(std::as_writable_bytes(std::span(packed)));
        return Json::from_msgpack(packed);
    }

private:
    static std::size_t moved(ssize_t count) {
        if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) {
            throw Closed();
        }
        return count < 0 ? 0 : static_cast<std::size_t>(count);
    }

    void await(short event) const {
        constexpr int slice_ms = 50;
        const auto start = std::chrono::steady_clock::now();
        pollfd entry{socket_, event, 0};
        while (::poll(&entry, 1, slice_ms) <= 0) {
            if (std::chrono::steady_clock::now() - start > patience_) {
                throw Late();
            }
            if (poll_) {
                poll_();
            }
        }
    }

    int socket_;
    Seconds patience_;
    std::function<void()> poll_;
};

}  // namespace sluice::detail::metalium
