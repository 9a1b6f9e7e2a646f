#include "sim/isa/decoder.hpp"

#include "sim/isa/address_space.hpp"
#include "sim/isa/gfx7.hpp"
#include "sim/machine/messages.hpp"
#include "sim/machine/words.hpp"

#include <dlfcn.h>

#include <bit>
#include <map>
#include <mutex>

namespace rocm_doctor::sim {
namespace {

// Opened at the first kernel, so that a process which runs none does not pay for it.
template <typename Signature>
Signature* llvm_function(const char* name)
{
  static void* const library = dlopen("libLLVM-22.so", RTLD_LAZY | RTLD_LOCAL);
  void* function = library == nullptr ? nullptr : dlsym(library, name);
  if (function == nullptr) {
    stop("running a kernel needs libLLVM-22.so (Debian's libllvm22)");
  }
  return reinterpret_cast<Signature*>(function);
}

// For one target and wave size.
class Decoder {
public:
  Decoder(const Target& target, unsigned lane_count) : is_gfx7_(target.major == 7)
  {
    for (const char* name : {"LLVMInitializeAMDGPUTargetInfo", "LLVMInitializeAMDGPUTargetMC",
                             "LLVMInitializeAMDGPUDisassembler"}) {
      llvm_function<void()>(name)();
    }
    using Create = void*(const char*, const char*, const char*, void*, int, void*, void*);
    const std::string processor = is_gfx7_ ? gfx7_stand_in : name_of(target);
    context_ = llvm_function<Create>("LLVMCreateDisasmCPUFeatures")(
        "amdgcn-amd-amdhsa", processor.c_str(), lane_count == 64 ? "+wavefrontsize64" : "+wavefrontsize32",
        nullptr, 0, nullptr, nullptr);
  }

  const Instruction& decode(const CodeWords& words)
  {
    auto known = known_.find(words);
    if (known == known_.end()) {
      known = known_.emplace(words, is_gfx7_ ? disassemble_gfx7(words) : disassemble(words)).first;
    }
    return known->second;
  }

private:
  [[nodiscard]] Instruction disassemble(CodeWords words) const
  {
    using Disassemble = size_t(void*, void*, uint64_t, uint64_t, char*, size_t);
    static auto* const to_text = llvm_function<Disassemble>("LLVMDisasmInstruction");
    std::array<char, 256> text{};
    const size_t size = to_text(context_, words.data(), sizeof words, 0, text.data(), text.size());
    if (size == 0) {
      trace("no instruction starts with " + hexadecimal(words[0]));
      throw IllegalInstruction();
    }
    Instruction instruction = parse_instruction(text.data());
    instruction.size = static_cast<unsigned>(size);
    return instruction;
  }

  [[nodiscard]] Instruction disassemble_gfx7(const CodeWords& words) const
  {
    const Reencoded reencoded = reencode_gfx7(words);
    Instruction instruction = disassemble(reencoded.words);
    instruction.size -= reencoded.added_bytes;
    return instruction;
  }

  bool is_gfx7_;
  void* context_ = nullptr;
  std::map<CodeWords, Instruction> known_;
};

} // namespace

const Instruction& decode(const Target& target, unsigned lane_count, const CodeWords& words)
{
  static std::mutex mutex;
  static auto* const decoders = new std::map<std::array<unsigned, 4>, Decoder>;
  const std::scoped_lock lock(mutex);
  const std::array key{target.major, target.minor, target.stepping, lane_count};
  return decoders->try_emplace(key, target, lane_count).first->second.decode(words);
}

} // namespace rocm_doctor::sim
