package outbox.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.cli.command.Command;
import outbox.cli.command.Commands;
import outbox.cli.curl.CurlOptions;
import outbox.cli.curl.RequestFlags;
import outbox.cli.terminal.Terminal;
import outbox.request.Secrets;
import outbox.util.Failure;
import outbox.util.Suggestions;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ParseResult;

/** The picocli model: it parses command lines, and help, the manual and the completions are drawn from it. */
final class Model {
    private static final String SUMMARY = "curl for machines whose network comes and goes";
    private static final Command.Usage ROOT = new Command.Usage(
            "COMMAND",
            SUMMARY,
            List.of(
                    "outbox curl -fsS https://api.example.com/orders --json @order.json",
                    "outbox run",
                    "outbox status"),
            "outbox stores an HTTP request, and later delivers it in order, under one"
                    + " idempotency key. `outbox COMMAND --help` says more.",
            List.of(Flag.VERSION));

    private Model() {}

    /** With every subcommand. */
    static CommandSpec whole() {
        CommandSpec root = described(spec("outbox", ROOT.flags(), (flag, value) -> {}), "outbox", ROOT);
        for (String name : Commands.NAMES) {
            root.addSubcommand(name, forHelp(name));
        }
        return root;
    }

    static CommandSpec forHelp(String name) {
        Command.Usage usage = Commands.named(name).usage();
        return described(
                spec(
                        name,
                        usage.flags().stream()
                                .filter(flag -> !flag.help().isEmpty())
                                .toList(),
                        (flag, value) -> {}),
                "outbox " + name,
                usage);
    }

    static String help(CommandSpec spec) {
        CommandLine commandLine = new CommandLine(spec).setSeparator(" ").setUsageHelpLongOptionsMaxWidth(24);
        // A subcommand is listed by its summary, although its own help leads with examples.
        commandLine.getHelpSectionMap().put(CommandLine.Model.UsageMessageSpec.SECTION_KEY_COMMAND_LIST, help -> {
            StringBuilder list = new StringBuilder();
            spec.subcommands()
                    .forEach((name, sub) -> list.append("  ")
                            .append(Terminal.pad(name, 13))
                            .append(sub.getCommandSpec().usageMessage().description()[0])
                            .append('\n'));
            return list.toString();
        });
        return commandLine.getUsageMessage(CommandLine.Help.Ansi.OFF);
    }

    static Arguments parse(String name, Command.Usage usage, List<String> words) {
        List<Arguments.Given> given = new ArrayList<>();
        // Building an option costs start-up time, and there are hundreds.
        List<Flag> likely = new ArrayList<>();
        for (Flag flag : usage.flags()) {
            if (flag.mayBeIn(words)) {
                likely.add(flag);
            }
        }
        CommandSpec spec = spec(name, likely, (flag, value) -> given.add(new Arguments.Given(flag, value)));
        spec.addPositional(
                PositionalParamSpec.builder().index("0..*").type(String[].class).build());
        // Left on, expansion would replace `-d @file` with the words in that file.
        spec.parser().expandAtFiles(false).overwrittenOptionsAllowed(true);
        ParseResult result;
        try {
            result = new CommandLine(spec).parseArgs(words.toArray(new String[0]));
        } catch (CommandLine.UnmatchedArgumentException e) {
            throw unknownFlag(e.getUnmatched().get(0), spec(name, usage.flags(), (flag, value) -> {}), usage);
        } catch (CommandLine.ParameterException e) {
            throw Failure.usage(
                    e.getArgSpec() instanceof OptionSpec option
                            ? option.longestName() + " takes no value"
                            : Failure.cause(e));
        }
        for (OptionSpec option : result.matchedOptions()) {
            if (option.arity().max() == 0 && Boolean.TRUE.equals(option.getValue())) {
                given.add(new Arguments.Given((Flag) option.userObject(), ""));
            }
        }
        Arguments arguments = new Arguments(given, List.of(result.matchedPositionalValue(0, new String[0])));
        for (Arguments.Given one : given) {
            if (one.value().equals(Flag.OMITTED) && !RequestFlags.mayOmitValue(one.flag(), arguments)) {
                throw Failure.usage(one.flag().name() + " needs a value");
            }
        }
        if (usage.operands().isEmpty() && !arguments.operands().isEmpty()) {
            throw Failure.usage(name + " takes only options, and \""
                    + Secrets.maskUrl(arguments.operands().get(0)) + "\" is none");
        }
        return arguments;
    }

    private static CommandSpec spec(String name, List<Flag> flags, BiConsumer<Flag, String> values) {
        CommandSpec spec = CommandSpec.create().name(name).interpolateVariables(false);
        for (Flag flag : flags) {
            spec.addOption(flag.toOption(values));
        }
        return spec.addOption(Flag.STORE.toOption(values)).addOption(Flag.HELP.toOption(values));
    }

    private static CommandSpec described(CommandSpec spec, String qualifiedName, Command.Usage usage) {
        spec.usageMessage()
                .headerHeading(usage.examples().size() > 1 ? "Examples:%n" : "Example:%n")
                .header(usage.examples().stream()
                        .map(example -> "  " + example.replace("%", "%%"))
                        .toArray(String[]::new))
                .synopsisHeading("%nUsage: ")
                .customSynopsis((qualifiedName + " [OPTIONS] " + usage.operands()).strip())
                .descriptionHeading("%n")
                .description(usage.summary(), "", usage.details().replace("%", "%%"))
                .optionListHeading("%nOptions:%n")
                .commandListHeading("%nCommands:%n")
                .sortOptions(false);
        return spec;
    }

    /** Names only the flag: its value may be a secret. */
    private static Failure unknownFlag(String word, CommandSpec spec, Command.Usage usage) {
        String flag = word.startsWith("--") ? word.split("=", -1)[0] : word.substring(0, Math.min(2, word.length()));
        if (usage.flags().contains(CurlOptions.UPLOAD) && CurlOptions.isKnown(flag)) {
            return Failure.usage("curl's " + flag + " does not suit this command; `outbox curl` takes it");
        }
        return Failure.usage("unknown option " + flag
                + Suggestions.hint(
                        flag.startsWith("--") ? flag : "-" + word,
                        spec.optionsMap().keySet()));
    }
}
