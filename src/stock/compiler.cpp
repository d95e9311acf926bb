// The program that tt-metal takes for SFPI's compiler under `sluice run`. It compiles nothing.
//
// An object file is the command that asked for it. A link leaves that command beside its output, and a RISC-V program
// whose text names the folder. tt-metal copies the text to each core, where the emulator reads it.
#include <sluice/emulator/stock/abi.hpp>
#include <sluice/emulator/system.hpp>

#include <elf.h>

#include <algorithm>
#include <array>
#include <exception>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

namespace {

using namespace sluice;
using namespace sluice::detail;
using namespace sluice::detail::emu;

template <class Record>
std::string bytes_of(const Record& record) {
    return {reinterpret_cast<const char*>(&record), sizeof record};
}

/// tt-metal wants a text, data that is loaded after it, a symbol table and the text's relocations.
std::string program_with(std::string text) {
    constexpr u32 text_address = 0x100000;
    constexpr u32 data_address = 0xffb00000;
    constexpr u32 data_bytes = 16;
    constexpr u32 text_offset = 128;
    using namespace std::string_literals;
    const std::string names = "\0.text\0.data\0.symtab\0.strtab\0.rela.text\0\0\0\0\0\0\0\0\0"s;
    const auto name = [&](const char* section) { return static_cast<u32>(names.find(section)); };
    text.resize(text.size() / 16 * 16 + 16);
    const auto text_bytes = static_cast<u32>(text.size());
    const u32 data_offset = text_offset + text_bytes;
    const u32 symbols_offset = data_offset + data_bytes;
    const u32 names_offset = symbols_offset + sizeof(Elf32_Sym);
    const u32 sections_offset = names_offset + static_cast<u32>(names.size());
    const std::array<Elf32_Phdr, 2> segments{
        {{PT_LOAD, text_offset, text_address, text_address, text_bytes, text_bytes, PF_R | PF_X, 16},
         {PT_LOAD, data_offset, data_address, text_address + text_bytes, data_bytes, data_bytes, PF_R | PF_W, 16}}};
    const std::array<Elf32_Shdr, 6> sections{
        {{},
         {name(".text"), SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, text_address, text_offset, text_bytes, 0, 0, 16, 0},
         {name(".data"), SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, data_address, data_offset, data_bytes, 0, 0, 16, 0},
         {name(".symtab"), SHT_SYMTAB, 0, 0, symbols_offset, sizeof(Elf32_Sym), 4, 1, 4, sizeof(Elf32_Sym)},
         {name(".strtab"), SHT_STRTAB, 0, 0, names_offset, static_cast<u32>(names.size()), 0, 0, 1, 0},
         {name(".rela.text"), SHT_RELA, SHF_INFO_LINK, 0, symbols_offset, 0, 3, 1, 4, sizeof(Elf32_Rela)}}};
    const Elf32_Ehdr header{{ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
                            ET_EXEC,
                            EM_RISCV,
                            EV_CURRENT,
                            text_address,
                            sizeof header,
                            sections_offset,
                            0,
                            sizeof header,
                            sizeof(Elf32_Phdr),
                            segments.size(),
                            sizeof(Elf32_Shdr),
                            sections.size(),
                            4};
    std::string file = bytes_of(header) + bytes_of(segments);
    file.resize(text_offset);
    file += text;
    file.resize(names_offset);
    return file + names + bytes_of(sections);
}

/// It appears whole, since another process may be reading it.
void write(const std::filesystem::path& file, const std::string& contents) {
    const std::filesystem::path draft = concat(file.string(), '.', getpid());
    std::ofstream out(draft, std::ios::binary);
    require((out << contents << std::flush).good(), "cannot write ", file);
    std::filesystem::rename(draft, file);
}

void stand_in(const std::filesystem::path& self, const std::vector<std::string>& words) {
    const auto after = [&](const char* option) {
        const auto found = std::ranges::find(words, option);
        return words.end() - found > 1 ? found[1] : "";
    };
    const std::filesystem::path output = after("-o");
    if (output.empty()) {
        std::cout << read_file(self.parent_path() / "version");
    } else if (output.extension() == ".elf") {
        const std::filesystem::path folder = std::filesystem::absolute(output).parent_path();
        const auto object =
            std::find_if(words.rbegin(), words.rend(), [](const auto& word) { return word.ends_with(".o"); });
        require(object != words.rend(), "a link has no object file");
        write(folder / stock::command_file, read_file(*object));
        write(output, program_with(stock::text_marker + folder.string()));
    } else {
        std::string command;
        for (const std::string& word : words) {
            command += word + '\0';
        }
        write(output, command);
        if (!after("-MF").empty()) {
            // The emulator's own cache follows the sources, so tt-metal's is given one input that never changes.
            write(output.parent_path() / "sluice.input", "");
            write(after("-MF"), output.string() + ": sluice.input\n");
        }
    }
}

}  // namespace

int main(int count, char** arguments) try {
    stand_in(arguments[0], {arguments + 1, arguments + count});
} catch (const std::exception& error) {
    std::cerr << "sluice: " << error.what() << '\n';
    return 1;
}
