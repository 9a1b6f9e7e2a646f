// A HIP runtime without a GPU, on which real rocBLAS runs all of Tensile's start-up. STUB_GFX lists its
// devices, separated by commas, and the last is the current one. The test adds every other function that
// rocBLAS imports, as one that returns success; so it accepts any code object, and computes nothing.

#include <stdlib.h>
#include <string.h>

// Where hipDeviceProp_t has its fields, as the headers of HIP 5.7.1 and 6.4.3 lay it out.
struct Layout {
  size_t size, compute_units, arch_name;
};

static int describe(char* properties, int device, struct Layout layout)
{
  const char* name = getenv("STUB_GFX");
  for (; device > 0; --device) {
    name = strchr(name, ',') + 1;
  }
  const int compute_units = 40;
  memset(properties, 0, layout.size);
  memcpy(properties + layout.compute_units, &compute_units, sizeof compute_units);
  memcpy(properties + layout.arch_name, name, strcspn(name, ","));
  return 0;
}

int hipGetDeviceProperties(char* properties, int device)
{
  const struct Layout layout = {792, 336, 396};
  describe(properties, device, layout);
  // Before the name stands its number, `gcnArch`, which is what Debian's patch goes by.
  const int number = atoi(properties + layout.arch_name + strlen("gfx"));
  memcpy(properties + layout.arch_name - sizeof number, &number, sizeof number);
  return 0;
}

int hipGetDevicePropertiesR0600(char* properties, int device)
{
  return describe(properties, device, (struct Layout){1472, 388, 1160});
}

int hipGetDeviceCount(int* count)
{
  *count = 1;
  for (const char* letter = getenv("STUB_GFX"); *letter != 0; ++letter) {
    *count += *letter == ',';
  }
  return 0;
}

int hipGetDevice(int* device)
{
  hipGetDeviceCount(device);
  --*device;
  return 0;
}

int hipDeviceGetAttribute(int* value)
{
  *value = 40;
  return 0;
}

int hipRuntimeGetVersion(int* version)
{
  *version = 60400000;
  return 0;
}

int hipMalloc(void** memory, size_t size)
{
  *memory = malloc(size);
  return 0;
}

int hipStreamIsCapturing(void* stream, int* status)
{
  *status = 0;
  return 0;
}

const char* hipGetErrorName(void)
{
  return "stub";
}

const char* hipGetErrorString(void)
{
  return "stub";
}
