package outbox.intake;

import com.fasterxml.jackson.core.JsonToken;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Json;
import outbox.body.Text;
import outbox.chain.Chain;
import outbox.config.KindConfig;
import outbox.config.OnReply;
import outbox.config.StoreConfig;
import outbox.late.Precision;
import outbox.late.Undated;
import outbox.late.WriteEndpoint;
import outbox.model.DeliveryState;
import outbox.model.Expiry;
import outbox.model.Keys;
import outbox.model.Lane;
import outbox.model.Operation;
import outbox.model.Reason;
import outbox.model.Role;
import outbox.request.Content;
import outbox.request.Header;
import outbox.request.Headers;
import outbox.request.Options;
import outbox.request.Url;
import outbox.store.files.Folder;
import outbox.util.Failure;
import outbox.util.Limits;
import outbox.util.Suggestions;

/** What the operations of one request, or one {@code --lines}, have in common. It has been checked to be sendable. */
public record EnqueueOptions(Request request, KindConfig settings, Reading reading, Storing storing) {
    /** Where the operations go. {@code precision} is null unless that is InfluxDB. */
    record Request(
            Lane lane,
            String origin,
            Content content,
            @Nullable String key,
            @Nullable Precision precision) {}

    /**
     * How each body is read.
     *
     * @param json the bodies must be JSON
     * @param keyField a JSON Pointer to take each key from; likewise {@code groupField}
     */
    record Reading(
            boolean json,
            @Nullable String keyField,
            @Nullable String groupField) {
        static final Reading DEFAULT = new Reading(false, null, null);
    }

    /** The flags {@code --ttl}, {@code --replace} and {@code --force}. */
    record Storing(Operation.Terms terms, boolean replace, boolean force) {
        static final Storing DEFAULT = new Storing(termsWith(null), false, false);

        /** The time of the enqueue is filled in as each operation is stored. */
        static Operation.Terms termsWith(@Nullable Duration ttl) {
            return new Operation.Terms(Role.USER, Instant.EPOCH, new Expiry(ttl, false, null));
        }
    }

    /** Without any of the options. The key is the one in the headers, if any. */
    public static EnqueueOptions of(
            StoreConfig config, @Nullable String kind, String group, Content given, @Nullable String key) {
        String origin = Url.originOf(given.url());
        if (kind == null && origin.isEmpty()) {
            throw given.url().isEmpty()
                    ? Failure.usage("give a URL, or the --kind of one in the config")
                    : Failure.usage("a path needs the --kind whose url it is under");
        }
        String name = kind != null ? kind : Url.parse(given.url()).authority();
        if (OnReply.isKindOfCalls(name)) {
            throw Failure.usage("the kind " + name + " holds the calls of on_reply, and only outbox adds to it");
        }
        KindConfig settings = config.of(name);
        if (origin.isEmpty()
                && !Url.isPlaceholder(given.url())
                && !settings.endpoint().hasAddress()
                && !config.outdated()) {
            String near = config.kinds().containsKey(name)
                    ? ""
                    : Suggestions.hint(name, config.kinds().keySet());
            throw Failure.usage(
                    "the kind " + name + " has no url in " + Folder.CONFIG + ", so give a whole URL" + near);
        }
        List<Header> headers = new ArrayList<>();
        for (Header header : given.headers().list()) {
            if (header.is(Header.KEY) || header.is(settings.endpoint().keyHeader())) {
                if (key != null && !key.equals(header.value())) {
                    throw Failure.usage("two different keys were given");
                }
                key = header.value();
            } else {
                headers.add(header);
            }
        }
        Content content = check(given.at(given.url(), Headers.of(headers)));
        String checked = key == null ? null : Keys.check(key);
        if (checked != null
                && given.options().has(Options.Name.AFTER)
                && Chain.of(given.options()).links().stream()
                        .anyMatch(link -> checked.contains("{{" + link.name() + "}}"))) {
            throw Failure.usage("a key is fixed at the enqueue, so it cannot hold a bound name");
        }
        Precision precision = WriteEndpoint.precisionOf(content, settings.endpoint());
        Request request = new Request(lane(name, group), origin, content, checked, precision);
        return new EnqueueOptions(request, settings, Reading.DEFAULT, Storing.DEFAULT);
    }

    public Lane lane() {
        return request.lane();
    }

    public String origin() {
        return request.origin();
    }

    public Content content() {
        return request.content();
    }

    public @Nullable String key() {
        return request.key();
    }

    /** With {@code wanted}, a body that is not JSON is refused. */
    public EnqueueOptions asJson(boolean wanted) {
        return with(new Reading(wanted, reading.keyField(), reading.groupField()));
    }

    /** Takes each operation's key and group from its body, where a JSON Pointer is given for them. */
    public EnqueueOptions withFields(@Nullable String keyField, @Nullable String groupField) {
        if (key() != null && keyField != null) {
            throw Failure.usage("a key cannot go with --key-field");
        }
        return with(new Reading(reading.json(), keyField, groupField));
    }

