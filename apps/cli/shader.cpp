#include "apps/cli/commands.hpp"

namespace fragsight::cli {

void addShaderCommands(CLI::App& /*app*/, ExitStatus& /*status*/) {}

}  // namespace fragsight::cli
