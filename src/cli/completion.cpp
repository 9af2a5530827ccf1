#include "cli/completion.h"

#include "core/require.h"

namespace gannet::cli {

std::string completion_script(const CLI::App& app, std::string_view shell) {
  std::vector<std::string> commands;
  std::string cases;
  std::string fish;
  for (const CLI::App* command : app.get_subcommands({})) {
    const std::string& name = commands.emplace_back(command->get_name());
    std::vector<std::string> options;
    for (const CLI::Option* option : command->get_options())
      std::ranges::copy(option->get_lnames(), std::back_inserter(options));
    cases += fmt::format("    {}:-*) words='--{}' ;;\n", name, fmt::join(options, " --"));
    fish += fmt::format(
        "complete -c gannet -f -n __fish_use_subcommand -a {0}\n"
        "complete -c gannet -n '__fish_seen_subcommand_from {0}' -l {1}\n",
        name, fmt::join(options, " -l "));
  }
  if (shell == "fish") return fish;
  return fmt::format(R"({}_gannet() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  case ${{COMP_WORDS[1]}}:$word in
{}  esac
  [ "$COMP_CWORD" -eq 1 ] && words='{}'
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _gannet gannet
)",
                     shell == "zsh" ? "autoload -U bashcompinit && bashcompinit\n" : "", cases,
                     fmt::join(commands, " "));
}

}  // namespace gannet::cli
