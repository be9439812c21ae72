package outbox.cli.curl;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Codings;
import outbox.body.RawReply;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.cli.session.Session;
import outbox.cli.terminal.Output;
import outbox.request.Content;
import outbox.request.Header;
import outbox.request.Secrets;
import outbox.request.Url;
import outbox.util.Failure;

/** The flags that say what a script gets to see of a transfer. */
public final class ReplyFlags {
    private static final int CANNOT_WRITE = 23;
    private static final int BAD_ENCODING = 61;
    private static final int TOO_LARGE = 63;

    private final Arguments arguments;
    private final Session session;
    private final CookieJar jar;
    private final @Nullable String format;
    private int transfers;
    private final long largestBody;

    public ReplyFlags(Arguments arguments, Session session, CookieJar jar) {
        this.arguments = arguments;
        this.session = session;
        this.jar = jar;
        largestBody = arguments.value(CurlOptions.MAX_SIZE, OptionFlags::size, 0L);
        String given = arguments.text(CurlOptions.WRITE_OUT);
        format = given != null && given.startsWith("@")
                ? CurlData.text(given.substring(1), session.host).replaceAll("[\r\n]", "")
                : given;
    }

    /** Whether curl would keep quiet about all that is no error. */
    public static boolean isSilent(Arguments arguments) {
        return arguments.has(CurlOptions.SILENT);
    }

    public static boolean showsErrors(Arguments arguments) {
        return !isSilent(arguments) || arguments.has(CurlOptions.SHOW_ERROR);
    }

    /** Refuses a file that cannot be written, while failing is still harmless. */
    public void checkWritable(Transfer transfer) {
        Path file = transfer.output() == null ? null : session.host.directory().resolve(transfer.output());
        if (file != null
                && !arguments.has(CurlOptions.CREATE_DIRS)
                && (Files.isDirectory(file)
                        || !Files.isWritable(Files.exists(file) ? file : requireNonNull(file.getParent())))) {
            throw new Failure(Failure.Type.MISSING, "cannot write to " + transfer.output() + "; nothing was stored");
        }
    }

    /** Returns curl's exit code. Without {@code body}, the file for the reply is left as it is. */
    public int show(Transfer transfer, Ending ending, boolean body, Duration took) {
        RawReply reply = ending.reply();
        if (arguments.has(CurlOptions.VERBOSE)) {
            narrate(ending);
        }

        int exit = writeTo(CurlOptions.DUMP_HEADER, heads(reply), transfers > 0);
        exit = Math.max(exit, save(transfer.output(), ending, body));
        if (arguments.has(CurlOptions.COOKIE, CurlOptions.COOKIE_JAR)
                && !Url.isRelative(ending.sent().url())) {
            jar.learn(reply, Url.parse(ending.sent().url()));
        }
        if (format != null) {
            new WriteOut(ending, transfer, transfers, took).print(format, session.out, session.host.err());
        }
        writeTo(CurlOptions.COOKIE_JAR, Body.of(jar.text()), false);
        transfers++;
        return ending.exit() != 0 ? ending.exit() : exit;
    }

    /** Whether curl would write the reply's body. */
    public boolean wantsBody(Ending ending) {
        return ending.exit() == 0 || (ending.exit() == Ending.HTTP_ERROR && arguments.has(CurlOptions.FAIL_WITH_BODY));
    }

    private int save(@Nullable String output, Ending ending, boolean body) {
        RawReply reply = ending.reply();
        if (body && largestBody > 0 && reply.body().length() > largestBody) {
            session.warn("the reply is larger than --max-filesize");
            return TOO_LARGE;
        }
        boolean included = arguments.has(CurlOptions.INCLUDE, CurlOptions.HEAD)
                && ending.status() > 0
                && (body || output == null || ending.exit() == Ending.HTTP_ERROR);
        int exit = included ? write(output, heads(reply), "", false) : 0;
        if (!body || exit != 0) {
            return exit;
        }
        boolean decodes = arguments.has(CurlOptions.COMPRESSED) && reply.body().length() > 0;
        return write(output, reply.body(), decodes ? reply.header("content-encoding") : "", included);
    }

    private int writeTo(Flag flag, Body bytes, boolean append) {
        String name = arguments.text(flag);
        return name == null ? 0 : write(name.equals("-") ? null : name, bytes, "", append);
    }

    private static Body heads(RawReply reply) {
        return Body.of(reply.heads().getBytes(ISO_8859_1));
    }

    private int write(@Nullable String name, Body bytes, String coding, boolean append) {
        boolean decoding = false;
        try (OutputStream file =
                name == null ? null : open(session.host.directory().resolve(name), append)) {
            decoding = !coding.isEmpty();
            try (InputStream in = Codings.decode(bytes.open(), coding)) {
                if (file == null) {
                    session.out.body(in);
                } else {
                    in.transferTo(file);
                }
            }
            return 0;
        } catch (IOException e) {
            session.warn("the request stands, but its reply cannot be " + (decoding ? "decoded" : "written to " + name)
                    + ": " + Failure.cause(e));
            return decoding ? BAD_ENCODING : CANNOT_WRITE;
        }
    }

    private OutputStream open(Path file, boolean append) throws IOException {
        if (arguments.has(CurlOptions.CREATE_DIRS)) {
            Files.createDirectories(requireNonNull(file.getParent()));
        }
        // It may be /dev/stdout.
        session.out.flush();
        return Files.newOutputStream(
                file,
                StandardOpenOption.CREATE,
                append ? StandardOpenOption.APPEND : StandardOpenOption.TRUNCATE_EXISTING);
    }

    private void narrate(Ending ending) {
        Output err = session.host.err();
        Content sent = ending.sent();
        err.line("> " + sent.method() + " " + Secrets.maskUrl(sent.url()));
        sent.headers().list().forEach(header -> err.line("> " + header.name() + ": " + Secrets.mask(header)));
        for (List<String> head : ending.reply().headLines()) {
            for (String line : head) {
                String[] parts = Secrets.scrub(line, sent.secrets()).split(": ?", 2);
                err.line("< "
                        + (parts.length < 2
                                ? parts[0]
                                : parts[0] + ": "
                                        + Secrets.mask(Header.implied(
                                                parts[0],
                                                parts[1].contains("?") ? Secrets.maskUrl(parts[1]) : parts[1]))));
            }
        }
        err.flush();
    }
}
