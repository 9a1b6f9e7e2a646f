#include "sim/engines/queue.hpp"

#include "sim/engines/rules.hpp"
#include "sim/machine/messages.hpp"
#include "sim/machine/words.hpp"

#include <algorithm>
#include <csignal>

namespace rocm_doctor::sim {

Queue::Queue(const QueueSetup& setup) : QueueSetup(setup), thread_([this] { serve(); }) {}

Queue::~Queue()
{
  is_destroyed_ = true;
  thread_.join();
  if (is_held_to_rules) {
    check_queue_may_be_destroyed(is_hung_);
  }
}

void Queue::serve()
{
  // Hardware takes none of the process's signals.
  sigset_t all_signals;
  sigfillset(&all_signals);
  pthread_sigmask(SIG_BLOCK, &all_signals, nullptr);
  try {
    request.queue_type == KFD_IOC_QUEUE_TYPE_COMPUTE_AQL ? serve_aql(*this) : serve_sdma(*this);
  } catch (const MemoryFault& fault) {
    trace("memory fault at " + hexadecimal(fault.address));
    events.report_memory_fault(gpu, fault);
  } catch (const Destroyed&) {
    trace("queue " + std::to_string(request.queue_id) + " is destroyed");
  }
}

// A doorbell is plain memory, so we poll it; less and less often, since idle queues are many.
void Queue::wait_until(const std::function<bool()>& is_ready) const
{
  using std::chrono::microseconds;
  for (microseconds pause(20); !is_ready(); pause = std::min(pause * 5 / 4, microseconds(2000))) {
    if (is_destroyed_) {
      throw Destroyed();
    }
    std::this_thread::sleep_for(pause);
  }
}

void Queue::wait_until(Ticks time) const
{
  wait_until([time] { return gpu_time() >= time; });
}

void Queue::hang()
{
  is_hung_ = true;
  for (;;) {
    wait_until(Ticks::max());
  }
}

} // namespace rocm_doctor::sim
