// Prints the GPU targets of one file with the doctor's reader, and does nothing else.

#include "checks/code/library_code.hpp"

#include <cstdio>

int main(int count, char** arguments)
{
  using namespace rocm_doctor;
  const Result<LibraryCode> code = read_library_code(Host::live(), count == 2 ? arguments[1] : "");
  std::puts((code ? code->summary().targets.value_or("") : code.error().message()).c_str());
  return code ? 0 : 1;
}
