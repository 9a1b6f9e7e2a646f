// usage: multiply lazily|eagerly LIBRARY...
//
// Loads each rocBLAS in turn, has the first one multiply two matrices, and exits with rocBLAS's status.
// Eagerly, it first has that one load all its data for the current device.

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

enum { size = 128, no_transpose = 111 };

static float matrix[size * size];

int main(int count, char** words)
{
  void* first = NULL;
  for (int index = 2; index < count; ++index) {
    void* library = dlopen(words[index], RTLD_NOW);
    if (library == NULL) {
      fprintf(stderr, "%s\n", dlerror());
      return 100;
    }
    first = first == NULL ? library : first;
  }
  void (*initialize)(void) = dlsym(first, "rocblas_initialize");
  int (*create_handle)(void**) = dlsym(first, "rocblas_create_handle");
  int (*sgemm)(void*, int, int, int, int, int, const float*, float*, int, float*, int, const float*, float*, int) =
      dlsym(first, "rocblas_sgemm");

  void* handle = NULL;
  const float one = 1;
  if (create_handle(&handle) != 0) {
    return 101;
  }
  if (strcmp(words[1], "eagerly") == 0) {
    initialize();
  }
  return sgemm(handle, no_transpose, no_transpose, size, size, size, &one, matrix, size, matrix, size, &one, matrix, size);
}
