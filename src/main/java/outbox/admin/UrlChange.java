package outbox.admin;

import outbox.request.Url;

/** How {@code amend} changes an operation's URL. */
public sealed interface UrlChange {
    UrlChange NONE = new Replacement("", "");

    String apply(String url);

    /** For one parked operation. */
    record Whole(String url) implements UrlChange {
        @Override
        public String apply(String old) {
            return url;
        }
    }

    /** A user and password stay, unless {@code origin} has its own. */
    record Origin(String origin) implements UrlChange {
        @Override
        public String apply(String url) {
            if (Url.isRelative(url)) {
                return url;
            }
            String userInfo = Url.parse(url).userInfo();
            String start =
                    userInfo == null || origin.contains("@") ? origin : origin.replace("://", "://" + userInfo + "@");
            return start + url.substring(Url.authorityEnd(url));
        }
    }

    /** Of the first place where the URL has {@code old}. */
    record Replacement(String old, String fresh) implements UrlChange {
        @Override
        public String apply(String url) {
            int at = url.indexOf(old);
            return at < 0 ? url : url.substring(0, at) + fresh + url.substring(at + old.length());
        }
    }
}
