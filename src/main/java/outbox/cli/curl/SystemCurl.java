package outbox.cli.curl;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import outbox.body.Text;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.cli.session.Inputs;
import outbox.cli.session.ProcessContext;
import outbox.transport.Subprocesses;
import outbox.util.Failure;
import outbox.util.Threads;

/**
 * The curl that is installed, run in this process's place: with its stdin, stdout and stderr, and no longer than it.
 */
public final class SystemCurl {
    /** The programs that have been called as curl on the way here. If outbox finds it set, those led back to outbox. */
    private static final String TRIED = "OUTBOX_CURL_TRIED";

    private static final int WRAPPER_BYTES = 16 << 10;
    private static final Pattern CALLS_OUTBOX = Pattern.compile("(?i)outbox\\S* +(--store[ =]\\S+ +)?curl\\b");

    /** A child process gets only the first three descriptors, but Linux lets it open the others of its parent. */
    private static final Pattern DESCRIPTOR =
            Pattern.compile("(^|[@<]|^-\\w+|=)/(?:dev|proc/self)/fd/([3-9]|\\d\\d+)\\b");

    private static final Pattern NAMES_STDIN = Pattern.compile("(.*[@<])?(-|[.]|/dev/stdin)(;.*)?");

    private static final String URL_WITH_NAME = "(\\w+://)?+[^/?#]+/[^?#]*[^/?#]([?#].*)?";

    private final Path program;
    private final ProcessContext host;
    private volatile @Nullable Process running;

    private SystemCurl(Path program, ProcessContext host) {
        this.program = program;
        this.host = host;
    }

    /** The first on the PATH that does not lead back to outbox. */
    public static Optional<SystemCurl> find(ProcessContext host) {
        if (!host.out().isDescriptor()) {
            return Optional.empty();
        }
        List<String> tried = List.of(host.environment().getOrDefault(TRIED, "").split(":", -1));
        for (String folder :
                host.environment().getOrDefault("PATH", "/usr/bin:/bin").split(":", -1)) {
            Path program = host.directory().resolve(folder).resolve("curl");
            if (Files.isRegularFile(program)
                    && Files.isExecutable(program)
                    && !tried.contains(program.toString())
                    && !callsOutbox(program)) {
                return Optional.of(new SystemCurl(program, host));
            }
        }
        return Optional.empty();
    }

    /** Whether this call is one that outbox has handed to curl, and that a wrapper has brought back. */
    public static boolean hasComeBack(ProcessContext host) {
        return host.environment().containsKey(TRIED);
    }

    /** Whether outbox was started through a link that is named curl. */
    public static boolean isStoodInFor() {
        return System.getProperty("outbox.launcher", "").endsWith("/curl");
    }

    /** Returns curl's exit code, or nothing if curl cannot be given this command line. No input is lost then. */
    public OptionalInt run(List<String> given, Arguments arguments) {
        List<String> words = new ArrayList<>(given);
        List<String> pipes = host.inputs().rewind();
        boolean onlyStdin = pipes.isEmpty() || pipes.equals(List.of(Inputs.STDIN));
        if (!onlyStdin && !moveToStdin(pipes, words, arguments)) {
            return OptionalInt.empty();
        }
        if (!Text.isUtf8(Text.bytes(String.join(" ", words)))) {
            // Java cannot pass such bytes to a program.
            return OptionalInt.empty();
        }
        String parents = "$1/proc/" + ProcessHandle.current().pid() + "/fd/$2";
        words.replaceAll(word ->
                isText(word, arguments) ? word : DESCRIPTOR.matcher(word).replaceFirst(parents));
        words.add(0, program.toString());
        try {
            return OptionalInt.of(await(start(words, pipes.isEmpty() ? null : pipes.get(0))));
        } catch (IOException cannotStart) {
            return OptionalInt.empty();
        }
    }

    /** For a process that outlives a signal. */
    public void stop() {
        Optional.ofNullable(running).ifPresent(Process::destroy);
    }

    /**
     * What came through a pipe may hide a secret, or not fit on the disk. So it goes to curl by a pipe again: its
     * stdin.
     */
    private static boolean moveToStdin(List<String> pipes, List<String> words, Arguments arguments) {
        if (pipes.size() > 1
                || arguments.given().stream()
                        .anyMatch(given -> NAMES_STDIN.matcher(given.value()).matches())) {
            return false;
        }
        String pipe = pipes.get(0);
        for (int i = 1; i < words.size(); i++) {
            String changed = namingStdin(words.get(i - 1), words.get(i), pipe, arguments);
            if (changed != null) {
                words.set(i, changed);
                return true;
            }
        }
        return false;
    }

