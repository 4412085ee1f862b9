#include "lab/emulator/check/source_lines.hpp"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>

#include <algorithm>
#include <map>

namespace bmplab::emulator {
namespace {

/// Stays open until the program ends.
Dwarf* debug_information(const link_map& object) {
  static std::map<const link_map*, Dwarf*> opened;
  const auto [entry, is_new] = opened.try_emplace(&object);
  if (is_new) {
    const char* const path = *object.l_name != 0 ? object.l_name : reinterpret_cast<const char*>(getauxval(AT_EXECFN));
    entry->second = dwarf_begin(open(path, O_RDONLY | O_CLOEXEC), DWARF_C_READ);
  }
  return entry->second;
}

Dwarf_Word number(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(&entry, name, &attribute), &value);
  return value;
}

/// The name as the compiler was given it: libdw puts the compiler's folder before a bare one.
std::string file_name(Dwarf_Die& unit, const char* path) {
  Dwarf_Attribute attribute;
  const char* const folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
  const std::string name = path != nullptr ? path : "?", prefix = std::string(folder != nullptr ? folder : "?") + "/";
  const bool is_bare = name.starts_with(prefix) && name.find('/', prefix.size()) == std::string::npos;
  return is_bare ? name.substr(prefix.size()) : name;
}

/// Appends the inlined calls under `scope` that hold the address, innermost first.
bool add_calls(Dwarf_Die& unit, Dwarf_Die& scope, Dwarf_Addr address, std::vector<SourceLine>& lines) {
  Dwarf_Die child;
  for (int status = dwarf_child(&scope, &child); status == 0; status = dwarf_siblingof(&child, &child)) {
    const bool holds = dwarf_haspc(&child, address) > 0, inlined = dwarf_tag(&child) == DW_TAG_inlined_subroutine;
    if (inlined && !holds) continue;
    if (!add_calls(unit, child, address, lines) && !holds) continue;
    Dwarf_Files* files = nullptr;
    if (inlined && dwarf_getsrcfiles(&unit, &files, nullptr) == 0) {
      const char* const path = dwarf_filesrc(files, number(child, DW_AT_call_file), nullptr, nullptr);
      lines.push_back({file_name(unit, path), int(number(child, DW_AT_call_line))});
    }
    return true;
  }
  return false;
}

bool in_library(const SourceLine& place) {
  constexpr const char* kFolders[] = {"/emulated_cuda/", "/include/c++/", "/usr/include/"};
  return std::ranges::any_of(kFolders, [&](const char* part) { return place.file.contains(part); });
}

std::vector<SourceLine> lines_of(Site site, bool stop_in_user_code) {
  Dl_info symbol;
  link_map* object = nullptr;
  if (dladdr1(site, &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0) return {{"?"}};
  const Dwarf_Addr address = reinterpret_cast<Dwarf_Addr>(site) - object->l_addr - 1;  // Within the call instruction.
  Dwarf_Die unit;
  for (Dwarf_CU* next = nullptr;
       dwarf_get_units(debug_information(*object), next, &next, nullptr, nullptr, &unit, nullptr) == 0;) {
    Dwarf_Line* const row = dwarf_haspc(&unit, address) > 0 ? dwarf_getsrc_die(&unit, address) : nullptr;
    if (row == nullptr) continue;
    std::vector<SourceLine> lines{{file_name(unit, dwarf_linesrc(row, nullptr, nullptr))}};
    dwarf_lineno(row, &lines[0].line);
    if (!stop_in_user_code || in_library(lines[0])) add_calls(unit, unit, address, lines);
    return lines;
  }
  return {{"?"}};
}

}  // namespace

std::vector<SourceLine> inlined_lines(Site site) { return lines_of(site, false); }

const SourceLine& user_line(Site site) {
  static std::map<Site, SourceLine> known;
  const auto [entry, is_new] = known.try_emplace(site);
  if (is_new) {
    const std::vector<SourceLine> lines = lines_of(site, true);
    const auto found = std::ranges::find_if_not(lines, in_library);
    entry->second = found != lines.end() ? *found : lines.back();
  }
  return entry->second;
}

}  // namespace bmplab::emulator
