#pragma once

#include "rocm_doctor/columns.hpp"

namespace rocm_doctor {

// Distributions that share a package manager and its commands.
enum class Family { other, debian, fedora, suse, arch, gentoo, nixos };

constexpr std::string_view names_of(Family /*family*/)
{
  return "other debian fedora suse arch gentoo nixos";
}

enum class Container { none, docker, podman, kubernetes, apptainer, other };

constexpr std::string_view names_of(Container /*container*/)
{
  return "none docker podman kubernetes apptainer other";
}

struct System {
  static constexpr std::string_view table = "system";
  static constexpr std::string_view about = "The operating system, and the user who is judged. One row.";

  std::optional<std::string> distribution;
  std::optional<std::string> distribution_version;
  Family family = Family::other;
  std::optional<std::string> kernel;
  std::optional<std::string> host_name;
  Container container = Container::none;
  bool wsl = false;
  bool simulated = false;
  std::optional<std::string> user;
  std::optional<std::int64_t> uid;
  std::optional<std::string> home;

  void describe(Columns& column)
  {
    column("distribution", distribution, "`ID` of os-release");
    column("distribution_version", distribution_version, "`VERSION_ID` of os-release");
    column("family", family, "Whose commands the fixes use");
    column("kernel", kernel, "The running kernel's release");
    column("host_name", host_name, "The machine's name", Privacy::host_name);
    column("container", container, "The container that the process is in");
    column("wsl", wsl, "Whether this is the Windows Subsystem for Linux");
    column("simulated", simulated, "Whether the GPUs and their driver are the test simulator's");
    column("user", user, "The user who is judged", Privacy::user_name);
    column("uid", uid, "That user's id");
    column("home", home, "That user's home folder", Privacy::home_folder);
  }
};

} // namespace rocm_doctor
