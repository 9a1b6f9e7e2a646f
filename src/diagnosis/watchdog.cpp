#include "diagnosis/watchdog.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

namespace rocm_doctor {
namespace {

std::atomic<bool> abandoned_work = false;

} // namespace

bool finishes_by(Deadline deadline, std::function<void()> work)
{
  const auto task = std::make_shared<std::packaged_task<void()>>(std::move(work));
  std::future<void> result = task->get_future();
  std::thread worker;
  try {
    worker = std::thread([task] { (*task)(); });
  } catch (const std::system_error&) {
    // Out of threads: an answer that may be late is better than none.
    (*task)();
    result.get();
    return true;
  }
  constexpr std::int64_t a_year = 365LL * 24 * 3600 * 1000;
  if (result.wait_for(std::chrono::milliseconds(std::min(deadline.milliseconds_left(), a_year))) !=
      std::future_status::ready) {
    abandoned_work = true;
    worker.detach();
    return false;
  }
  worker.join();
  result.get();
  return true;
}

bool has_abandoned_work()
{
  return abandoned_work;
}

} // namespace rocm_doctor
