#include "tools/cli/command_line.hpp"

int main(int argc, char** argv) { return fabrisim::print(fabrisim::run_command_line({argv + 1, argv + argc})); }