    public EnqueueOptions withTtl(@Nullable Duration ttl) {
        return with(new Storing(Storing.termsWith(ttl), storing.replace(), storing.force()));
    }

    public EnqueueOptions replacing(boolean wanted) {
        return with(new Storing(storing.terms(), wanted, storing.force()));
    }

    /** With {@code wanted}, a key that was discarded is stored again. */
    public EnqueueOptions forced(boolean wanted) {
        return with(new Storing(storing.terms(), storing.replace(), wanted));
    }

    private EnqueueOptions with(Reading other) {
        return new EnqueueOptions(request, settings, other, storing);
    }

    private EnqueueOptions with(Storing other) {
        return new EnqueueOptions(request, settings, reading, other);
    }

    /** Whether each body must be JSON, by a flag or by its kind. */
    boolean takesJson() {
        return reading.json()
                || CheckedBody.isBatchedAsJson(settings)
                || !settings.stamp().isEmpty();
    }

    /** Refuses a body that is not what the flags or the kind demand. */
    public NewOperation draft(@Nullable Body given) {
        CheckedBody body = CheckedBody.of(given, reading.json(), settings);
        Content whole = content().withBody(body.body());
        String groupField = reading.groupField();
        String keyField = reading.keyField();
        Lane own = groupField == null ? lane() : lane(lane().kind(), field(whole.bodyOrEmpty(), groupField));
        String ownKey = keyField == null ? key() : Keys.check(field(whole.bodyOrEmpty(), keyField));
        Operation operation = operation(own, whole, body.json(), DeliveryState.NONE);
        NewOperation.GivenKey givenKey = NewOperation.GivenKey.of(ownKey, own, whole, storing.force());
        return dated(new NewOperation(operation, settings, givenKey, body.stamping(), storing.replace()));
    }

    /** Its key was given for the body without timestamps, so the same body again is still a repeat. */
    private NewOperation dated(NewOperation draft) {
        Precision precision = request.precision();
        if (precision == null) {
            return draft;
        }
        Undated undated = Undated.in(draft.operation().content().bodyOrEmpty(), precision);
        return undated == null ? draft : draft.toBeDated(undated);
    }

    /** Keeps an unusable line, parked. With keys from the bodies, the same line fed again is a repeat. */
    NewOperation invalid(Body line, String why) {
        Content whole = content().withBody(line);
        String ownKey = reading.keyField() == null
                ? null
                : "invalid-" + Keys.contentHash(whole.method(), whole.url(), lane().group(), line);
        Operation operation = operation(lane(), whole, false, DeliveryState.NONE.parked(Reason.INVALID, why));
        NewOperation.GivenKey givenKey = NewOperation.GivenKey.of(ownKey, lane(), whole, storing.force());
        return new NewOperation(operation, settings, givenKey, null, false);
    }

    /** Refuses a request that could never be sent. */
    public static Content check(Content content) {
        String method = content.method();
        if (!Header.isToken(method)
                || method.length() > Limits.NAME_CHARS
                || method.equalsIgnoreCase("CONNECT")
                || method.equalsIgnoreCase("TRACE")) {
            throw Failure.data("\"" + method + "\" is not a method that outbox can send");
        }
        if (Url.isPlaceholder(content.url())
                && Chain.of(content.options()).named(content.url()).isEmpty()) {
            throw Failure.data("the URL is " + Text.shorten(content.url(), 80) + ", and no --bind gives that name");
        }
        for (Header header : content.headers().list()) {
            boolean agrees = header.is("Content-Length")
                    && header.value()
                            .equals(String.valueOf(content.bodyOrEmpty().length()));
            if (header.frames() && !agrees) {
                throw Failure.data("leave out the header " + header.name()
                        + ": outbox sends each body whole, with its own length");
            }
        }
        return content.at(content.url(), content.headers().without("Content-Length"));
    }

    public static Lane lane(String kind, String group) {
        if (kind.isEmpty()) {
            throw Failure.data("the kind is empty");
        }
        return new Lane(name("kind", kind), name("group", group));
    }

    private Operation operation(Lane own, Content whole, boolean checked, DeliveryState delivery) {
        return new Operation(
                0,
                "",
                own,
                Operation.Payload.unsealed(whole, origin(), checked),
                storing.terms(),
                Operation.Standing.of(null, delivery));
    }

    private static String name(String what, String text) {
        if (text.length() > Limits.NAME_CHARS || !Header.isSendable(text)) {
            throw Failure.data("the " + what + " is over the limit of 255 characters, or holds a control character");
        }
        return text;
    }

    private static String field(Body body, String pointer) {
        Json.Scalar found = Json.at(body, pointer);
        if (found == null || !(found.token().isNumeric() || found.token() == JsonToken.VALUE_STRING)) {
            throw Failure.data("the body has no string or number at " + pointer);
        }
        return found.text();
    }
}
