#include "suite/worker.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <system_error>
#include <utility>

#include "harness/stop_signals.hpp"

namespace bench::suite {
namespace {

/// An answer is one packet of rows. After an exception it is one row, whose field "failure" has the text.
/// Never unwinds: the stack below holds copies of the parent's objects, whose destructors are the parent's to run.
[[noreturn]] void answer_questions(int socket, const std::function<worker::answer(std::int64_t)>& serve) noexcept {
  // A terminal signals both processes, and the child's death would be taken for the case's fault.
  for (const int signal : stop_signals) std::signal(signal, SIG_IGN);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (std::int64_t question = 0; recv(socket, &question, sizeof question, 0) == sizeof question;) {
    worker::answer rows;
    try {
      rows = serve(question);
    } catch (const std::exception& thrown) {
      rows = {record{{"failure", *thrown.what() != '\0' ? thrown.what() : "an exception without a message"}}};
    }
    const std::string packet = to_cbor(rows);
    if (send(socket, packet.data(), packet.size(), 0) < 0) std::_Exit(1);
  }
  std::exit(0);
}

bool is_readable(int socket, int within_milliseconds) {
  pollfd wanted{socket, POLLIN, 0};
  return poll(&wanted, 1, within_milliseconds) > 0;
}

}  // namespace

worker::worker(const std::function<answer(std::int64_t)>& serve) {
  std::array<int, 2> ends{};
  std::fflush(nullptr);
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) == 0) child_ = fork();
  if (child_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process for the cases");
  close(ends[child_ == 0 ? 0 : 1]);
  if (child_ == 0) answer_questions(ends[1], serve);
  socket_ = ends[0];
}

worker::~worker() {
  if (child_ > 0) {
    // An idle child gets time to exit by itself, which is when a profiler writes its data.
    shutdown(socket_, SHUT_WR);
    if (!is_busy_) is_readable(socket_, 10000);
    end_child();
  }
  close(socket_);
}

worker::answer worker::ask(std::int64_t question, std::int64_t timeout_seconds) {
  is_busy_ = true;
  send(socket_, &question, sizeof question, MSG_NOSIGNAL);  // if this fails, so does receiving
  answer rows = from_cbor(receive(timeout_seconds));
  is_busy_ = false;
  if (const field& first = rows.at(0).at(0); first.name == "failure")
    throw worker_lost(std::get<std::string>(first.value));
  return rows;
}

std::string worker::receive(std::int64_t timeout_seconds) {
  constexpr int ticks_per_second = 10;
  // Ticks, and not the clock, so that time spent suspended does not count.
  for (std::int64_t ticks = 1; !is_readable(socket_, 1000 / ticks_per_second); ++ticks) {
    throw_if_interrupted();
    if (ticks < timeout_seconds * ticks_per_second) continue;
    end_child();
    throw worker_lost(fmt::format("no answer within the suite's timeout of {} s", timeout_seconds));
  }
  std::string packet(std::max<ssize_t>(recv(socket_, nullptr, 0, MSG_PEEK | MSG_TRUNC), 0), '\0');
  if (recv(socket_, packet.data(), packet.size(), 0) <= 0) throw worker_lost("the process " + end_child());
  return packet;
}

std::string worker::end_child() {
  kill(child_, SIGKILL);  // this leaves the status of a child that is already dying as it is
  int status = 0;
  waitpid(std::exchange(child_, -1), &status, 0);
  if (!WIFSIGNALED(status)) return fmt::format("exited with status {}", WEXITSTATUS(status));
  return fmt::format("died of signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
}

}  // namespace bench::suite
