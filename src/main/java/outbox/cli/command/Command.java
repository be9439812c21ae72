package outbox.cli.command;

import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.cli.session.ProcessContext;
import outbox.cli.session.Session;
import outbox.util.Failure;

/** One subcommand. */
public interface Command {
    /**
     * What help, the manual and the completions say of a command.
     *
     * @param operands as in a synopsis; empty for none
     */
    record Usage(String operands, String summary, List<String> examples, String details, List<Flag> flags) {}

    Usage usage();

    /** Null unless the command has a grammar of its own. */
    default @Nullable Arguments parse(List<String> words, ProcessContext host) {
        return null;
    }

    /** Returns the exit code. */
    int run(Arguments arguments, Session session);

    /** The exit code for a failure that would usually give {@code code}. */
    default int failed(List<String> words, int code, Failure.@Nullable Type type) {
        return code;
    }

    /** Whether it stores operations, so that losing its output must not make a script run it again. */
    default boolean stores() {
        return false;
    }
}
