// What a child process is handed: its program and its socket.

#include "host/child_process.hpp"

#include <cerrno>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

namespace rocm_doctor {

Result<Descriptor> memory_file(const char* name, std::string_view bytes)
{
  Descriptor file(::memfd_create(name, MFD_CLOEXEC));
  while (file && !bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(::write(file.get(), bytes.data(), bytes.size()));
    if (written <= 0) {
      break;
    }
    bytes.remove_prefix(written);
  }
  if (!file || !bytes.empty()) {
    return fail_with_errno(errno, "a file in memory");
  }
  return file;
}

Result<std::pair<PacketSocket, PacketSocket>> PacketSocket::connected_pair()
{
  int ends[2];
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
    return fail_with_errno(errno, "a socket");
  }
  std::pair<PacketSocket, PacketSocket> pair;
  pair.first.descriptor_ = Descriptor(ends[0]);
  pair.second.descriptor_ = Descriptor(ends[1]);
  return pair;
}

bool PacketSocket::send(std::string_view packet) const
{
  return ::send(descriptor(), packet.data(), packet.size(), MSG_DONTWAIT | MSG_NOSIGNAL) >= 0;
}

std::optional<std::string> PacketSocket::receive(std::size_t limit) const
{
  std::string packet(limit, '\0');
  const ssize_t size = ::recv(descriptor(), packet.data(), limit, MSG_DONTWAIT);
  return size > 0 ? std::optional(packet.substr(0, size)) : std::nullopt;
}

} // namespace rocm_doctor
