// Only in the static doctor, which is linked with --wrap=dlopen.
//
// SQLite refers to dlopen for its extensions, which the doctor never loads. In a static program glibc's
// dlopen works only beside the very glibc that it was linked with, so it must not be reachable.

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): the linker chooses the name
extern "C" void* __wrap_dlopen(const char* /*path*/, int /*flags*/)
{
  return nullptr;
}
