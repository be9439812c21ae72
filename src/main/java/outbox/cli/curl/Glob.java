package outbox.cli.curl;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import outbox.util.Failure;
import outbox.util.Numbers;

/**
 * One of the URLs, or names of files, that a pattern of curl's stands for.
 *
 * @param choices what each of its braces and brackets became
 */
record Glob(String text, List<String> choices) {
    private static final int MOST = 10_000;

    /** An escaped sign, a list, a range, or what is left as it is: "[]" and an IPv6 address. */
    private static final Pattern PIECE = Pattern.compile(
            "\\\\([\\[\\]{}])|\\{([^\\[\\]{}]+)}|\\[(\\d{1,9}|[a-zA-Z])-(\\d{1,9}|[a-zA-Z])(?::(\\d{1,9}))?]|(\\[(?:[\\p{XDigit}.]*:[\\w:.%]*)?]|\\\\|[^\\[\\]{}\\\\]+)");

    static List<Glob> expand(String pattern, boolean literal) {
        List<Glob> all = List.of(new Glob(literal ? pattern : "", List.of()));
        Matcher piece = PIECE.matcher(pattern);
        for (int at = 0; !literal && at < pattern.length(); at = piece.end()) {
            if (!piece.region(at, pattern.length()).lookingAt()) {
                throw new Failure(
                        Failure.Type.BAD_URL,
                        "bad URL: its brace or bracket at position " + (at + 1)
                                + " is no list or range; -g takes them as they are");
            }
            String plain = piece.group(1) != null ? piece.group(1) : piece.group(6);
            List<String> choices = plain != null ? List.of(plain) : listOrRange(piece);
            if (choices.isEmpty() || (long) all.size() * choices.size() > MOST) {
                throw new Failure(
                        Failure.Type.BAD_URL,
                        "bad URL: its ranges stand for none, or for more than the limit of 10,000");
            }
            all = all.stream()
                    .flatMap(start -> choices.stream().map(choice -> start.with(choice, plain == null)))
                    .toList();
        }
        return all;
    }

    /** With #1, #2 and so on replaced by the choices. */
    String fill(String name) {
        return Pattern.compile("#([1-9]\\d?)").matcher(name).replaceAll(use -> {
            int number = Integer.parseInt(use.group(1));
            return Matcher.quoteReplacement(number <= choices.size() ? choices.get(number - 1) : use.group());
        });
    }

    private Glob with(String more, boolean chosen) {
        return new Glob(
                text + more,
                chosen ? Stream.concat(choices.stream(), Stream.of(more)).toList() : choices);
    }

    private static List<String> listOrRange(Matcher piece) {
        String list = piece.group(2);
        return list != null ? List.of(list.split(",", -1)) : range(piece);
    }

    private static List<String> range(Matcher piece) {
        String from = piece.group(3);
        String to = piece.group(4);
        boolean numbers = Numbers.isDigits(from);
        int step = piece.group(5) == null ? 1 : Integer.parseInt(piece.group(5));
        if (numbers != Numbers.isDigits(to) || step == 0) {
            return List.of();
        }
        int last = numbers ? Integer.parseInt(to) : to.charAt(0);
        String ofNumbers = from.startsWith("0") ? "%0" + from.length() + "d" : "%d";
        String format = numbers ? ofNumbers : "%c";
        return IntStream.iterate(
                        numbers ? Integer.parseInt(from) : from.charAt(0), next -> next <= last, next -> next + step)
                .limit(MOST + 1)
                .mapToObj(format::formatted)
                .toList();
    }
}
