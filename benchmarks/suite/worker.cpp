#include "suite/worker.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <system_error>
#include <utility>

#include "harness/stop_signals.hpp"

namespace bench::suite {
namespace {

/// An answer is its length, and then its rows. The last of those has the text of an exception, if there was one.
constexpr std::size_t length_digits = 20;

/// Never unwinds: the stack below holds copies of the parent's objects, whose destructors are the parent's to run.
[[noreturn]] void answer_questions(int socket, const std::function<worker::answer(std::int64_t)>& serve) noexcept {
  // A terminal signals both processes, and the child's death would be taken for the case's fault.
  for (const int signal : stop_signals) std::signal(signal, SIG_IGN);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (std::int64_t question = 0; recv(socket, &question, sizeof question, MSG_WAITALL) == sizeof question;) {
    worker::answer rows;
    std::string failure;
    try {
      rows = serve(question);
    } catch (const std::exception& thrown) {
      failure = *thrown.what() != '\0' ? thrown.what() : "an exception without a message";
    }
    rows.push_back({{"failure", failure}});
    const std::string body = to_cbor(rows);
    const std::string message = fmt::format("{:{}}{}", body.size(), length_digits, body);
    for (std::string_view rest = message; !rest.empty();) {
      const ssize_t sent = send(socket, rest.data(), rest.size(), 0);
      if (sent < 0) std::_Exit(1);
      rest.remove_prefix(sent);
    }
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
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0) child_ = fork();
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
  timeout_seconds_ = timeout_seconds;
  is_busy_ = true;
  send(socket_, &question, sizeof question, MSG_NOSIGNAL);  // if this fails, so does receiving
  answer rows = from_cbor(receive(std::stoull(receive(length_digits))));
  is_busy_ = false;
  if (const auto& failure = std::get<std::string>(rows.back().front().value); !failure.empty())
    throw worker_lost(failure);
  rows.pop_back();
  return rows;
}

std::string worker::receive(std::size_t bytes) {
  constexpr int ticks_per_second = 10;
  std::string message(bytes, '\0');
  // Ticks, and not the clock, so that time spent suspended does not count.
  std::int64_t ticks_left = timeout_seconds_ * ticks_per_second;
  for (std::size_t filled = 0; filled < bytes;) {
    if (is_readable(socket_, 1000 / ticks_per_second)) {
      const ssize_t received = recv(socket_, &message[filled], bytes - filled, 0);
      if (received <= 0) throw worker_lost("the process " + end_child());
      filled += received;
      continue;
    }
    throw_if_interrupted();
    if (--ticks_left > 0) continue;
    end_child();
    throw worker_lost(fmt::format("no answer within the suite's timeout of {} s", timeout_seconds_));
  }
  return message;
}

std::string worker::end_child() {
  kill(child_, SIGKILL);  // this leaves the status of a child that is already dying as it is
  int status = 0;
  waitpid(std::exchange(child_, -1), &status, 0);
  if (!WIFSIGNALED(status)) return fmt::format("exited with status {}", WEXITSTATUS(status));
  return fmt::format("died of signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
}

}  // namespace bench::suite
