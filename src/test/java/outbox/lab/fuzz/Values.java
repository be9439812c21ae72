package outbox.lab.fuzz;

import static outbox.lab.fuzz.FuzzTarget.refusesCleanly;

import java.util.List;
import outbox.model.BatchFormat;
import outbox.request.Asking;
import outbox.request.MediaTypes;
import outbox.request.Presigned;
import outbox.request.Secrets;
import outbox.request.Url;
import outbox.util.Durations;
import outbox.util.Sizes;

/** Targets for short values. Only a clear refusal may be thrown. */
final class Values {
    private Values() {}

    static List<FuzzTarget> targets() {
        return List.of(
                FuzzTarget.ofText(
                        "url",
                        Values::url,
                        "https://me:pw@bücher.test:8/a%20b?token=x#f",
                        "grant_type=a&X-Amz-Signature=b"),
                FuzzTarget.ofText("units", Values::units, "1.5GiB"));
    }

    private static void url(String text) {
        refusesCleanly(
                () -> Secrets.in(text, List.of()),
                () -> Url.parse(text).under("/x"),
                () -> Url.parse("http://server.test/").under(text),
                () -> Url.decode(text),
                () -> Secrets.scrub("%" + text, List.of(text)),
                () -> Presigned.isUrl(text),
                () -> Asking.isLogin(text),
                () -> MediaTypes.ofName(text));
    }

    private static void units(String text) {
        refusesCleanly(
                () -> Durations.format(Durations.parse(text)),
                () -> Sizes.format(Sizes.parse(text)),
                () -> BatchFormat.parse(text));
    }
}
