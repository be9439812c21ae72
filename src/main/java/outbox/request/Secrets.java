package outbox.request;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import outbox.body.Body;
import outbox.util.Failure;
import outbox.util.Numbers;

/** Finds the credentials in a request, so that output, stored errors and receipts can leave them out. */
public final class Secrets {
    public static final String MASK = "***";

    /** Replacing anything shorter in a server's words would garble more than it hides. */
    private static final int SHORTEST_SCRUBBED = 4;

    private static final int LONGEST_PIN = 8;

    /** Of a longer secret the start is enough, and the pattern for all of it could overflow the stack. */
    private static final int LONGEST_ESCAPED = 2048;

    private static final int QUOTED_BYTES = 16 << 10;

    private static final List<String> TELLING_PARTS = List.of(
            "auth",
            "key",
            "token",
            "secret",
            "pass",
            "pwd",
            "cookie",
            "credential",
            "signature",
            "session",
            "jwt",
            "bearer",
            "hmac",
            "license");
    private static final List<String> TELLING_NAMES = List.of("sig", "code", "p", "pw", "pin", "sid", "sas", "appid");

    private Secrets() {}

    public static boolean isSecretName(String name) {
        String lower = name.toLowerCase(Locale.ROOT);
        for (String part : TELLING_PARTS) {
            if (lower.contains(part)) {
                return true;
            }
        }
        return TELLING_NAMES.contains(lower);
    }

    public static boolean isSecret(Header header) {
        return !header.is(Header.CONTENT_TYPE)
                && (isSecretName(header.name()) || header.value().startsWith("Bearer ") || isTokenLike(header.value()));
    }

    public static String mask(Header header) {
        return isSecret(header) ? MASK : maskUrlsIn(header.value());
    }

    public static String maskUrl(String url) {
        return maskUrl(url, new ArrayList<>());
    }

    /** Masks every URL inside a sentence. */
    public static String maskUrlsIn(String text) {
        return text.contains("://")
                ? Embedded.URL.matcher(text).replaceAll(url -> Matcher.quoteReplacement(maskUrl(url.group())))
                : text;
    }

    /** Masks the values of JSON, form and XML fields whose names give them away. */
    public static String maskFields(String text) {
        return maskFields(text, value -> true);
    }

    /** The start of a reply as {@code show} gives it. It works through Latin-1, so other bytes stay as they are. */
    public static Body maskReply(Body reply) {
        return Body.of(
                maskUrlsIn(maskFields(new String(reply.bytes(), ISO_8859_1))).getBytes(ISO_8859_1));
    }

    private static String maskFields(String text, Predicate<String> hides) {
        return Embedded.FIELD.matcher(text).replaceAll(field -> {
            String name = field.group(1);
            String value = field.group(2).replaceFirst("^(\"\\s*:\\s*[\"\\[]|[=>])", "");
            boolean secret = isSecretName(name) && !name.equalsIgnoreCase("code") && hides.test(value);
            String start = field.group().substring(0, field.group().length() - value.length());
            return Matcher.quoteReplacement(secret ? start + MASK : field.group());
        });
    }

    /** Each secret in a request, in the forms in which a server might repeat it. */
    public static List<String> in(String url, List<Header> headers) {
        List<String> inUrl = new ArrayList<>();
        maskUrl(url, inUrl);
        List<String> found = new ArrayList<>(inUrl);
        for (String secret : inUrl) {
            found.add(Url.decode(secret));
        }
        for (Header header : headers) {
            if (isSecret(header)) {
                addForms(header, found);
            }
        }
        return found;
    }

    private static void addForms(Header header, List<String> found) {
        String value = header.value();
        String credential = value.substring(value.indexOf(' ') + 1);
        found.add(header.name().toLowerCase(Locale.ROOT).endsWith("authorization") ? credential : value);
        if (header.is("Cookie")) {
            for (String cookie : value.split(";", -1)) {
                found.add(cookie.substring(cookie.indexOf('=') + 1));
            }
        } else if (value.startsWith("Basic ")) {
            try {
                String pair = new String(Base64.getDecoder().decode(credential), UTF_8);
                found.add(
                        pair.endsWith(":")
                                ? pair.substring(0, pair.length() - 1)
                                : pair.substring(pair.indexOf(':') + 1));
            } catch (IllegalArgumentException e) {
                found.add(credential); // not Base64, so this is its only form
            }
        }
    }

    /** The bytes of a Standard Webhooks secret. */
    public static byte[] signingKey(String secret) {
        try {
            byte[] key = Base64.getDecoder()
                    .decode(secret.startsWith("whsec_") ? secret.substring("whsec_".length()) : secret);
            if (key.length > 0) {
                return key;
            }
        } catch (IllegalArgumentException e) {
            // Refused below, without quoting any of it.
        }
        throw Failure.data("a signing secret is whsec_ followed by Base64");
    }

    public static String scrub(String text, List<String> secrets) {
        return new String(scrub(text.getBytes(UTF_8), secrets), UTF_8);
    }

    /** It works through Latin-1, which maps every byte to itself. */
    public static byte[] scrub(byte[] bytes, List<String> secrets) {
        if (secrets.isEmpty() || bytes.length == 0) {
            return bytes;
        }
        String text = new String(bytes, ISO_8859_1);
        boolean escapes = text.contains("%") || text.contains("\\") || text.contains("&") || text.contains("+");
        List<String> longestFirst = new ArrayList<>(secrets);
        longestFirst.sort((a, b) -> b.length() - a.length());
        for (String secret : longestFirst) {
            if (secret.length() < SHORTEST_SCRUBBED) {
                continue;
            }
            if (secret.length() <= LONGEST_PIN && Numbers.isDigits(secret)) {
                // Within a longer number it is chance, and masking it would alter what a hook or a program reads.
                text = text.replaceAll("(?:(?<!\\d[.]?)|(?<=%\\p{XDigit}{2}))" + secret + "(?![.]?\\d)", MASK);
            } else {
                text = text.replace(latin1(secret), MASK);
                text = escapes ? escaped(secret).matcher(text).replaceAll(MASK) : text;
            }
        }
        return text.getBytes(ISO_8859_1);
    }

