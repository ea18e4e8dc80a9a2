#include "apps/cli/commands.hpp"

namespace fragsight::cli {

void addEvalCommand(CLI::App& /*app*/, ExitStatus& /*status*/) {}

}  // namespace fragsight::cli
