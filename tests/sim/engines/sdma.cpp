// The copy engine. A packet's first byte is its opcode, which decides how many words follow.
// From gfx9 on, positions are 64-bit byte counts that never wrap, and a copy gives its size less one.
#include "sim/engines/queue.hpp"
#include "sim/machine/messages.hpp"

#include <optional>

namespace rocm_doctor::sim {
namespace {

enum class SdmaOpcode : uint8_t {
  nothing = 0,
  copy = 1,
  fence = 5,
  trap = 6,
  poll = 8,
  atomic_add = 10,
  fill = 11,
  timestamp = 13,
  cache_request = 17,
};

constexpr uint64_t scripted_bytes_per_tick = 160; // 16 GB/s

class SdmaEngine {
public:
  explicit SdmaEngine(Queue& queue)
      : queue_(queue), ring_(queue.view()), is_wide_(queue.gpu.target.major >= 9)
  {
  }

  void run_next_packet()
  {
    queue_.wait_until([&] {
      const int64_t doorbell = queue_.doorbell.value();
      const auto position = static_cast<int64_t>(position_);
      return is_wide_ ? doorbell > position : doorbell != position;
    });
    View view = queue_.view();
    position_ += uint64_t{4} * run(view);
    if (is_wide_) {
      ring_.shared<uint64_t>(queue_.request.read_pointer_address) = position_;
    } else {
      position_ %= queue_.request.ring_size;
      ring_.shared<uint32_t>(queue_.request.read_pointer_address) = static_cast<uint32_t>(position_);
    }
  }

private:
  uint32_t word(unsigned index)
  {
    const uint64_t offset = (position_ + (uint64_t{4} * index)) % queue_.request.ring_size;
    return ring_.read<uint32_t>(queue_.request.ring_base_address + offset);
  }

  uint64_t wide_word(unsigned index) { return uint64_t{word(index + 1)} << 32 | word(index); }

  // Returns the packet's length in words.
  unsigned run(View& view)
  {
    switch (static_cast<SdmaOpcode>(word(0) & 0xff)) {
    case SdmaOpcode::nothing: // its count is ignored: padding is zeros, and ROCr 6.0 misplaces the count
      return 1;
    case SdmaOpcode::copy:
      copy(view);
      return 7;
    case SdmaOpcode::fill:
      for (uint64_t offset = 0; offset < size_in(word(4)); offset += 4) {
        view.shared<uint32_t>(wide_word(1) + offset) = word(3);
      }
      return 5;
    case SdmaOpcode::fence:
      scripted_now_.reset();
      view.shared<uint32_t>(wide_word(1)) = word(3);
      return 4;
    case SdmaOpcode::atomic_add:
      scripted_now_.reset();
      view.shared<uint64_t>(wide_word(1)) += wide_word(3);
      return 8;
    case SdmaOpcode::trap:
      queue_.events.set(word(1) & 0xfffffff);
      return 2;
    case SdmaOpcode::poll: // of memory; or of a register, to flush the host's data path
      queue_.wait_until(
          [&] { return word(0) >> 31 == 0 || (view.shared<uint32_t>(wide_word(1)) & word(4)) == word(3); });
      return 6;
    case SdmaOpcode::timestamp:
      scripted_now_ = scripted_now_.value_or(gpu_time());
      queue_.wait_until(*scripted_now_);
      view.shared<uint64_t>(wide_word(1)) = scripted_now_->count();
      return 3;
    case SdmaOpcode::cache_request:
      return 5;
    }
    stop("the copy engine lacks opcode " + std::to_string(word(0) & 0xff));
  }

  [[nodiscard]] uint64_t size_in(uint32_t count) const { return (count & 0x3fffffff) + (is_wide_ ? 1 : 0); }

  void copy(View& view)
  {
    if ((word(0) >> 8 & 0xff) != 0) {
      stop("the copy engine has only linear copies");
    }
    if (queue_.gpu.has(FaultKind::stuck_sdma)) {
      queue_.hang();
    }
    const uint64_t size = size_in(word(1));
    if (!queue_.gpu.has(FaultKind::broken_sdma)) {
      const std::byte* source = view.translate(wide_word(3), size, Access::load);
      std::memmove(view.translate(wide_word(5), size, Access::store), source, size);
      view.corrupt_faulty_peer_copy();
    }
    if (scripted_now_) {
      *scripted_now_ += Ticks(1 + (size / scripted_bytes_per_tick));
    }
  }

  Queue& queue_;
  View ring_;
  bool is_wide_;
  uint64_t position_ = 0;
  // From a submission's first timestamp to its completion, only copies move the clock.
  std::optional<Ticks> scripted_now_;
};

} // namespace

void serve_sdma(Queue& queue)
{
  for (SdmaEngine engine(queue);;) {
    engine.run_next_packet();
  }
}

} // namespace rocm_doctor::sim
