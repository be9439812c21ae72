package outbox.cli.command;

import java.util.List;
import outbox.cli.terminal.Terminal;
import outbox.request.Secrets;
import outbox.util.Failure;
import outbox.util.Suggestions;

/** The subcommands by name. Only the one that is called is loaded. */
public final class Commands {
    public static final List<String> NAMES = List.of(
            "curl",
            "enqueue",
            "send",
            "run",
            "service",
            "status",
            "log",
            "list",
            "list-failed",
            "show",
            "retry",
            "amend",
            "discard",
            "recover",
            "pause",
            "resume",
            "export",
            "import",
            "config");

    private Commands() {}

    public static Command named(String name) {
        return switch (name) {
            case "curl" -> new CurlCommand();
            case "enqueue" -> new EnqueueCommand();
            case "send" -> new SendCommand();
            case "run" -> new RunCommand();
            case "service" -> new ServiceCommand();
            case "status" -> new StatusCommand();
            case "log" -> new LogCommand();
            case "list" -> new ListCommand();
            case "list-failed" -> new ListFailedCommand();
            case "show" -> new ShowCommand();
            case "retry" -> new RetryCommand();
            case "amend" -> new AmendCommand();
            case "discard" -> new DiscardCommand();
            case "recover" -> new RecoverCommand();
            case "pause" -> new PauseCommand();
            case "resume" -> new ResumeCommand();
            case "export" -> new ExportCommand();
            case "import" -> new ImportCommand();
            case "config" -> new ConfigCommand();
            default -> throw unknown(name);
        };
    }

    private static Failure unknown(String word) {
        if (word.contains("://")) {
            return Failure.usage("a command comes first. To send a request as curl would: `outbox curl "
                    + Terminal.shellWord(Secrets.maskUrl(word)) + "`");
        }
        if (word.startsWith("-")) {
            return Failure.usage("a command comes before " + word.split("=", -1)[0].replaceFirst("^(-\\w).+", "$1")
                    + ". For curl's flags that is `outbox curl`");
        }
        String meant = switch (word) {
            case "ls" -> "list";
            case "rm", "delete", "remove", "purge" -> "discard";
            case "add", "put", "post", "queue" -> "enqueue";
            case "flush", "drain", "watch", "deliver" -> "run";
            case "failed", "parked" -> "list-failed";
            default -> Suggestions.nearest(word, NAMES).orElse("");
        };
        return Failure.usage(
                "unknown command " + word + (meant.isEmpty() ? "" : "; did you mean `outbox " + meant + "`?"));
    }
}