    /** The value of an option, with stdin in the place of the pipe. Null unless that makes the same request. */
    private static @Nullable String namingStdin(String option, String value, String pipe, Arguments arguments) {
        if (value.equals("@" + pipe)) {
            return "@-";
        }
        if (option.matches("-\\w*K|--config") && value.equals(pipe)) {
            return "-";
        }
        if (option.matches("-\\w*T|--upload-file") && value.equals(pipe)) {
            // To a URL without a name, curl adds that of the file.
            return RequestFlags.urls(arguments).stream().allMatch(url -> url.matches(URL_WITH_NAME)) ? "-" : null;
        }
        if (!option.matches("-\\w*F|--form")) {
            return null;
        }
        Matcher field =
                Pattern.compile("([^=]*=[@<])" + Pattern.quote(pipe) + "(;.*)?").matcher(value);
        if (!field.matches()) {
            return null;
        }
        String parameters = requireNonNullElse(field.group(2), "");
        return field.group(1) + "-" + (field.group(1).endsWith("@") ? asForFile(pipe, parameters) : parameters);
    }

    /** curl gives a file's part a name and a type that it does not give to stdin's. */
    private static String asForFile(String pipe, String parameters) {
        String given = FormField.read(pipe + parameters, true, file -> List.of())
                .get(0)
                .filename();
        String name = given == null ? ";filename=" + Path.of(pipe).getFileName() : "";
        boolean hasType = parameters.matches("(?is).*(; *type=|content-type:).*");
        return name + parameters + (hasType ? "" : ";type=" + CurlForm.guessType(given, pipe, '@'));
    }

    /** Whether the word is sent as it stands, so that a descriptor's path in it names no file. */
    private static boolean isText(String word, Arguments arguments) {
        return word.contains("/fd/")
                && arguments.given().stream()
                        .anyMatch(given ->
                                given.value().contains("/fd/") && word.endsWith(given.value()) && isText(given));
    }

    private static boolean isText(Arguments.Given given) {
        Flag flag = given.flag();
        if (List.of(
                        CurlOptions.DATA,
                        CurlOptions.DATA_BINARY,
                        CurlOptions.JSON,
                        CurlOptions.HEADER,
                        CurlOptions.WRITE_OUT)
                .contains(flag)) {
            return !given.value().startsWith("@");
        }
        if (List.of(CurlOptions.URL_ENCODED, CurlOptions.URL_QUERY).contains(flag)) {
            return !given.value().matches("[^=]*@.*");
        }
        if (flag.equals(CurlOptions.FORM)) {
            return !given.value().matches("(?s).*=[@<].*");
        }
        if (flag.equals(CurlOptions.COOKIE)) {
            return given.value().contains("=");
        }
        return List.of(
                        CurlOptions.URL,
                        CurlOptions.DATA_RAW,
                        CurlOptions.FORM_STRING,
                        CurlOptions.USER,
                        CurlOptions.AGENT,
                        CurlOptions.REFERER)
                .contains(flag);
    }

    private Process start(List<String> command, @Nullable String pipe) throws IOException {
        ProcessBuilder builder = Subprocesses.builder(command, host.directory(), host.environment())
                .inheritIO();
        builder.environment().merge(TRIED, program.toString(), (earlier, own) -> earlier + ":" + own);
        if (pipe != null) {
            builder.redirectInput(ProcessBuilder.Redirect.PIPE);
        }
        host.out().flush();
        host.err().flush();
        Process curl = builder.start();
        running = curl;
        if (pipe != null) {
            Threads.start("curl-stdin", () -> feed(curl, host.inputs().open(pipe)));
        }
        return curl;
    }

    private static void feed(Process curl, InputStream input) {
        OutputStream stdin = curl.getOutputStream();
        byte[] block = new byte[1 << 16];
        try {
            for (int count; (count = input.read(block)) >= 0; ) {
                stdin.write(block, 0, count);
                stdin.flush();
            }
            stdin.close();
        } catch (IOException e) {
            // curl has seen enough. If it still reads, it must not take the part that came for the whole.
            if (!Failure.cause(e).matches(".*(Broken pipe|Stream closed).*")) {
                curl.destroy();
            }
        }
    }

    /**
     * Java cannot become another program. So a shell ends curl once a pipe from here closes, whatever signal closed it.
     */
    private static int await(Process curl) {
        try {
            Process guard = new ProcessBuilder("/bin/sh", "-c", "read -r line; kill " + curl.pid()).start();
            curl.onExit().join();
            guard.destroyForcibly();
        } catch (IOException noMoreProcesses) {
            curl.onExit().join();
        }
        return curl.exitValue();
    }

    private static boolean callsOutbox(Path program) {
        try (InputStream in = Files.newInputStream(program)) {
            String start = new String(in.readNBytes(WRAPPER_BYTES), ISO_8859_1);
            return !start.startsWith("\177ELF") && CALLS_OUTBOX.matcher(start).find();
        } catch (IOException unreadable) {
            return false;
        }
    }
}
