package outbox.onreply;

import java.util.List;
import java.util.Objects;
import outbox.config.Endpoint;
import outbox.config.OnReply;
import outbox.config.SecretSource;
import outbox.model.Event;
import outbox.model.Lane;
import outbox.model.Operation;
import outbox.request.Content;
import outbox.request.Headers;
import outbox.request.Options;
import outbox.request.Secrets;
import outbox.request.Url;

/** What a call holds: the reply as its body, and the delivered operation in its options. It has no URL to go to. */
record ReplyCall(Event.Delivered delivered, Endpoint endpoint) {
    private static final String METHOD = "REPLY";

    /** One lane for the whole kind, so that its command never runs twice at once. */
    Lane lane() {
        return new Lane(OnReply.kindOfCalls(delivered.operation().lane().kind()), "");
    }

    Content withReply() {
        Operation subject = delivered.operation();
        Options options = identity()
                .with(Options.Name.DELIVERED_GROUP, subject.lane().group())
                .with(Options.Name.DELIVERED_METHOD, subject.content().method())
                .with(Options.Name.DELIVERED_URL, url())
                .with(Options.Name.DELIVERED_STATUS, Objects.toString(delivered.status(), ""));
        return new Content(
                METHOD, "", Headers.of(List.of()), options, delivered.reply().text());
    }

    Content withoutReply(String why) {
        return new Content(METHOD, "", Headers.of(List.of()), identity().with(Options.Name.REPLY_LOST, why), null);
    }

    private Options identity() {
        Operation subject = delivered.operation();
        return Options.NONE
                .with(Options.Name.DELIVERED_ID, String.valueOf(subject.id()))
                .with(Options.Name.DELIVERED_KEY, subject.sentKey());
    }

    /** No secret of the config is stored, so a kind's url counts only where it is written out, and is masked. */
    private String url() {
        String own = delivered.operation().content().url();
        if (Url.isRelative(own) && endpoint.url() instanceof SecretSource.Literal base) {
            return Secrets.maskUrl(Url.parse(base.value()).under(own).text());
        }
        return own;
    }
}
