package outbox.cli;

import java.io.UncheckedIOException;
import java.nio.file.InvalidPathException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.cli.command.Command;
import outbox.cli.command.Commands;
import outbox.cli.session.Exit;
import outbox.cli.session.ProcessContext;
import outbox.cli.session.Session;
import outbox.request.Secrets;
import outbox.util.Failure;

/** Runs one command line, and turns whatever goes wrong into a sentence and an exit code. */
public final class Cli {
    private static final char UNDECODABLE = 0xfffd;

    private final ProcessContext host;

    public Cli(ProcessContext host) {
        this.host = host;
    }

    public int run(List<String> commandLine) {
        List<String> words = new ArrayList<>(commandLine);
        String name = takeCommand(words);
        Command command = null;
        int code;
        try {
            if (name == null || name.equals("help") || name.equals("-h") || name.equals("--help")) {
                return help(name, words);
            }
            if (name.equals("-V") || name.equals("--version")) {
                host.out().line("outbox " + ProcessContext.version());
                return Exit.OK;
            }
            command = Commands.named(name);
            return run(name, command, words);
        } catch (Failure e) {
            code = Exit.of(e.type());
            complain(e.sentence());
            if (code == Exit.USAGE) {
                host.err().line("See `outbox " + (command == null ? "" : name + " ") + "--help`.");
            }
            return command == null ? code : command.failed(words, code, e.type());
        } catch (UncheckedIOException | InvalidPathException e) {
            code = Exit.STORE;
            complain(Failure.cause(e));
        } catch (OutOfMemoryError e) {
            code = Exit.BUG;
            complain("out of memory; what is stored is safe");
        } catch (RuntimeException | LinkageError | StackOverflowError e) {
            code = Exit.BUG;
            StackTraceElement[] trace = e.getStackTrace();
            complain("this is a bug; what is stored is safe. Please report: " + Secrets.maskUrlsIn(e.toString())
                    + (trace.length > 0 ? " in " + trace[0] : ""));
        } finally {
            host.out().flush();
            host.err().flush();
        }
        return command == null ? code : command.failed(words, code, null);
    }

    private int run(String name, Command command, List<String> words) {
        for (String word : words) {
            if (word.indexOf(UNDECODABLE) >= 0) {
                throw Failure.data("an argument is not UTF-8, or was damaged on its way in; pass such"
                        + " bytes in a file, as with -d @FILE");
            }
        }
        Arguments arguments = command.parse(words, host);
        if (arguments == null) {
            arguments = Model.parse(name, command.usage(), words);
        }
        if (arguments.has(Flag.VERSION)) {
            return run(List.of("--version"));
        }
        if (arguments.has(Flag.HELP)) {
            return help("help", List.of(name));
        }
        try (Session session = new Session(host, arguments.text(Flag.STORE))) {
            int code = command.run(arguments, session);
            host.out().flush();
            String loss = host.out().loss();
            if (loss == null) {
                return code;
            }
            complain("cannot write the output: " + loss
                    + (command.stores() ? "; the operation is stored all the same" : ""));
            return command.stores() ? code : Exit.STORE;
        }
    }

    private int help(@Nullable String asked, List<String> words) {
        String topic = takeCommand(new ArrayList<>(words));
        (asked == null ? host.err() : host.out())
                .verbatim(Model.help(topic == null || topic.startsWith("-") ? Model.whole() : Model.forHelp(topic)));
        return asked == null ? Exit.USAGE : Exit.OK;
    }

    /** Removes and returns the first word that is not part of a --store. */
    private static @Nullable String takeCommand(List<String> words) {
        int command = Flag.firstAfterStore(words);
        return command < words.size() ? words.remove(command) : null;
    }

    private void complain(String sentence) {
        host.out().flush();
        host.err().sentence("outbox: " + sentence);
    }
}
