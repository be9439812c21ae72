package outbox.cli.curl;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import outbox.body.RawReply;
import outbox.cli.args.Arguments;
import outbox.cli.session.ProcessContext;
import outbox.request.Header;
import outbox.util.Failure;

/** The flags that make a GET depend on what is here already, and that choose the file for its reply. */
final class DownloadFlags {
    static final int CANNOT_RESUME = 33;
    static final int TOO_LARGE = 63;

    private static final int MOST_NUMBERED = 99;
    private static final String MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec";
    private static final Pattern FILENAME = Pattern.compile("filename=\\s*(?:\"([^\"]*)|'([^']*)|([^;]*))");

    private final Arguments arguments;
    private final ProcessContext host;
    private final Transfer transfer;

    DownloadFlags(Arguments arguments, ProcessContext host, Transfer transfer) {
        this.arguments = arguments;
        this.host = host;
        this.transfer = transfer;
    }

    List<Header> headers(boolean hasBody) {
        List<Header> headers = new ArrayList<>();
        if (arguments.has(CurlOptions.CONTINUE) && hasBody) {
            throw Failure.usage("curl's -C, --continue-at is not supported for an upload, so nothing was stored");
        }
        arguments.value(CurlOptions.MAX_SIZE, OptionFlags::size);
        if (offset() > 0) {
            headers.add(Header.of("Range", "bytes=" + offset() + "-"));
        }
        String condition = arguments.text(CurlOptions.TIME_CONDITION);
        if (condition != null) {
            String text = condition.replaceFirst("^[-+]", "");
            File file = file(text);
            Optional<Instant> time =
                    file.isFile() ? Optional.of(Instant.ofEpochMilli(file.lastModified())) : date(text);
            DateTimeFormatter format = DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US)
                    .withZone(ZoneOffset.UTC);
            time.ifPresent(since -> headers.add(Header.of(
                    condition.startsWith("-") ? "If-Unmodified-Since" : "If-Modified-Since", format.format(since))));
        }
        String tags = arguments.text(CurlOptions.ETAG_COMPARE);
        if (tags != null) {
            String tag = file(tags).isFile() ? CurlData.text(tags, host).strip() : "";
            headers.add(Header.of("If-None-Match", tag.isEmpty() ? "\"\"" : tag));
        }
        return headers;
    }

    /** Where the reply's body is to go on from; zero for its start. */
    long offset() {
        String given = arguments.text(CurlOptions.CONTINUE, "0");
        if (!given.matches("-|\\d{1,18}")) {
            throw Failure.usage("-C takes a number of bytes, or -");
        }
        return !given.equals("-")
                ? Long.parseLong(given)
                : transfer.output() == null ? 0 : file(transfer.output()).length();
    }

    boolean isTooLarge(RawReply reply) {
        long most = arguments.value(CurlOptions.MAX_SIZE, OptionFlags::size, 0L);
        return most > 0 && reply.body().length() > most;
    }

    /** Whether the reply says only that what is here is right. */
    boolean isUpToDate(int status) {
        return status == 304
                || (status == 412 && arguments.has(CurlOptions.TIME_CONDITION))
                || (status == 416 && offset() > 0);
    }

    /** The name of the file for the reply; null for stdout. */
    @Nullable
    String output(RawReply reply) throws IOException {
        String name = transfer.output();
        Matcher offered = FILENAME.matcher(reply.header("content-disposition"));
        if (name != null
                && arguments.has(CurlOptions.HEADER_NAME)
                && !arguments.has(CurlOptions.OUTPUT)
                && offered.find()) {
            String base = requireNonNullElse(
                            offered.group(1), requireNonNullElse(offered.group(2), "" + offered.group(3)))
                    .replaceFirst(".*[/\\\\]", "")
                    .strip();
            name = name.substring(0, name.lastIndexOf('/') + 1) + base;
            if (!Header.isSendable(base) || Files.exists(file(name).toPath(), LinkOption.NOFOLLOW_LINKS)) {
                throw new FileAlreadyExistsException(name);
            }
        }
        String free = name;
        for (int number = 1;
                free != null
                        && arguments.has(CurlOptions.NO_CLOBBER)
                        && file(free).exists();
                number++) {
            if (number > MOST_NUMBERED) {
                throw new FileAlreadyExistsException(name);
            }
            free = name + "." + number;
        }
        return free;
    }

    void setTime(String output, RawReply reply) {
        if (arguments.has(CurlOptions.REMOTE_TIME)) {
            date(reply.header("last-modified")).ifPresent(time -> file(output).setLastModified(time.toEpochMilli()));
        }
    }

    /** A day, a month's name, a year and any time of day, in any order and in UTC; or else YYYYMMDD. */
    static Optional<Instant> date(String text) {
        int[] date = {-1, -1, -1};
        String time = "00:00";
        for (String word : text.toLowerCase(Locale.ROOT).split("[^a-z\\d:]+", -1)) {
            if (word.matches("\\d{8}")) {
                date = new int[] {
                    Integer.parseInt(word.substring(0, 4)),
                    Integer.parseInt(word.substring(4, 6)),
                    Integer.parseInt(word.substring(6))
                };
            } else if (word.matches("\\d{4}|\\d\\d?")) {
                int place = word.length() == 4 || date[2] > 0 ? 0 : 2;
                date[place] = date[place] < 0
                        ? Integer.parseInt(word) + (place == 0 && word.length() < 4 ? 2000 : 0)
                        : date[place];
            } else if (word.contains(":")) {
                time = word;
            } else if (word.length() == 3 && MONTHS.contains(word)) {
                date[1] = MONTHS.indexOf(word) / 4 + 1;
            }
        }
        try {
            return date[0] < 0
                    ? Optional.empty()
                    : Optional.of(LocalDate.of(date[0], date[1], date[2])
                            .atTime(LocalTime.parse(time))
                            .toInstant(ZoneOffset.UTC));
        } catch (DateTimeException none) {
            return Optional.empty();
        }
    }

    private File file(String name) {
        return host.directory().resolve(name).toFile();
    }
}
