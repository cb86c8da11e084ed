// A launch has only a kernel's address. Its name is in the symbol table of the file that it was loaded from.
#pragma once

#include <cxxabi.h>
#include <dlfcn.h>
#include <link.h>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <gpukit/simulator/memory.hpp>
#include <memory>
#include <string>

namespace gpukit::detail::simulator {

class elf_file {
 public:
  explicit elf_file(const char* path) : file_(std::fopen(path, "rb")) {}

  /// The mangled name of the function at `address`, or nothing. Local symbols count, which dladdr does not see.
  std::string function_at(std::uintptr_t address) {
    const auto header = read<Elf64_Ehdr>(0);
    const auto section = [&](std::size_t index) {
      return read<Elf64_Shdr>(header.e_shoff + index * header.e_shentsize);
    };
    for (std::size_t index = 0; index < header.e_shnum; ++index) {
      const Elf64_Shdr table = section(index);
      if (table.sh_type != SHT_SYMTAB) continue;
      for (std::size_t offset = 0; offset < table.sh_size; offset += sizeof(Elf64_Sym)) {
        const auto symbol = read<Elf64_Sym>(table.sh_offset + offset);
        if (symbol.st_value != address || ELF64_ST_TYPE(symbol.st_info) != STT_FUNC) continue;
        return read_text(section(table.sh_link).sh_offset + symbol.st_name);
      }
    }
    return {};
  }

 private:
  struct close_file {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  /// Zeros if it cannot be read.
  template <class T>
  T read(std::size_t offset) {
    T value{};
    const bool found = file_ && std::fseek(file_.get(), static_cast<long>(offset), SEEK_SET) == 0 &&
                       std::fread(&value, sizeof value, 1, file_.get()) == 1;
    return found ? value : T{};
  }

  std::string read_text(std::size_t offset) {
    std::string text;
    while (const char letter = read<char>(offset++)) text += letter;
    return text;
  }

  std::unique_ptr<std::FILE, close_file> file_;
};

inline std::string kernel_name(const void* kernel) {
  Dl_info ignored{};
  link_map* object = nullptr;
  std::string symbol;
  if (dladdr1(kernel, &ignored, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) != 0) {
    elf_file file(*object->l_name != '\0' ? object->l_name : "/proc/self/exe");
    symbol = file.function_at(reinterpret_cast<std::uintptr_t>(kernel) - object->l_addr);
  }
  if (symbol.empty()) return "of unknown name (the program is stripped)";
  const std::unique_ptr<char, free_memory> readable(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr));
  return readable ? readable.get() : symbol;
}

}  // namespace gpukit::detail::simulator
