// Prints the GPUs that the real ROCr and HIP show this process, in their order:
//
//   rocr PCI-BUS:TARGET...
//   hip PCI-BUS...

#include <dlfcn.h>
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <stdio.h>
#include <unistd.h>

#define CALL(library, name) ((__typeof__(&name))dlsym(library, #name))

int hipGetDeviceCount(int* count);
int hipDeviceGetPCIBusId(char* text, int size, int device);

static hsa_status_t print_agent(hsa_agent_t agent, void* rocr)
{
  hsa_device_type_t type = HSA_DEVICE_TYPE_CPU;
  uint32_t location = 0;
  char name[64] = "";
  CALL(rocr, hsa_agent_get_info)(agent, HSA_AGENT_INFO_DEVICE, &type);
  if (type == HSA_DEVICE_TYPE_GPU) {
    CALL(rocr, hsa_agent_get_info)(agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_BDFID, &location);
    CALL(rocr, hsa_agent_get_info)(agent, HSA_AGENT_INFO_NAME, name);
    printf(" %02x:%s", location >> 8 & 0xff, name);
  }
  return HSA_STATUS_SUCCESS;
}

int main(void)
{
  void* rocr = dlopen("libhsa-runtime64.so.1", RTLD_NOW);
  void* hip = dlopen("libamdhip64.so.6", RTLD_NOW);
  if (rocr == NULL || hip == NULL) {
    fprintf(stderr, "%s\n", dlerror());
    return 1;
  }
  int count = 0;
  printf("rocr");
  if (CALL(rocr, hsa_init)() == HSA_STATUS_SUCCESS) {
    CALL(rocr, hsa_iterate_agents)(print_agent, rocr);
    CALL(hip, hipGetDeviceCount)(&count);
  }
  printf("\nhip");
  for (int device = 0; device < count; ++device) {
    char address[32] = "";
    CALL(hip, hipDeviceGetPCIBusId)(address, sizeof address, device);
    printf(" %.2s", address + 5);
  }
  printf("\n");
  fflush(stdout);
  _exit(0);
}