    /** Servers differ in which signs they escape, and how: for a URL, once or twice, for JSON, or for HTML. */
    private static Pattern escaped(String secret) {
        StringBuilder pattern = new StringBuilder();
        for (int code : secret.codePoints().limit(LONGEST_ESCAPED).toArray()) {
            String sign = Character.toString(code);
            if (code < 128 && Character.isLetterOrDigit(code)) {
                pattern.append(sign);
            } else {
                String percent = HexFormat.of().withPrefix("%(?:25)?").formatHex(sign.getBytes(UTF_8));
                pattern.append("(?:\\\\?" + Pattern.quote(latin1(sign)) + "|(?i:" + percent
                        + ")|\\\\u\\p{XDigit}{4}|&#?\\w{2,6};" + (code == ' ' ? "|\\+)" : ")"));
            }
        }
        return Pattern.compile(pattern.toString());
    }

    private static String latin1(String text) {
        return new String(text.getBytes(UTF_8), ISO_8859_1);
    }

    private static String maskUrl(String url, List<String> found) {
        int path = url.contains("://") && !Url.isRelative(url) ? Url.authorityEnd(url) : 0;
        int query = path;
        while (query < url.length() && url.charAt(query) != '?' && url.charAt(query) != '#') {
            query++;
        }
        StringBuilder masked = new StringBuilder(maskUserInfo(url.substring(0, path), found));
        StringJoiner segments = new StringJoiner("/");
        for (String segment : url.substring(path, query).split("/", -1)) {
            segments.add(isTokenLike(segment) ? hide(segment, found) : segment);
        }
        masked.append(segments);
        if (query < url.length()) {
            StringJoiner parameters = new StringJoiner("&");
            for (String parameter : url.substring(query + 1).split("&", -1)) {
                String name = parameter.substring(0, parameter.indexOf('=') + 1);
                String value = parameter.substring(name.length());
                boolean secret = isSecretName(name.replace("=", "")) || isTokenLike(value);
                parameters.add(secret && !value.isEmpty() ? name + hide(value, found) : parameter);
            }
            masked.append(url.charAt(query)).append(parameters);
        }
        return masked.toString();
    }

    private static String maskUserInfo(String start, List<String> found) {
        int at = start.lastIndexOf('@');
        if (at < 0) {
            return start;
        }
        int from = start.indexOf("://") + 3;
        String userInfo = start.substring(Math.min(from, at), at);
        addForms(Header.basic(Header.AUTHORIZATION, Url.decode(userInfo)), found);
        return start.substring(0, from)
                + hide(userInfo.substring(userInfo.indexOf(':') + 1), found)
                + start.substring(at);
    }

    private static String hide(String secret, List<String> found) {
        found.add(secret);
        return MASK;
    }

    /** Long, and not words, dates or numbers strung together: letters mixed with digits, or capitals throughout. */
    private static boolean isTokenLike(String text) {
        if (text.length() < 16 || text.contains(" ") || text.contains("/")) {
            return false;
        }
        int letters = 0;
        int capitals = 0;
        int switches = 0;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '%') {
                i += 2;
                continue;
            }
            letters += Character.isLetter(c) ? 1 : 0;
            capitals += Character.isUpperCase(c) ? 1 : 0;
            char before = i == 0 ? ' ' : text.charAt(i - 1);
            boolean joined = Character.isLetterOrDigit(c) && Character.isLetterOrDigit(before);
            switches += joined && Character.isDigit(c) != Character.isDigit(before) ? 1 : 0;
        }
        boolean unbroken = !text.contains("-") && !text.contains("_") && !text.contains(".");
        return switches >= 4
                || (letters >= 12 && capitals * 4 >= letters)
                || (unbroken && letters > 3 && (switches > 0 || letters >= 24));
    }

    /** Holds the pattern back until it is needed, which most commands never reach. */
    private static final class Embedded {
        /** A name, and then its value with what leads into it: in JSON, in a form, or in XML. */
        static final Pattern FIELD = Pattern.compile(
                "([\\w-]{3,40})(\"\\s*:\\s*\"(?:[^\"\\\\]++|\\\\.)++|\"\\s*:\\s*\\[\\s*\"[^\\]]*|=[^\"&\\s<]+|>[^<\\s][^<]*(?=</))");

        static final Pattern URL = Pattern.compile("https?://[^\\s\"'<>]+");
    }

    /** The start of {@code words}, as text without secrets. */
    public static String quote(Body words, List<String> secrets) {
        return quote(Body.of(scrub(words.bytes(), secrets)));
    }

    /** The start of a reply that is scrubbed already, without what looks like a secret of the server's own. */
    public static String quote(Body scrubbed) {
        byte[] bytes = scrubbed.bytes();
        String start = new String(bytes, 0, Math.min(bytes.length, QUOTED_BYTES), UTF_8);
        // An error often names the field that it is about, so a word or a sentence under a telling name stays.
        return maskUrlsIn(maskFields(start, value -> isTokenLike(value) || value.matches("\\S*\\d\\S*")));
    }
}
