// usage: multiply LIBRARY...
//
// Loads each rocBLAS in turn. Then it has the first one load all its data for device 0 and multiply two
// matrices, and exits with rocBLAS's status.

#include <dlfcn.h>
#include <stdio.h>

enum { size = 128, no_transpose = 111 };

static float matrix[size * size];

int main(int count, char** words)
{
  void* first = NULL;
  for (int index = 1; index < count; ++index) {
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
  initialize();
  return sgemm(handle, no_transpose, no_transpose, size, size, size, &one, matrix, size, matrix, size, &one, matrix, size);
}
