package outbox.chain;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.regex.Pattern;
import outbox.body.Body;
import outbox.model.Operation;
import outbox.request.Options;
import outbox.request.Secrets;
import outbox.util.Limits;

/**
 * Tells whether an imported follower is the operation that already has its key. That operation's values may have been
 * filled in since the export, so a {{name}} matches any text.
 */
public record ImportedFollower(Operation offered) {
    /** Also as a form escapes it, and with the quotes that a number in JSON takes the place of. */
    private static final Pattern NAME =
            Pattern.compile("\"?(?:\\{\\{|%7[bB]%7[bB])[\\w.-]{1,64}(?:}}|%7[dD]%7[dD])\"?");

    /** Whether it may be the stored one. {@code likely} answers for a filled-in body that cannot be compared. */
    public boolean mayBe(Operation stored, boolean likely) {
        if (!stored.lane().equals(offered.lane())) {
            return false;
        }
        if (!stored.content().method().equals(offered.content().method())) {
            return false;
        }
        return urlAgrees(stored) && optionsAgree(stored) && linksAgree(stored) && bodyAgrees(stored, likely);
    }

    /** A URL is filled in early, so either side may be the one that has the values. */
    private boolean urlAgrees(Operation stored) {
        String ours = offered.content().url();
        String theirs = stored.content().url();
        if (stored.isReceipt()) {
            return fits(Secrets.maskUrl(ours), theirs);
        }
        return fits(ours, theirs) || (stored.awaits() && fits(theirs, ours));
    }

    private boolean optionsAgree(Operation stored) {
        Options ours = Chain.removeFrom(offered.content().options());
        return stored.isReceipt()
                || ours.equals(Chain.removeFrom(stored.content().options()));
    }

    /** A name that both still wait for must come from the same place. Parent zero is one that was not imported. */
    private boolean linksAgree(Operation stored) {
        Chain theirs = Chain.of(stored.content().options());
        for (Link link : Chain.of(offered.content().options()).links()) {
            Link namesake = theirs.named("{{" + link.name() + "}}").orElse(null);
            if (!link.name().isEmpty() && link instanceof Link.Open ours && namesake instanceof Link.Open other) {
                boolean otherParent = ours.parent() != 0 && other.parent() != 0 && ours.parent() != other.parent();
                if (otherParent || !ours.source().equals(other.source())) {
                    return false;
                }
            }
        }
        return true;
    }

    private boolean bodyAgrees(Operation stored, boolean likely) {
        Body ours = offered.content().bodyOrEmpty();
        if (ours.checksum() == stored.checksum().body()) {
            return true;
        }
        // A body is filled in last of all.
        if (stored.awaits() || ours.find(NAME).isEmpty()) {
            return false;
        }
        Body theirs = stored.content().body();
        if (theirs == null || Math.max(ours.length(), theirs.length()) > Limits.LINE_BYTES) {
            return likely;
        }
        return fits(new String(ours.bytes(), ISO_8859_1), new String(theirs.bytes(), ISO_8859_1));
    }

    /** Whether {@code text} is {@code template} with something in the place of each name. */
    private static boolean fits(String template, String text) {
        String[] parts = NAME.split(template, -1);
        if (parts.length == 1) {
            return text.equals(template);
        }
        if (!text.startsWith(parts[0])) {
            return false;
        }
        int position = parts[0].length();
        for (int i = 1; i < parts.length - 1; i++) {
            int found = text.indexOf(parts[i], position);
            if (found < 0) {
                return false;
            }
            position = found + parts[i].length();
        }
        return text.substring(position).endsWith(parts[parts.length - 1]);
    }
}
