import { Argument, type Command, type Option } from 'commander';
import { listRules } from '../../commands/explain';
import { print } from '../terminal';

const SCRIPTS = {
  bash: bashScript,
  zsh: (commands: readonly Command[]) => `autoload -U +X bashcompinit && bashcompinit\n${bashScript(commands)}`,
  fish: fishScript,
};

export function define(command: Command): void {
  command
    .description('print the script that completes commands and flags in a shell')
    .addArgument(new Argument('<shell>').choices(Object.keys(SCRIPTS)))
    .addHelpText('after', '\nIn ~/.bashrc or ~/.zshrc:  eval "$(tfhelm completion bash)"')
    .action((shell: keyof typeof SCRIPTS) => print(SCRIPTS[shell](command.parent?.commands ?? [])));
}

function argumentWords(command: Command): readonly string[] {
  if (command.name() === 'explain') return listRules().map(({ id }) => id);
  return command.registeredArguments.flatMap(({ argChoices }) => argChoices ?? []);
}

/** Where the script offers no word, bash completes a path. */
function bashScript(commands: readonly Command[]): string {
  const valueCase = (command: Command, { long = '', argChoices = [] }: Option): string =>
    `    "${command.name()} ${long} "*) words="${argChoices.join(' ')}" ;;`;
  const cases = commands.flatMap(command => [
    ...command.options.filter(({ required }) => required).map(option => valueCase(command, option)),
    `    "${command.name()} "*" -"*) words="${[...command.options.map(({ long }) => long), '--help'].join(' ')}" ;;`,
    `    "${command.name()} "*) words="${argumentWords(command).join(' ')}" ;;`,
  ]);
  return `_tfhelm() {
  local words current=\${COMP_WORDS[COMP_CWORD]}
  case "\${COMP_WORDS[1]} \${COMP_WORDS[COMP_CWORD-1]} $current" in
${cases.join('\n')}
  esac
  [ "$COMP_CWORD" = 1 ] && words="${commands.map(command => command.name()).join(' ')}"
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}
complete -o default -F _tfhelm tfhelm
`;
}

function fishScript(commands: readonly Command[]): string {
  const quoted = (text: string): string => `'${text.replace(/['\\]/g, '\\$&')}'`;
  const lines = commands.flatMap(command => {
    const linePrefix = `complete -c tfhelm -n '__fish_seen_subcommand_from ${command.name()}'`;
    const words = argumentWords(command);
    return [
      `complete -c tfhelm -f -n __fish_use_subcommand -a ${command.name()} -d ${quoted(command.description())}`,
      ...(words.length > 0 ? [`${linePrefix} -f -a ${quoted(words.join(' '))}`] : []),
      ...command.options.map(({ long = '', required, argChoices, description }) => {
        const value = argChoices ? ` -x -a ${quoted(argChoices.join(' '))}` : required ? ' -r' : '';
        return `${linePrefix} -l ${long.slice('--'.length)}${value} -d ${quoted(description)}`;
      }),
    ];
  });
  return `${lines.join('\n')}\n`;
}
